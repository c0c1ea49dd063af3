package cli

import (
	"reflect"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/report"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// globalFlags are those that every command accepts.
func globalFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "C", Usage: "change to `DIR` first"},
		&cli.StringFlag{Name: "config", Usage: "read the config from `FILE`; its directory is the project root"},
		&cli.StringFlag{Name: "profile", Usage: "also use the config's entries that have `NAME` as their profile"},
		boolFlag("no-exec", "refuse to run a program or open a connection that the config asks for"),
		boolFlag("debug", "print the stack trace of an internal error"),
	}
}

func buildFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: "jobs", Aliases: []string{"j"}, Usage: "run up to `N` builds in parallel",
			DefaultText: "the number of cores"},
		boolFlag("no-cache", "do not read or write the cache"),
		boolFlag("reference", "build with kustomize's own library alone; slower, and useful as a cross-check"),
		listFlag("set", "set a value as `KEY=VALUE`; it wins over --values and the config"),
		listFlag("values", "read values from `FILE`, as YAML or KEY=value lines; a later file wins"),
		&cli.StringFlag{Name: "deprecations", DefaultText: "summary",
			Usage: "report deprecated kustomize fields as `MODE`: " + wordList(report.DeprecationModes)},
	}
}

// sharedFlags are the flags that a command has besides its own. Those that do nothing
// for it are hidden and still accepted, since scripts may pass them.
func sharedFlags(cmd *command) []cli.Flag {
	var flags []cli.Flag
	if len(cmd.formats) > 0 {
		flags = append(flags,
			&cli.StringFlag{Name: "format", Value: string(cmd.formats[0]),
				Usage: "report as `FORMAT`: " + wordList(cmd.formats)},
			boolFlag("show-secrets", "show the content of Secrets in the report"))
	}
	if cmd.builds {
		flags = append(flags, buildFlags()...)
	}
	isOwn := func(flag cli.Flag) bool { return hasFlag(cmd.flags, flag.Names()[0]) }
	flags = slice.Without(append(flags, globalFlags()...), isOwn)
	for _, flag := range flags {
		if slices.Contains(cmd.ignores, flag.Names()[0]) {
			reflect.ValueOf(flag).Elem().FieldByName("Hidden").SetBool(true) // no type of flag has a setter
		}
	}
	return flags
}

func hasFlag(flags []cli.Flag, name string) bool {
	return slices.ContainsFunc(flags, func(flag cli.Flag) bool { return flag.Names()[0] == name })
}

func boolFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// listFlag is a flag that may be given several times, each value kept as typed.
func listFlag(name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true}
}

func wordList[Word ~string](words []Word) string {
	return strings.Join(slice.Map(words, func(word Word) string { return string(word) }), ", ")
}

// attachedJobs is make's spelling, as in -j8.
var attachedJobs = memo.Regexp(`^-j\d+$`)

// flagsFirst rewrites a command line as COMMAND FLAGS -- ARGUMENTS, which is the
// only order that urfave/cli takes.
func flagsFirst(app *cli.App, args []string) ([]string, error) {
	var words, flags, arguments []string
	choices := app.Commands
	// Until the command is known, the flags that may stand before it.
	known := sharedFlags(&command{formats: allFormats, builds: true})
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch chosen := slices.IndexFunc(choices, func(cmd *cli.Command) bool { return cmd.Name == arg }); {
		case arg == "--":
			arguments = append(arguments, args[i+1:]...)
			i = len(args)
		case attachedJobs().MatchString(arg):
			flags = append(flags, "-j", strings.TrimPrefix(arg, "-j"))
		case strings.HasPrefix(arg, "-") && arg != "-":
			flags = append(flags, arg)
			if takesValue(known, arg) {
				i++
				if i == len(args) {
					return nil, finding.New("%s needs a value", arg).
						Then("see `%s --help`", strings.Join(append([]string{app.Name}, words...), " "))
				}
				flags = append(flags, args[i])
			}
		case chosen >= 0 && len(arguments) == 0:
			words = append(words, arg)
			known, choices = choices[chosen].Flags, choices[chosen].Subcommands
		default:
			arguments = append(arguments, arg)
		}
	}
	switch {
	case len(words) > 0 && (slices.Contains(flags, "--help") || slices.Contains(flags, "-h")):
		return append(words, "--help"), nil // urfave would take an argument for a help topic
	case len(words) == 0 && len(arguments) > 1 && arguments[0] == "help":
		return append(arguments[1:], "--help"), nil
	case len(words) == 0 && len(arguments) > 0:
		return arguments[:1], nil // an unknown command, whose flags are unknown too
	}
	return slices.Concat(words, flags, []string{"--"}, arguments), nil
}

func takesValue(known []cli.Flag, arg string) bool {
	return slices.ContainsFunc(known, func(flag cli.Flag) bool {
		_, isSwitch := flag.(*cli.BoolFlag)
		return !isSwitch && slices.Contains(flag.Names(), strings.TrimLeft(arg, "-"))
	})
}
