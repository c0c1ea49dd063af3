package change

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Exclusion is what --exclude keeps a conversion away from.
type Exclusion struct {
	globs   []string
	outputs map[string]bool // of the targets that it covers
}

// NewExclusion refuses a glob that matches nothing, because what it was meant for would be converted.
// A glob with a slash starts at the project root, and any other is matched against names.
func NewExclusion(ctx context.Context, globs []string, project Project) (Exclusion, error) {
	e := Exclusion{outputs: map[string]bool{}}
	for _, typed := range globs {
		glob := path.Clean(typed)
		if !strings.Contains(typed, "/") {
			glob = "**/" + glob
		}
		if len(project.Runner.Files(ctx).Glob(glob)) == 0 {
			return e, finding.New("--exclude %s matches no file or directory", path.Clean(typed)).Then("correct the glob")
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
	hasOtherSource := slices.ContainsFunc(target.Sources, func(name string) bool { return !e.Covers(name) })
	return e.Covers(target.Output) || len(target.Sources) > 0 && !hasOtherSource
}
