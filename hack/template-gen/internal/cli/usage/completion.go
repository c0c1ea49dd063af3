package usage

import (
	"embed"
	"strings"
	"text/template"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Each script walks the words before the cursor to find the command that they name,
// and whether the last is a flag that waits for its value. Whatever it has no list
// for is a path, since a selector may be one too.
//
//go:embed completion.*.tmpl
var scripts embed.FS

// Completion is the completion script of a program for bash, zsh or fish.
func Completion(shell string, program Command) (string, error) {
	escapes := strings.NewReplacer(`'`, `'\''`)
	if shell == "fish" {
		escapes = strings.NewReplacer(`'`, `\'`, `\`, `\\`)
	}
	quote := func(words ...string) string { return "'" + escapes.Replace(strings.Join(words, " ")) + "'" }
	name := "completion." + shell + ".tmpl"
	script, err := template.New(name).Funcs(template.FuncMap{"quote": quote}).ParseFS(scripts, name)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = script.Execute(&text, program)
	return text.String(), err
}

// State is a point in a command line, and the words that may come next.
type State struct {
	Path  string // a command's path, then the flag that waits for a value if there is one
	Words []Word
	Flags []Word
}

// Word is something to offer, and what it is for.
type Word struct{ Text, Meaning string }

// States lists every point in the command line at which the choices differ.
func (c Command) States() []State {
	var states []State
	for _, cmd := range c.All() {
		state := State{Path: cmd.Path}
		state.Words = slice.Map(cmd.Commands, func(sub Command) Word { return Word{sub.Name, sub.Summary} })
		for _, flag := range cmd.Flags {
			for _, name := range flag.Names {
				state.Flags = append(state.Flags, Word{name, flag.Usage})
				if flag.Value != "" {
					choices := slice.Map(flag.Choices, func(choice string) Word { return Word{Text: choice} })
					states = append(states, State{Path: cmd.Path + " " + name, Words: choices})
				}
			}
		}
		states = append(states, state)
	}
	return states
}
