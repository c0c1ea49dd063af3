package build

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/filters/patchjson6902"
	"sigs.k8s.io/kustomize/api/resmap"

	"github.com/template-gen/template-gen/hack/template-gen/internal/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/replay"
	"github.com/template-gen/template-gen/hack/template-gen/internal/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/tree"
)

// explain turns the library's error into a finding, by replaying the build up to
// the step that fails.
func explain(files *tree.Tree, graph *source.Graph, failure error) error {
	if known, ok := errors.AsType[*finding.Finding](failure); ok {
		return known
	}
	if strings.Contains(failure.Error(), errRemote.Error()) {
		return finding.At(graph.Root.Pos(), "a patch puts a URL into a plugin's config, and this target may open no connection").
			Then("name a local file, or set remote: true on the target")
	}
	// The library meets a repeated key only when it prints the object, long after reading it.
	if strings.Contains(failure.Error(), "already defined") {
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
	reason := strings.ReplaceAll(source.Reason(failure), files.Root()+"/", "")
	return finding.At(graph.Root.Pos(), "kustomize cannot build this: %s", reason).Then("check what changed last in it or its bases")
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
			found = f.missingObject()
		}
	case f.step.Kind == replay.JSONPatch:
		if found = text.Suspect(); found == nil {
			found = f.failedOperation()
		}
	default:
		found = text.Suspect()
	}
	if found == nil {
		found = finding.At(f.step.Pos, "the %s fails: %s", f.step.Kind, source.Reason(f.err)).Then("correct it")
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

func (f failedStep) missingObject() error {
	if f.step.Target != nil {
		return nil
	}
	for _, patch := range manifest.Objects(f.step.Source.Documents) {
		id := replay.ResID(patch)
		if len(f.before.GetMatchingResourcesByAnyId(id.Equals)) > 0 {
			continue
		}
		line := manifest.Get(patch.Node, "metadata", "name")
		problem := finding.At(manifest.PosOf(f.step.Source.File, line), "the patch wants %s, which the base does not have", patch.ID).
			Then("give it the apiVersion, kind, name and namespace of its object")
		nearest, found := f.nearest(patch)
		if !found {
			return problem
		}
		description := nearest.ID.String()
		if nearest.APIVersion != patch.APIVersion {
			description += fmt.Sprintf(" of %s, not %s", nearest.APIVersion, patch.APIVersion)
		}
		return problem.Noting(append(f.definitions(nearest.ID.Kind, nearest.ID.Name), finding.Pos{})[0], "nearest: %s", description)
	}
	return nil
}

func (f failedStep) nearest(wanted manifest.Object) (nearest manifest.Object, found bool) {
	const kindWeight = 4 // a rename is likelier than another kind
	least := 0
	for _, candidate := range f.before.Resources() {
		object := manifest.NewObject(candidate.YNode())
		distance := kindWeight*finding.Distance(wanted.ID.Kind, object.ID.Kind) + finding.Distance(wanted.ID.Name, object.ID.Name)
		if !found || distance < least {
			nearest, least, found = object, distance, true
		}
	}
	return nearest, found
}

// failedOperation applies a JSON patch one operation at a time.
func (f failedStep) failedOperation() error {
	if f.step.Target == nil {
		return finding.At(f.step.Pos, "the JSON patch has no target").Then("add one, such as target: {kind: Cluster}")
	}
	selected, _ := f.before.Select(*f.step.Target) // a bad selector is reported as it is
	for _, object := range selected {
		id := manifest.NewObject(object.YNode()).ID
		for _, operation := range manifest.Items(manifest.Expand(f.step.Source.Documents[0])) {
			text, err := yaml.Marshal([]*yaml.Node{operation})
			if err == nil {
				err = object.ApplyFilter(patchjson6902.Filter{Patch: string(text)})
			}
			if err != nil {
				return finding.At(manifest.PosOf(f.step.Source.File, operation), "the patch cannot %s %s in %s: %s",
					manifest.Text(operation, "op"), manifest.Text(operation, "path"), id, operationReason(err)).
					Then("check the path against the base; add needs the parent to exist, replace and remove the field itself")
			}
		}
	}
	return nil
}

func operationReason(err error) string {
	if strings.Contains(err.Error(), "missing") || strings.Contains(err.Error(), "nonexistent") {
		return "there is no such path"
	}
	return source.Reason(err)
}
