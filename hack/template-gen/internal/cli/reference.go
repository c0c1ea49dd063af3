package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/cli/usage"
	"github.com/template-gen/template-gen/hack/template-gen/internal/report"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Describe is the whole command line, for shell completion and the command reference.
func Describe() usage.Command {
	app := new(call).newApp()
	program := describe(&command{name: app.Name, summary: app.Usage, flags: []cli.Flag{cli.VersionFlag}}, app.Name)
	for _, group := range groups() {
		for _, cmd := range group.commands {
			described := describe(cmd, app.Name+" "+cmd.name)
			described.Group = group.title
			program.Commands = append(program.Commands, described)
		}
	}
	return program
}

func describe(cmd *command, path string) usage.Command {
	described := usage.Command{
		Name: cmd.name, Path: path, Args: cmd.args, Summary: cmd.summary, Details: cmd.details, Examples: cmd.examples,
	}
	for i, flag := range slices.Concat(cmd.flags, sharedFlags(cmd), []cli.Flag{cli.HelpFlag}) {
		if flag.(cli.VisibleFlag).IsVisible() {
			own := describeFlag(cmd, flag.(cli.DocGenerationFlag))
			own.Shared = i >= len(cmd.flags)
			described.Flags = append(described.Flags, own)
		}
	}
	for _, sub := range cmd.subcommands {
		described.Commands = append(described.Commands, describe(sub, path+" "+sub.name))
	}
	return described
}

func describeFlag(cmd *command, flag cli.DocGenerationFlag) usage.Flag {
	// As in the help, the word in backticks names the value.
	before, rest, _ := strings.Cut(flag.GetUsage(), "`")
	value, after, _ := strings.Cut(rest, "`")
	described := usage.Flag{Usage: before + value + after}
	if flag.TakesValue() {
		described.Value = cmp.Or(value, "VALUE")
		described.Default = strings.Trim(flag.GetDefaultText(), `"`)
	}
	_, described.Repeated = flag.(*cli.StringSliceFlag)
	for _, name := range flag.Names() {
		described.Names = append(described.Names, strings.Repeat("-", min(len(name), 2))+name)
	}
	if described.Names[0] == "--format" {
		described.Choices = slice.Map(cmd.formats, func(format report.Format) string { return string(format) })
	}
	return described
}
