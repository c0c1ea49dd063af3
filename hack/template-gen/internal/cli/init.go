package cli

import (
	"cmp"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func initCommand() *command {
	return &command{
		name:    "init",
		summary: "Write template-gen.yaml for the repository in the working directory",
		details: "It builds each kustomization and finds its output: among the YAML files on disk, in the\n" +
			"Makefile, in Cluster API's e2e configs, or in the commands given with --rules. It takes the release\n" +
			"section from the release workflow or the Makefile. It runs nothing from the repository.\n" +
			"In an empty project, it writes a base and one flavor. With --rules, --profile NAME puts the new\n" +
			"entries into that profile.",
		examples: []string{
			"template-gen init", "make -nB templates | template-gen init --rules -", "template-gen init --update",
		},
		flags: []cli.Flag{
			&cli.StringFlag{Name: "rules", Usage: "take outputs and flags from the shell commands in `FILE`, " +
				"or - for stdin, without running them"},
			boolFlag("update", "add what is new to the existing config, and keep its other lines and its comments"),
		},
		formats: allFormats,
		builds:  true,
		ignores: []string{"show-secrets", "set", "values", "no-exec"},
		writes:  always,
		surveys: always,
		run:     initProject,
	}
}

func initProject(c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	request := adopt.Request{Update: c.flags.Bool("update"), Profile: c.flags.String("profile")}
	request.Options = c.buildOptions()
	request.Options.NoExec = true // init runs nothing from the repository
	if request.Profile != "" && !c.flags.IsSet("rules") {
		return c.usage("--profile names the entries that come from --rules, and no rules were given")
	}
	files, name, err := c.configToWrite(request.Update)
	if err != nil {
		return err
	}
	c.setRoot(files.Root())
	request.Config = name
	if c.flags.IsSet("rules") {
		typed := c.flags.String("rules")
		text, err := c.read(typed)
		if err != nil {
			return err
		}
		request.Rules = &shell.Script{Dir: c.name("."), Text: string(text)}
		if typed != "-" {
			request.Rules.Name = c.name(typed)
		}
	}
	done, err := adopt.Init(c.ctx, files, request)
	if err != nil {
		return err
	}
	c.log.Findings(done.Warnings)
	c.out.Adoption(done, version())
	return nil
}

// configToWrite finds the config to update as other commands do. A new one goes into the working directory.
func (c *call) configToWrite(update bool) (*tree.Tree, string, error) {
	explicit := c.flags.String("config")
	if update {
		files, name, err := config.Locate(c.out.WorkDir, explicit)
		return files, cmp.Or(name, config.FileName), err
	}
	configPath := cmp.Or(explicit, config.FileName)
	files, err := tree.OnDisk(filepath.Dir(configPath))
	if err != nil {
		return nil, "", finding.In(filepath.ToSlash(configPath), "cannot be written: %s", finding.Reason(err)).
			Then("check the path after --config")
	}
	return files, filepath.Base(configPath), nil
}
