package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/report"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func projectFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "C", Usage: "change to `DIR` first"},
		&cli.StringFlag{Name: "config", Usage: "read the config from `FILE`, whose directory is then the project root"},
		&cli.StringFlag{Name: "profile", Usage: "use the config's entries that have the profile `NAME`"},
		boolFlag("no-exec", "start no program and open no connection that a config asks for"),
	}
}

func sharedFlags(cmd *command) []cli.Flag {
	var flags []cli.Flag
	if len(cmd.formats) > 0 {
		flags = append(flags,
			&cli.StringFlag{Name: "format", Value: string(cmd.formats[0]), Usage: "report as `FORMAT`: " + formatList(cmd.formats)},
			boolFlag("show-secrets", "do not hide the content of Secrets in the report"))
	}
	if cmd.builds {
		flags = append(flags,
			&cli.IntFlag{Name: "jobs", Aliases: []string{"j"}, Usage: "run `N` builds at a time", DefaultText: "one a core"},
			boolFlag("no-cache", "neither read nor write the cache"),
			boolFlag("reference", "build with kustomize's own library alone, as a cross-check"),
			listFlag("set", "give a processor the value `KEY=VALUE`, over any other"))
	}
	return append(flags, projectFlags()...)
}

func boolFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// listFlag is a flag that may be given several times, each value kept as typed.
func listFlag(name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true}
}

func formatList(formats []report.Format) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(formats), "[]"), " ", ", ")
}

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
			arguments, i = append(arguments, args[i+1:]...), len(args)
		case strings.HasPrefix(arg, "-") && arg != "-":
			if flags = append(flags, arg); takesValue(known, arg) {
				if i++; i == len(args) {
					return nil, finding.New("%s needs a value", arg).Then("see `%s --help`", strings.Join(append([]string{app.Name}, words...), " "))
				}
				flags = append(flags, args[i])
			}
		case chosen >= 0 && len(arguments) == 0:
			words, known, choices = append(words, arg), choices[chosen].Flags, choices[chosen].Subcommands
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
