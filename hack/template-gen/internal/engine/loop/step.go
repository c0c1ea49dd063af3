package loop

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Kind is what a step does.
type Kind string

// The steps of a kustomization.
const (
	Base        Kind = "base" // or a component
	Resource    Kind = "resource"
	Generator   Kind = "generator"
	MergePatch  Kind = "merge patch"
	JSONPatch   Kind = "JSON patch"
	Replacement Kind = "replacement"
	Images      Kind = "images entry"
	Replicas    Kind = "replicas entry"
	Transformer Kind = "transformer" // namespace, namePrefix, labels and the like
	Setting     Kind = "setting"     // configurations, crds, openapi, sortOptions and the like
)

// The steps that kustomize takes at the end of a build.
const (
	NameHash  Kind = "name hash"
	Reference Kind = "name reference"
	Vars      Kind = "var"
	Cleanup   Kind = "cleanup"
)

// Step is one entry of a kustomization, or one plugin that it names.
type Step struct {
	Kind          Kind
	Kustomization *source.Kustomization
	Field         string      // of the kustomization, such as "labels"
	Pos           finding.Pos // of the entry
	Config        *yaml.Node  // the entry as it is written in Pos.File, or nil

	// Source holds the resources, the patch or the replacements, in a file or inline.
	Source *source.YAML
	// Target is the selector of a patch that has one.
	Target *types.Selector
	// Files are the files that a generator read, by the path in its entry.
	Files map[string]*tree.File
}

// IsFinal reports whether kustomize takes the step by itself, at the end of the build.
func (s *Step) IsFinal() bool {
	return s.Kind == NameHash || s.Kind == Reference || s.Kind == Vars || s.Kind == Cleanup
}

func (l layer) step(kind Kind, field ...string) *Step {
	return &Step{Kind: kind, Kustomization: l.k, Field: field[0], Pos: l.k.Pos(field...), Config: l.k.Node(field...)}
}

func (l layer) entry(kind Kind, field string, index int) *Step {
	return l.step(kind, l.k.Entry(field, index)...)
}

// Log says what the steps of a build met, in their order.
type Log struct {
	Selections   []Selection
	Applications []Application
}

func (l *Log) add(other Log) {
	l.Selections = append(l.Selections, other.Selections...)
	l.Applications = append(l.Applications, other.Applications...)
}

// Application is one document of a patch meeting one object, also if it deleted the object or changed nothing.
type Application struct {
	Step    *Step
	Written *yaml.Node
	Object  *Object               // before the patch
	Host    *source.Kustomization // Step.Kustomization, or for a component the kustomization that uses it
}

// Selection is what the target of a patch or replacement, or an images entry, matched.
type Selection struct {
	Step     *Step
	Pos      finding.Pos    // of the selector
	Selector types.Selector // for an images entry, only Name is set: the image's name
	Selected int            // for an images entry, 1 if it matched any image
	Among    []*Object      // the objects at that point of the build, if it selected none or is a replacement's
}

// Failure is the error of a step.
type Failure struct {
	Step    *Step
	Objects []*Object // at the time of the failure
	Object  *Object   // that the step failed on, if it is one
	Pos     finding.Pos
	Err     error
}

func (f *Failure) Error() string { return f.Err.Error() }

func (f *Failure) Unwrap() error { return f.Err }

// run takes the stages of a step, and turns an error or a crash into a Failure.
func (l layer) run(step *Step, stages ...func() error) (err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("%v", crash)
		}
		if err == nil {
			return
		}
		failure, known := errors.AsType[*Failure](err)
		if !known {
			failure = &Failure{Err: err}
		}
		if failure.Step == nil {
			failure.Step, failure.Objects = step, l.objects
			if failure.Pos.File == "" {
				failure.Pos = step.Pos
			}
		}
		err = failure
	}()
	return inOrder(stages...)
}

// runPlugin is like run, for a built-in plugin that a field of the kustomization sets up.
// It also records the plugin in each object's annotations, if buildMetadata asks for that.
func (l layer) runPlugin(step *Step, plugin string, apply func() error) error {
	return l.run(step, apply, func() error { return l.noteTransformer(step, l.configuredHere(plugin)) })
}
