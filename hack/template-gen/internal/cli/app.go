package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/report"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// command is one command, or with subcommands a family of them.
type command struct {
	name        string
	args        string // as the usage line shows them
	summary     string
	details     string
	examples    []string
	flags       []cli.Flag
	formats     []report.Format // what --format takes; none if there is no report
	builds      bool            // whether it accepts the flags for builds
	onlyReports bool            // it writes no output, and so needs no value from --set or --values
	ignores     []string        // shared flags that do nothing here
	run         func(*call) error
	subcommands []*command

	// These say how a run treats an edit that an earlier run has left unfinished.
	writes  condition // it may change sources or outputs, and so finishes such an edit
	surveys condition // it looks at every directory of the project before it edits
	dirFlag string    // the flag that names a directory to write into, which need not lie in a project
}

// condition says in which runs of a command something is so. nil stands for none.
type condition func(*cli.Context) bool

func always(*cli.Context) bool { return true }

func with(flag string) condition { return func(flags *cli.Context) bool { return flags.Bool(flag) } }

func unless(flag string) condition { return func(flags *cli.Context) bool { return !flags.Bool(flag) } }

func (c *call) meets(wanted condition) bool { return wanted != nil && wanted(c.flags) }

var allFormats = []report.Format{report.Text, report.JSON, report.GitHub, report.Markdown}

func (c *call) run(args []string) (err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = finding.Crash(crash)
		}
	}()
	app := c.newApp()
	args, err = flagsFirst(app, args)
	if err != nil {
		return err
	}
	return app.RunContext(c.ctx, append([]string{app.Name}, args...))
}

func (c *call) newApp() *cli.App {
	cli.VersionPrinter = func(*cli.Context) { c.out.Line("%s", versionLine()) }
	return &cli.App{
		Name:      "template-gen",
		HelpName:  "template-gen",
		Usage:     "build kustomize overlays into flat templates, and prove that they are current and right",
		UsageText: "template-gen COMMAND [ARGUMENT…] [FLAG…]",
		Description: "Exit codes: 0 all is well, 1 a difference or a finding, 2 the command could not do its job.\n" +
			"`template-gen help COMMAND` shows a command's flags and examples.",
		Version:                   version(),
		Flags:                     globalFlags(),
		CustomAppHelpTemplate:     appHelp(),
		Writer:                    c.out,
		ErrWriter:                 c.log,
		DisableSliceFlagSeparator: true, // --set GATES=A=true,B=false is one value
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {}, // Run picks the exit code
		Action:                    needCommand,
		Commands:                  slice.Map(commands(), c.adapt),
	}
}

// appHelp is urfave's help page, with the commands under their headings in the order of groups.
func appHelp() string {
	var list strings.Builder
	for _, group := range groups() {
		fmt.Fprintf(&list, "\n%s:\n", strings.ToUpper(group.title))
		for _, cmd := range group.commands {
			fmt.Fprintf(&list, "   %-12s%s\n", cmd.name, cmd.summary)
		}
	}
	return "{{.Name}}: {{.Usage}}\n\nUSAGE:\n   {{.UsageText}}\n{{" + strconv.Quote(list.String()) + "}}" +
		"\nGLOBAL FLAGS:{{range .VisibleFlags}}\n   {{.}}{{end}}\n\n{{.Description}}\n"
}

func (c *call) adapt(cmd *command) *cli.Command {
	adapted := &cli.Command{
		Name:            cmd.name,
		ArgsUsage:       cmd.args,
		Usage:           cmd.summary,
		Description:     strings.TrimSpace(cmd.details + "\n\nExamples:\n  " + strings.Join(cmd.examples, "\n  ")),
		Flags:           slices.Concat(cmd.flags, sharedFlags(cmd)),
		HideHelpCommand: true, // "help" may be a file or a group
		OnUsageError:    usageError,
		Action:          needCommand,
		Subcommands:     slice.Map(cmd.subcommands, c.adapt),
	}
	if cmd.run != nil {
		adapted.Action = func(flags *cli.Context) error {
			if err := c.start(cmd, flags); err != nil {
				return err
			}
			defer c.progress.Stop()
			if err := c.settleEdits(); err != nil {
				return err
			}
			return cmd.run(c)
		}
	}
	return adapted
}

func needCommand(flags *cli.Context) error {
	names := slice.Map(flags.Command.Subcommands, func(cmd *cli.Command) string { return cmd.Name })
	if !flags.Args().Present() {
		return finding.New("no command was given").Then("use one of %s", strings.Join(names, ", "))
	}
	return finding.New("there is no command %q", flags.Args().First()).
		Then("did you mean %q?", finding.Nearest(flags.Args().First(), names))
}

func usageError(flags *cli.Context, err error, _ bool) error {
	return finding.New("%v", err).Then("see `%s --help`", flags.Command.HelpName)
}
