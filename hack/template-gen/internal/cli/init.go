package cli

import (
	"cmp"
	"path/filepath"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func initCommand() *command {
	return &command{
		name:    "init",
		summary: "Write template-gen.yaml for the repository in the working directory",
		details: "It builds each kustomization, and pairs the results with the YAML files that are there. It runs nothing\n" +
			"from the repository and overwrites nothing. Where there is no kustomization, it starts a base and one flavor.",
		examples: []string{"template-gen init", "template-gen init -C ../cluster-api-provider-openstack"},
		formats:  allFormats,
		builds:   true,
		run:      initProject,
	}
}

func initProject(c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	configPath := cmp.Or(c.flags.String("config"), config.FileName)
	files, err := tree.OnDisk(filepath.Dir(configPath))
	if err != nil {
		return finding.In(filepath.ToSlash(configPath), "cannot be written: %s", finding.Reason(err)).Then("check the path after --config")
	}
	c.setRoot(files.Root())
	options := c.buildOptions()
	options.NoExec = true // whatever the flag says, init runs nothing from the repository
	done, err := adopt.Init(c.ctx, files, filepath.Base(configPath), options)
	if err != nil {
		return err
	}
	c.log.Findings(done.Warnings)
	c.out.Adoption(done, version())
	return nil
}
