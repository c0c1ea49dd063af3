package change

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Scope is what a conversion works on.
type Scope struct {
	Project  Project
	Readers  *Readers
	Excluded Exclusion
	IsDryRun bool // nothing will be written, so findings point into the files as they are
}

// Scope finds the readers in a project, and what the globs of --exclude cover.
func (p Project) Scope(ctx context.Context, globs []string) (Scope, error) {
	excluded, err := newExclusion(ctx, globs, p)
	if err != nil {
		return Scope{}, err
	}
	readers, err := p.Readers(ctx)
	return Scope{Project: p, Readers: readers, Excluded: excluded}, err
}

// Conversion is an edit that has been proven, and is ready to be written.
type Conversion struct {
	*Edited
	Selected   int                // kustomizations, for convert kustomize
	Proven     int                // the builds that were compared
	Unselected []string           // what was converted because it shares a source with a selected one
	Overlays   []string           // directories that no target builds, converted and proven for the same reason
	Unread     []string           // files with old objects that no target reads, if all targets were selected
	Manual     []*finding.Finding // the places to fix by hand
	Notes      []*finding.Finding // what else the user should know
}

// Write writes all the files or none. Unless forced, it refuses to overwrite what git does not have.
func (c *Conversion) Write(ctx context.Context, force bool) error {
	if len(c.Sources) == 0 {
		return nil
	}
	if !force {
		if err := c.CheckCommitted(ctx); err != nil {
			return err
		}
	}
	return c.Edited.Write(ctx)
}

// Exclusion is what --exclude keeps a conversion away from.
type Exclusion struct {
	globs   []string
	outputs map[string]bool // of the targets that it covers
}

// newExclusion refuses a glob that matches nothing, because what it was meant for would be converted.
// A glob with a slash starts at the project root, and any other is matched against names.
func newExclusion(ctx context.Context, globs []string, project Project) (Exclusion, error) {
	e := Exclusion{outputs: map[string]bool{}}
	for _, typed := range globs {
		glob := path.Clean(typed)
		if !strings.Contains(typed, "/") {
			glob = "**/" + glob
		}
		if len(project.Runner.Files(ctx).Glob(glob)) == 0 {
			return e, finding.New("--exclude %s matches no file or directory", path.Clean(typed)).
				Then("correct the glob")
		}
		e.globs = append(e.globs, glob)
	}
	for _, target := range project.Targets() {
		e.outputs[target.Output] = e.CoversTarget(target)
	}
	return e, nil
}

// Covers reports whether a glob matches a file or one of the directories above it.
func (e Exclusion) Covers(name string) bool {
	for at := name; at != "." && at != "/"; at = path.Dir(at) {
		if slices.ContainsFunc(e.globs, func(glob string) bool { return tree.Match(glob, at) }) {
			return true
		}
	}
	return e.outputs[name]
}

// CoversTarget reports whether a target's output is covered, or all of its sources are.
func (e Exclusion) CoversTarget(target *plan.Target) bool {
	return e.Covers(target.Output) || len(target.Sources) > 0 && slice.All(target.Sources, e.Covers)
}
