package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/split"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const defaultBase = split.TemplateStem + ".yaml"

const splitDetails = "It writes DIR/<flavor> for each template, after checking that it builds to the same objects. " +
	"What flavors share\n" +
	"goes into DIR/bases and DIR/components. A template that cannot be split is named, and stays hand-written.\n" +
	"A directory among the FILEs stands for its cluster-template*.yaml. Only --adopt changes a file that exists."

func splitCommand() *command {
	return &command{
		name:    "split",
		args:    "(--adopt | --out DIR) [FILE…]",
		summary: "Turn hand-written templates into bases, overlays and Components",
		details: splitDetails,
		examples: []string{
			"template-gen split --adopt",
			"template-gen split --out kustomize templates/cluster-template*.yaml",
			"template-gen split --flat --out kustomize --base small.yaml large.yaml",
		},
		flags: []cli.Flag{
			boolFlag("adopt",
				"also make targets of the templates and generate them; without FILEs, take all that the config keeps"),
			&cli.StringFlag{Name: "out", Usage: "write the bases, overlays and Components into `DIR`"},
			&cli.StringFlag{Name: "base", Usage: "make `FILE` the default flavor", DefaultText: defaultBase},
			boolFlag("flat", "write one base, and for each flavor an overlay with a file for each object"),
		},
		formats: allFormats,
		builds:  true,
		ignores: []string{"show-secrets", "jobs", "no-cache", "reference", "set", "values", "deprecations", "profile"},
		writes:  always,
		dirFlag: "out",
		run:     runSplit,
	}
}

func runSplit(c *call) error {
	if c.flags.Bool("adopt") {
		return adoptTemplates(c)
	}
	if c.flags.String("out") == "" {
		return c.usage("split needs --out DIR, or --adopt")
	}
	if err := c.wantArgs(1, -1); err != nil {
		return err
	}
	inputs, err := c.splitInputs()
	if err != nil {
		return err
	}
	done, err := c.planSplit(c.ctx, inputs, nil)
	if err != nil {
		return c.refuse(err)
	}
	dir := c.name(c.flags.String("out"))
	if err := done.Write(c.ctx, dir); err != nil {
		return err
	}
	c.out.Split(split.Placed{Result: done, Dir: dir}, c.log)
	return nil
}

func adoptTemplates(c *call) error {
	p, err := c.plan()
	if err != nil {
		return err
	}
	if !p.Tree.IsFile(p.Config.File) {
		return finding.New("--adopt edits %s, and there is none", config.FileName).Then("run `template-gen init` first")
	}
	request := split.AdoptRequest{Build: c.buildOptions(), Planner: c.planSplit, Flat: c.flags.Bool("flat")}
	request.Files, err = c.filesToAdopt(p)
	if err != nil {
		return err
	}
	if len(request.Files) == 0 {
		c.out.SplitAdoption(&split.Adoption{Config: p.Config.File}, c.log)
		return nil
	}
	if c.flags.IsSet("out") {
		request.Out = c.name(c.flags.String("out"))
	}
	done, err := split.Adopt(c.ctx, p, request)
	if err == nil {
		err = done.Write(c.ctx)
	}
	c.progress.Stop()
	if err != nil {
		return c.refuse(err)
	}
	c.out.SplitAdoption(done, c.log)
	return nil
}

// filesToAdopt are those that the arguments name, or else all that the config keeps.
func (c *call) filesToAdopt(p *plan.Plan) ([]string, error) {
	var inputs []split.Input
	var err error
	if len(c.args) > 0 {
		inputs, err = c.splitInputs()
	} else {
		for _, name := range split.HandWritten(p) {
			inputs = append(inputs, split.Input{File: name})
		}
	}
	if typed := c.flags.String("base"); err == nil && typed != "" && c.findBase(inputs) < 0 {
		return nil, finding.New("--base names %s, which is none of the hand-written templates", typed).
			Then("name one by its path or its flavor")
	}
	return slice.Map(inputs, func(input split.Input) string { return input.File }), err
}

// planSplit splits templates as the flags say.
func (c *call) planSplit(ctx context.Context, inputs []split.Input, existing split.Existing) (*split.Result, error) {
	typed, isFlat := c.flags.String("base"), c.flags.Bool("flat")
	base := c.findBase(inputs)
	switch {
	case base >= 0:
		inputs = slices.Concat(inputs[base:base+1], inputs[:base], inputs[base+1:])
	case isFlat:
		return nil, finding.New("none of the files is %s, so there is no base", cmp.Or(typed, defaultBase)).
			Then("add that file, or choose another base with --base")
	}
	options := split.Options{FirstIsBase: base >= 0, HeadersInConfig: c.flags.Bool("adopt"), Jobs: c.flags.Int("jobs")}
	options.Existing = existing
	if isFlat {
		return split.PlanFlat(ctx, inputs, options)
	}
	return split.Plan(ctx, inputs, options)
}

// findBase returns the index of the input that --base names, or -1.
func (c *call) findBase(inputs []split.Input) int {
	typed := c.flags.String("base")
	if base := split.FindBase(inputs, typed); base >= 0 || typed == "" {
		return base
	}
	return slices.IndexFunc(inputs, func(input split.Input) bool { return input.File == c.name(typed) })
}

// splitInputs reads each template once, the base too.
func (c *call) splitInputs() ([]split.Input, error) {
	var inputs []split.Input
	var errs []error
	add := func(typed string) {
		name := c.name(typed)
		if slices.ContainsFunc(inputs, func(input split.Input) bool { return input.File == name }) {
			return
		}
		data, err := c.read(typed)
		inputs, errs = append(inputs, split.Input{File: name, Data: data}), append(errs, err)
	}
	for _, arg := range c.args {
		entries, err := os.ReadDir(arg)
		if err != nil {
			add(arg)
		}
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), split.TemplateStem) || !manifest.IsYAMLName(entry.Name()) {
				continue
			}
			file := filepath.Join(arg, entry.Name())
			if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() { // a FIFO would hang
				return nil, source.Unreadable(finding.Pos{File: c.name(file)}, entry.Name(), tree.ErrNotRegular)
			}
			add(file)
		}
	}
	if typed := c.flags.String("base"); typed != "" && c.findBase(inputs) < 0 {
		add(typed)
	}
	if len(inputs) == 0 {
		return nil, finding.New("%s has no %s*.yaml", strings.Join(c.args, " or "), split.TemplateStem).
			Then("name the templates themselves")
	}
	return inputs, errors.Join(errs...)
}
