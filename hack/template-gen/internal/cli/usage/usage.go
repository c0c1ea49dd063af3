// Package usage describes the command line as plain data, and writes the shells'
// completion scripts from it.
package usage

import "github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"

// Command is the program, or one of its commands.
type Command struct {
	Name     string
	Path     string // the words that call it, from the program's name on
	Group    string // the heading that it stands under in the help
	Args     string
	Summary  string
	Details  string
	Examples []string
	Flags    []Flag
	Commands []Command
}

// Flag is one flag of a command.
type Flag struct {
	Names    []string // with their dashes
	Value    string   // what the value stands for, or "" if it takes none
	Choices  []string // all values that it takes, if they are few
	Usage    string
	Default  string
	Repeated bool
	Shared   bool // whether other commands have it too
}

// All lists a command and all below it, each before its own subcommands.
func (c Command) All() []Command {
	return append([]Command{c}, slice.FlatMap(c.Commands, Command.All)...)
}
