// Package adopt writes the first config of a repository. It surveys the tree,
// builds each kustomization, pairs the results with the files that are there,
// folds the pairs into entries, and plans the config before it is written.
package adopt

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Adoption is what init did and found.
type Adoption struct {
	Config      string
	Written     []string // the config, and the files of a scaffold
	Entries     int
	Targets     []*plan.Target
	Stale       []string
	Kept        []string
	Suggestions []string // the source directories of the entries that are commented out
	Warnings    []*finding.Finding
}

// Init writes the config configName for the project in files, and replaces no file.
func Init(ctx context.Context, files *tree.Tree, configName string, options pipeline.Options) (*Adoption, error) {
	for _, name := range []string{configName, config.FileName, config.OtherFileName} {
		if exists(files, name) {
			return nil, finding.In(name, "already exists, and init overwrites nothing").Then("edit it, or move it away to start again")
		}
	}
	project, err := output.Open(files.Root())
	if err != nil {
		return nil, err
	}
	defer project.Close()

	repo := survey(ctx, files)
	if len(repo.overlays) == 0 {
		return scaffold(ctx, repo, project, configName, options)
	}
	if err := repo.build(ctx, options); err != nil {
		return nil, err
	}
	repo.match()
	entries := fold(repo)
	planned, err := prove(files, configName, entries)
	if err != nil { // a glob that means something else to the planner; plain entries cannot
		entries = unfold(entries)
		if planned, err = prove(files, configName, entries); err != nil {
			return nil, err
		}
	}
	suggestions := suggest(repo, entries)
	done := &Adoption{
		Config: configName, Written: []string{configName}, Entries: len(entries),
		Targets: planned.Targets, Kept: planned.Kept(planned.Targets), Warnings: repo.failures(),
	}
	for _, s := range suggestions {
		done.Suggestions = append(done.Suggestions, s.dirs...)
	}
	if err := done.verify(ctx, planned, options); err != nil {
		return nil, err
	}
	return done, project.Write(configName, configText(entries, suggestions), 0o666)
}

// exists counts a dangling link too.
func exists(files *tree.Tree, name string) bool {
	_, err := os.Lstat(files.Abs(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// prove fills in each entry's keep, and returns the plan of the config's text
// if that has exactly the entries' pairs and no orphan.
func prove(files *tree.Tree, configName string, entries []*entry) (*plan.Plan, error) {
	replan := func() (*plan.Plan, error) {
		cfg, err := config.Parse(configName, configText(entries, nil))
		if err != nil {
			return nil, err
		}
		return plan.Partial(cfg, files)
	}
	p, err := replan()
	if err != nil {
		return nil, err
	}
	for i, e := range entries {
		own := slices.DeleteFunc(slices.Clone(p.Targets), func(t *plan.Target) bool { return t.Entry != &p.Config.Targets[i] })
		if len(own) != len(e.pairs) || slices.ContainsFunc(own, func(t *plan.Target) bool { return !e.has(t) }) {
			return nil, finding.In(e.pairs[0].output, "no entry can be written for this output").Then("write the config by hand")
		}
		e.keep = append(e.keep, p.Unclaimed(own)...)
		slices.Sort(e.keep)
		e.keep = slices.Compact(e.keep)
	}
	if p, err = replan(); err != nil {
		return nil, err
	}
	if orphans := p.Unclaimed(p.Targets); len(orphans) > 0 {
		return nil, finding.In(orphans[0], "no keep can be written for this file").Then("write the config by hand")
	}
	return p, nil
}

// verify takes the stale files from the same check that the user will run.
func (a *Adoption) verify(ctx context.Context, p *plan.Plan, options pipeline.Options) error {
	found, err := pipeline.New(p, options).Verify(ctx, p.Targets, false)
	if err != nil {
		return err
	}
	for _, check := range found.Checks {
		if found.Fails(check) {
			a.Stale = append(a.Stale, check.Path)
		}
	}
	for _, problem := range finding.All(found.Err) {
		a.Warnings = append(a.Warnings, problem.AsWarning())
	}
	return nil
}

// flavorStem opens the name of every template that clusterctl finds by flavor.
const flavorStem = "cluster-template"

func isFlavorName(name string) bool { return strings.HasPrefix(path.Base(name), flavorStem) }
