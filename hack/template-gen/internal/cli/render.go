package cli

import (
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
)

func renderCommand() *command {
	return &command{
		name:    "render",
		args:    "FILE [CLASS-FILE...]",
		summary: "Fill in a template's variables, as clusterctl does or with another processor",
		details: "FILE may be - for stdin, or a source directory, which is built first.\n" +
			"Values come from --set, --values, the environment and the clusterctl config; " +
			"the first that has one wins.\n" +
			"With --topology, the ClusterClass is looked for in the files given, " +
			"then beside FILE, then in the project.",
		examples: []string{
			"template-gen render templates/cluster-template.yaml --cluster demo --values demo.env -o demo.yaml",
			"template-gen render templates/cluster-template-topology.yaml --cluster demo --topology",
			"template-gen render components.yaml.tmpl --processor gotemplate --set ManagedIdentity=true",
		},
		flags: append(templateFlags(),
			boolFlag("topology",
				"print the templates of each Cluster's ClusterClass, with the class's patches applied"),
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, DefaultText: "stdout",
				Usage: "write to `OUT`, which is created with mode 0600"}),
		builds: true,
		run:    render,
	}
}

func render(c *call) error {
	maxArgs := 1
	if c.flags.Bool("topology") {
		maxArgs = -1
	}
	if err := c.wantArgs(1, maxArgs); err != nil {
		return err
	}
	out := c.flags.String("output")
	if slices.ContainsFunc(c.inputFiles(), func(input string) bool { return isSameFile(input, out) }) {
		return c.usage("-o would write over %s, which is an input", out)
	}
	templates, err := c.templates(true)
	if err != nil {
		return err
	}
	job, err := templates.job(c.args[0])
	if err != nil {
		return err
	}
	filled, err := job.Render(c.ctx)
	if err == nil && c.flags.Bool("topology") {
		filled, err = templates.patchedTemplates(job, filled)
	} else if err == nil && c.flags.IsSet("cluster") {
		filled, err = templates.withClasses(job, filled)
	}
	switch {
	case err != nil:
		return err
	case out == "" || out == "-":
		c.out.Raw(string(filled))
		return nil
	}
	return output.WritePath(out, filled, 0o600)
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}
