package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/split"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func splitCommand() *command {
	return &command{
		name:    "split",
		args:    "--out DIR FILE…",
		summary: "Turn near-identical templates into a base and an overlay for each flavor",
		details: "It writes DIR/default and DIR/<flavor>, after checking that each builds to the same objects as its template.\n" +
			"It overwrites nothing. A directory among the FILEs stands for its cluster-template*.yaml.",
		examples: []string{
			"template-gen split --out kustomize templates/cluster-template*.yaml",
			"template-gen split --out kustomize --base small.yaml large.yaml",
		},
		flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "write the base and the overlays into `DIR`"},
			&cli.StringFlag{Name: "base", Usage: "make `FILE` the base", DefaultText: "cluster-template.yaml"},
		},
		formats: allFormats,
		builds:  true,
		ignores: []string{"show-secrets", "jobs", "no-cache", "reference", "set", "values", "deprecations", "config", "profile", "no-exec"},
		run:     runSplit,
	}
}

func runSplit(c *call) error {
	if c.flags.String("out") == "" {
		return c.usage("split needs --out DIR")
	}
	if err := c.wantArgs(1, -1); err != nil {
		return err
	}
	inputs, err := c.splitInputs()
	if err != nil {
		return err
	}
	done, err := split.Plan(c.ctx, inputs)
	if err != nil {
		c.out.Refusal(err)
		return errors.Join(err, finding.New("nothing was written"))
	}
	dir := c.name(c.flags.String("out"))
	if err := done.Write(c.ctx, dir); err != nil {
		return err
	}
	c.log.Findings(done.Warnings)
	c.out.Split(done, dir)
	return nil
}

// splitInputs reads each template once, and puts the base first.
func (c *call) splitInputs() ([]split.Input, error) {
	var inputs []split.Input
	var errs []error
	add := func(typed string) int {
		name := c.name(typed)
		if i := slices.IndexFunc(inputs, func(input split.Input) bool { return input.File == name }); i >= 0 {
			return i
		}
		data, err := c.read(typed)
		inputs, errs = append(inputs, split.Input{File: name, Data: data}), append(errs, err)
		return len(inputs) - 1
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
	typed := c.flags.String("base")
	base := split.FindBase(inputs, typed)
	if base < 0 && typed != "" {
		base = add(typed)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if base < 0 {
		return nil, finding.New("none of the files is %s.yaml, so there is no base", split.TemplateStem).Then("add that file, or choose another base with --base")
	}
	return slices.Concat(inputs[base:base+1], inputs[:base], inputs[base+1:]), nil
}
