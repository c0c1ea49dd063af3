package topology

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Place is a value in a ClusterClass, a Cluster or a template.
type Place struct {
	Object manifest.Object
	Path   manifest.Path
	Offset int    // in bytes, into a text of several lines
	Word   string // the part of the value that is meant, if not all of it
}

// Problem is one thing that is wrong with a class or a topology. It is a warning
// if it is only probably wrong, or fails only for some Clusters.
type Problem struct {
	Place
	Finding *finding.Finding
	// IsAccepted is set if Cluster API accepts it, although it cannot do what was meant.
	IsAccepted bool
}

// IsRefused reports whether a webhook or the API server refuses it, or the controller fails on it.
func (p Problem) IsRefused() bool { return p.Finding.Severity == finding.Error && !p.IsAccepted }

// Unchecked is something that could not be checked, and why.
type Unchecked struct{ What, Why string }

// Result is what a check found.
type Result struct {
	Problems  []Problem
	Unchecked []Unchecked

	UnmatchedWorkers int // the number of workers whose class is decided by a placeholder

	posOf func(Place) finding.Pos
}

func (r *Result) add(at Place, format string, args ...any) *finding.Finding {
	found := finding.At(r.posOf(at), format, args...).Marking(at.Word)
	r.Problems = append(r.Problems, Problem{Place: at, Finding: found})
	return found
}

// addAccepted is add for a problem that Cluster API does not notice.
func (r *Result) addAccepted(at Place, format string, args ...any) *finding.Finding {
	found := r.add(at, format, args...)
	r.Problems[len(r.Problems)-1].IsAccepted = true
	return found
}

// addFunc is add or addAccepted.
type addFunc func(at Place, format string, args ...any) *finding.Finding

// addFromServer adds a problem that the server found in a value, which the message calls subject.
func (r *Result) addFromServer(value Place, subject string, problem server.Problem) {
	value.Path = slices.Concat(value.Path, problem.Path)
	if len(problem.Path) > 0 {
		subject = problem.Path.String() + " in " + subject
	}
	found := r.add(value, "%s %s", subject, problem.Cause).Then("%s", problem.Next)
	if problem.MayPass {
		found.AsWarning()
	}
}

func (r *Result) skip(what, why string) { r.Unchecked = append(r.Unchecked, Unchecked{what, why}) }

// suggest adds the nearest of some names to a finding about a name that is not among them.
func suggest(found *finding.Finding, name string, names []string) {
	if nearest := finding.Nearest(name, names); nearest != "" {
		found.Noting(finding.Pos{}, "the nearest is %q", nearest)
	}
}
