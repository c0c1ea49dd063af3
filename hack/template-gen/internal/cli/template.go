package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// templateFlags are those that vars and render share.
func templateFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "processor", DefaultText: "the target's, or envsubst",
			Usage: "use the processor `NAME`: envsubst, gotemplate, ytt, cue or a plugin"},
		&cli.StringFlag{Name: "provider",
			Usage: "use the processor that the clusterctl config gives the provider `NAME`"},
		&cli.StringFlag{Name: "cluster", Usage: "act like clusterctl generate cluster `NAME`"},
		&cli.StringFlag{Name: "clusterctl-config", DefaultText: "where clusterctl looks",
			Usage: "read clusterctl's config from `FILE`; every other source of values wins over it"},
		boolFlag("no-env", "ignore values in the environment and in the clusterctl config"),
	}
}

// templates turns the arguments of vars and render into jobs.
type templates struct {
	*call
	project *plan.Plan
	broken  error // why the project has no targets, which need not stop a plain file
	builder func() *pipeline.Runner
	choice  processor.Choice
	sources vars.Sources
}

// inputFiles are all that vars and render may read, as they were typed.
func (c *call) inputFiles() []string {
	return slices.Concat(c.args, c.flags.StringSlice("values"), []string{c.flags.String("clusterctl-config")})
}

func (c *call) templates(readsValues bool) (*templates, error) {
	if slice.Count(c.inputFiles(), isStdin) > 1 {
		return nil, c.usage("only one file can be stdin")
	}
	t := &templates{call: c, choice: processor.Choice{Name: c.flags.String("processor")}}
	t.builder = sync.OnceValue(func() *pipeline.Runner { return c.runner(t.project) })
	t.project, t.broken = c.partialPlan()
	if t.broken != nil {
		files, _, err := config.Locate(c.out.WorkDir, "")
		if err != nil || c.flags.IsSet("config") {
			return nil, t.broken
		}
		t.project = &plan.Plan{Config: config.Default(), Tree: files}
	}
	return t, t.findValues(readsValues && !c.flags.Bool("no-env"))
}

func (t *templates) findValues(usesEnv bool) error {
	t.sources.Given = vars.Merge(t.values, vars.Typed(t.set))
	byProvider := t.flags.IsSet("provider") && t.choice.Name == ""
	if !usesEnv && !byProvider {
		return nil
	}
	clusterctl, err := t.clusterctlConfig()
	if usesEnv {
		t.sources.Env = os.LookupEnv
		t.sources.Config = clusterctl.Values
	}
	if byProvider && err == nil {
		t.choice.Name, t.choice.Pos, err = clusterctl.ProcessorOf(t.flags.String("provider"))
	}
	return err
}

func (c *call) clusterctlConfig() (found vars.ClusterctlConfig, err error) {
	typed := cmp.Or(c.flags.String("clusterctl-config"), vars.FindClusterctlConfig())
	if typed == "" {
		return found, nil
	}
	found.File = c.name(typed)
	data, err := c.read(typed)
	if err == nil {
		found.Values, err = vars.ParseClusterctlConfig(found.File, data)
	}
	return found, err
}

// newJob returns a job that has all but its template. The source of a target brings that target's processor and values.
func (t *templates) newJob(choice processor.Choice, values vars.Values) (job processor.Job, err error) {
	if t.choice.Name != "" {
		choice = t.choice
	}
	choice.Name = cmp.Or(choice.Name, processor.Default)
	catalog := processor.Catalog{Config: t.project.Config, Root: t.project.Tree.Root(), NoExec: t.flags.Bool("no-exec")}
	job.Processor, err = catalog.Get(choice)
	if err != nil {
		return job, cmp.Or(t.broken, err)
	}
	job.WantsYAML = choice.Name == processor.Default
	job.Sources = t.sources
	job.Sources.Given = vars.Merge(values, t.sources.Given)
	if t.flags.IsSet("cluster") {
		job.Cluster, err = vars.NewCluster(t.flags.String("cluster"), job.Sources)
	}
	return job, err
}

// job reads or builds one argument.
func (t *templates) job(typed string) (processor.Job, error) {
	name := t.name(typed)
	job, err := t.newJob(pipeline.ProcessingOf(t.project, name))
	if err != nil {
		return job, err
	}
	if !isStdin(typed) && tree.IsDirPath(typed) {
		job.Template, err = t.built(name)
		return job, err
	}
	if t.broken != nil && t.choice.Name == "" {
		problem := finding.All(t.broken)[0].
			Noting(finding.Pos{}, "%s is read without the config, because of this problem", typed)
		t.log.Findings([]*finding.Finding{problem.AsWarning()})
	}
	job.Template.Name = name
	job.Template.Data, err = t.read(typed)
	return job, err
}

func (t *templates) built(dir string) (processor.Template, error) {
	if t.broken != nil {
		return processor.Template{}, t.broken
	}
	if _, err := t.project.Tree.Stat(dir); errors.Is(err, tree.ErrOutside) {
		return processor.Template{}, finding.In(dir, "this directory cannot be built: %v", tree.ErrOutside).
			Then("pass the root of its project with -C")
	}
	return t.unprocessed(t.project.TargetFor(dir))
}

func (t *templates) unprocessed(target *plan.Target) (processor.Template, error) {
	template, result, err := t.builder().Unprocessed(t.ctx, target)
	if err == nil {
		var warnings []*finding.Finding
		warnings, err = pipeline.Problems([]*pipeline.Result{result})
		t.log.Findings(warnings)
	}
	return template, err
}
