package topology

import (
	"fmt"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Level says what Cluster API would do about a problem.
type Level int

const (
	// Refused means that a webhook or the API server refuses it, or the controller fails on it.
	Refused Level = iota
	// Ineffective means that Cluster API accepts it, but it cannot do what was meant.
	Ineffective
	// Suspect means that it is probably wrong, or fails only for some Clusters.
	Suspect
)

// Place is a value in a ClusterClass, a Cluster or a template.
type Place struct {
	Object manifest.Object
	Path   manifest.Path
	Offset int    // in bytes, into a text of several lines
	Word   string // the part of the value that is meant, if not all of it
}

// Note is a further line under a problem. Its place may be the zero Place.
type Note struct {
	Place
	Text string
}

// Problem is one thing that is wrong with a class or a topology.
type Problem struct {
	Place
	Level       Level
	Cause, Next string
	Notes       []Note
}

// Unchecked is something that could not be checked, and why.
type Unchecked struct{ What, Why string }

// Result is what a check found.
type Result struct {
	Problems  []*Problem
	Unchecked []Unchecked

	UnmatchedWorkers int // the number of workers whose class is decided by a placeholder
}

func (r *Result) add(at Place, format string, args ...any) *Problem {
	problem := &Problem{Place: at, Cause: fmt.Sprintf(format, args...)}
	r.Problems = append(r.Problems, problem)
	return problem
}

func (r *Result) skip(what, why string) { r.Unchecked = append(r.Unchecked, Unchecked{what, why}) }

// addFromServer adds a problem that the server found in a value, which the message calls subject.
func (r *Result) addFromServer(value Place, subject string, found server.Problem) {
	value.Path = append(value.Path[:len(value.Path):len(value.Path)], found.Path...)
	if len(found.Path) > 0 {
		subject = found.Path.String() + " in " + subject
	}
	if problem := r.add(value, "%s %s", subject, found.Cause).then("%s", found.Next); found.MayPass {
		problem.Level = Suspect
	}
}

func (p *Problem) then(format string, args ...any) *Problem {
	p.Next = fmt.Sprintf(format, args...)
	return p
}

func (p *Problem) as(level Level) *Problem {
	p.Level = level
	return p
}

func (p *Problem) noting(at Place, format string, args ...any) *Problem {
	p.Notes = append(p.Notes, Note{at, fmt.Sprintf(format, args...)})
	return p
}

func (p *Problem) suggesting(name string, names []string) *Problem {
	if nearest := finding.Nearest(name, names); nearest != "" {
		return p.noting(Place{}, "the nearest is %q", nearest)
	}
	return p
}
