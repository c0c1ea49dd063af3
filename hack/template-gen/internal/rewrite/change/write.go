package change

import (
	"bytes"
	"context"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// CheckCommitted fails if Write would overwrite something that git does not have.
func (e *Edited) CheckCommitted(ctx context.Context) error {
	var names []string
	for _, each := range e.Sources {
		if each.Old != nil {
			names = append(names, each.Name)
		}
	}
	for _, changed := range e.Outputs {
		if changed.wasStale {
			names = append(names, changed.Name)
		}
	}
	names, err := e.before.Runner.Plan.Tree.Uncommitted(ctx, names)
	if err != nil || len(names) == 0 {
		return err
	}
	problem := finding.In(names[0], "this file is untracked or has unstaged changes, so git could not undo an edit").
		Then("commit or stage your changes, or add --force")
	for _, name := range names[1:] {
		problem.Noting(finding.Pos{File: name}, "the same goes for this file")
	}
	return problem
}

// Write writes the sources and the outputs, all or none.
func (e *Edited) Write(ctx context.Context) error {
	files := contents(e.Sources)
	for _, changed := range e.Outputs {
		files[changed.Name] = changed.New
	}
	for _, each := range e.Sources {
		if err := output.CheckName(each.Name); err != nil {
			return finding.In(each.Name, "this source needs an edit, but %v", err).
				Then("move template-gen.yaml to a directory that holds all the sources")
		}
	}
	dir, err := output.Open(e.before.Runner.Plan.Tree.Root())
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := e.checkUnchanged(); err != nil {
		return err
	}
	return dir.WriteAll(files)
}

// checkUnchanged fails if a source was saved since it was read, as by an editor or another run.
func (e *Edited) checkUnchanged() error {
	for _, each := range e.Sources {
		if each.Old == nil {
			continue
		}
		now, err := tree.ReadPath(e.before.Runner.Plan.Tree.Abs(each.Name))
		if err != nil || !bytes.Equal(now, each.Old) {
			return finding.In(each.Name, "this file was changed while the command ran").Then("run the command again")
		}
	}
	return nil
}
