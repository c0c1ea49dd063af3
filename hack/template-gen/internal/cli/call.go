package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/report"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// call is one run of one command.
type call struct {
	ctx      context.Context
	stdin    io.Reader
	stderr   io.Writer       // for a plugin's output; the tool's own goes through log
	out, log *report.Printer // results on stdout, problems on stderr

	cmd      *command
	flags    *cli.Context
	args     []string
	set      map[string]string
	values   vars.Values // of --values
	progress *report.Progress
	fetcher  *remote.Fetcher // one for all builds, so that each server is asked once
}

// start acts on the flags that commands share.
func (c *call) start(cmd *command, flags *cli.Context) error {
	c.cmd, c.flags = cmd, flags
	c.args = flags.Args().Slice()
	c.log.Settings = c.out.Settings // so that what is set on one holds for both
	c.out.Debug = flags.Bool("debug")
	if dir := flags.String("C"); dir != "" {
		if err := os.Chdir(dir); err != nil {
			return finding.New("cannot change to %s: %s", dir, finding.Reason(err)).Then("check the path after -C")
		}
	}
	workDir, err := os.Getwd()
	if err == nil {
		workDir, err = filepath.EvalSymlinks(workDir)
	}
	if err != nil {
		return finding.New("cannot find the working directory: %s", finding.Reason(err))
	}
	c.out.WorkDir = workDir
	c.setRoot(workDir)
	if len(cmd.formats) > 0 {
		c.out.Format = report.Format(flags.String("format"))
		c.out.ShowSecrets = flags.Bool("show-secrets")
		if !slices.Contains(cmd.formats, c.out.Format) {
			return c.usage("--format %q is not one of %s", c.out.Format, wordList(cmd.formats))
		}
	}
	if flags.IsSet("jobs") && flags.Int("jobs") < 1 {
		return c.usage("--jobs must be at least 1")
	}
	c.set = map[string]string{}
	for _, pair := range flags.StringSlice("set") {
		key, value, found := strings.Cut(pair, "=")
		if !found || key == "" {
			return c.usage("--set takes KEY=VALUE") // not shown, since it may be a bare secret
		}
		c.set[key] = value
	}
	c.progress = report.NewProgress(c.stderr)
	c.out.Deprecations = report.Deprecations(flags.String("deprecations"))
	if mode := c.out.Deprecations; mode != "" && !slices.Contains(report.DeprecationModes, mode) {
		return c.usage("--deprecations %q is not one of %s", mode, wordList(report.DeprecationModes))
	}
	if hasFlag(cmd.flags, "values") {
		return nil
	}
	return c.readValues()
}

// readValues reads the files of --values. A later file wins.
func (c *call) readValues() error {
	for _, typed := range c.flags.StringSlice("values") {
		data, err := c.read(typed)
		if err != nil {
			return err
		}
		values, err := vars.ParseValues(c.name(typed), data)
		if err != nil {
			return err
		}
		c.values = vars.Merge(c.values, values)
	}
	return nil
}

// setRoot makes dir the directory that names, and so findings, are relative to.
func (c *call) setRoot(dir string) { c.out.Root = dir }

// usage is an error in the command line.
func (c *call) usage(format string, args ...any) error {
	return finding.New(format, args...).Then("see `%s --help`", c.flags.Command.HelpName)
}

// refuse puts the errors that stopped an edit into the report too, and says that nothing came of it.
func (c *call) refuse(err error) error {
	c.out.Refusal(err)
	return errors.Join(err, finding.New("nothing was written"))
}

// wantArgs checks the number of arguments. If most is negative, there is no upper limit.
func (c *call) wantArgs(least, most int) error {
	if len(c.args) >= least && (most < 0 || len(c.args) <= most) {
		return nil
	}
	if most == 0 {
		return c.usage("%s takes no argument", c.cmd.name)
	}
	return c.usage("%s takes %s, but got %d arguments", c.cmd.name, c.cmd.args, len(c.args))
}

func isStdin(typed string) bool { return typed == "-" }

// name turns a path as typed into a name within the project root, and leaves "-" for stdin as it is.
// Call it after the project is opened.
func (c *call) name(typed string) string {
	if isStdin(typed) {
		return typed
	}
	abs := typed
	if !filepath.IsAbs(typed) {
		abs = filepath.Join(c.out.WorkDir, typed)
	} else if dir, err := filepath.EvalSymlinks(filepath.Dir(typed)); err == nil {
		abs = filepath.Join(dir, filepath.Base(typed)) // as the root has its links resolved
	}
	rel, err := filepath.Rel(c.out.Root, abs)
	if err != nil || filepath.IsAbs(typed) && !filepath.IsLocal(rel) {
		return filepath.ToSlash(abs)
	}
	return filepath.ToSlash(rel)
}

// read returns the content of a file that was named on the command line, or of stdin for "-".
func (c *call) read(typed string) (data []byte, err error) {
	if isStdin(typed) {
		data, err = tree.ReadAll(c.stdin)
	} else {
		data, err = tree.ReadPath(typed)
	}
	if err != nil {
		return nil, finding.In(c.name(typed), "cannot be read: %s", finding.Reason(err)).Then("check the path")
	}
	return data, nil
}
