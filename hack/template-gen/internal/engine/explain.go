package engine

import (
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/replay"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// explain turns the library's error into a finding, by replaying the build up to
// the step that fails.
func explain(graph *source.Graph, failure error) error {
	if known, ok := errors.AsType[*finding.Finding](failure); ok {
		return known
	}
	if strings.Contains(failure.Error(), errRemote.Error()) {
		return finding.At(graph.Root.Pos(), "a patch puts a URL into a plugin's config, and this target may open no connection").
			Then("name a local file, or set remote: true on the target")
	}
	// The library meets a bad key only when it prints the object, long after reading it.
	if strings.Contains(failure.Error(), "already defined") || strings.Contains(failure.Error(), "invalid map key") {
		for _, file := range graph.Files {
			if suspect := file.Suspect(); suspect != nil {
				return suspect
			}
		}
	}
	_, err := replay.Watch(graph, func(step *replay.Step, objects resmap.ResMap, apply func() error) error {
		before := objects.DeepCopy()
		err := apply()
		if _, explained := errors.AsType[*finding.Finding](err); err == nil || explained || errors.Is(err, replay.ErrForeign) {
			return err
		}
		return failedStep{graph, step, before, err}.explain()
	})
	if found, ok := errors.AsType[*finding.Finding](err); ok {
		return found
	}
	return finding.At(graph.Root.Pos(), "kustomize cannot build this: %s", graph.Reason(failure)).Then("check what changed last in it or its bases")
}

type failedStep struct {
	graph  *source.Graph
	step   *replay.Step
	before resmap.ResMap
	err    error
}

func (f failedStep) explain() error {
	var found error
	switch text := f.step.Source; {
	case strings.Contains(f.err.Error(), "already registered id"):
		found = f.duplicateObject()
	case text == nil:
	case f.step.Kind == replay.Resource:
		found = text.SuspectAsObjects()
	case f.step.Kind == replay.MergePatch:
		if found = text.SuspectAsObjects(); found == nil {
			found = f.failedMerge()
		}
	case f.step.Kind == replay.JSONPatch:
		if found = text.Suspect(); found == nil {
			found = f.failedOperation()
		}
	default:
		found = text.Suspect()
	}
	if found == nil {
		found = finding.At(f.step.Pos, "the %s fails: %s", f.step.Kind, f.graph.Reason(f.err)).Then("correct it")
	}
	problem := *finding.All(found)[0] // a suspect is shared with other builds
	if problem.Pos.File != f.step.Pos.File {
		problem.Notes = append(slices.Clip(problem.Notes), finding.Note{Text: "listed in a kustomization", Pos: f.step.Pos})
	} else if text := f.step.Source; text != nil && text.File != problem.Pos.File {
		problem.Notes = append(slices.Clip(problem.Notes), finding.Note{Text: "the file that it names", Pos: finding.Pos{File: text.File}})
	}
	return &problem
}

// definitions lists where the graph's resource files have an object of this kind and name.
func (f failedStep) definitions(kind, name string) []finding.Pos {
	var places []finding.Pos
	for _, k := range f.graph.Kustomizations {
		for _, ref := range k.Refs {
			if file := f.graph.YAML(k, ref); file != nil && ref.Role == source.Resource {
				for _, object := range manifest.Objects(file.Documents) {
					if object.ID.Kind == kind && object.ID.Name == name {
						places = append(places, manifest.PosOf(file.File, object.Node))
					}
				}
			}
		}
	}
	return places
}

func (f failedStep) duplicateObject() error {
	// The identity reads KIND.VERSION.GROUP/NAME.NAMESPACE.
	_, id, _ := strings.Cut(f.err.Error(), "already registered id: ")
	kind, _, _ := strings.Cut(id, ".")
	_, name, _ := strings.Cut(id, "/")
	name = name[:max(strings.LastIndex(name, "."), 0)]
	problem := finding.At(f.step.Pos, "this adds %s, which the build has already", manifest.ID{Kind: kind, Name: name}).
		Then("list it once; to change an object, use a patch")
	for _, pos := range slices.Compact(f.definitions(kind, name)) {
		problem = problem.Noting(pos, "defined")
	}
	return problem
}
