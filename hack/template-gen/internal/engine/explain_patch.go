package engine

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/filters/patchjson6902"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/replay"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// failedMerge finds the document of a merge patch that has no object, or does not fit its object.
func (f failedStep) failedMerge() error {
	for _, patch := range manifest.Objects(f.step.Source.Documents) {
		selected := f.before.GetMatchingResourcesByAnyId(replay.ResID(patch).Equals)
		if f.step.Target != nil {
			selected, _ = f.before.Select(*f.step.Target) // a bad selector is reported as it is
		} else if len(selected) == 0 {
			return f.missingObject(patch)
		}
		for _, object := range selected {
			if misfit := f.misfit(nil, patch.Node, object.YNode()); misfit != nil {
				return misfit
			}
		}
	}
	return nil
}

var shapes = map[yaml.Kind]string{yaml.MappingNode: "a map", yaml.SequenceNode: "a list", yaml.ScalarNode: "a single value"}

func (f failedStep) misfit(at manifest.Path, patch, base *yaml.Node) error {
	for key, value := range manifest.Fields(patch) {
		old := manifest.Get(base, key.Value)
		if manifest.IsNull(old) || manifest.IsNull(value) {
			continue
		}
		if old.Kind != value.Kind {
			return finding.At(manifest.PosOf(f.step.Source.File, key), "the patch gives %s as %s, and the base has %s there", at.Key(key.Value), shapes[value.Kind], shapes[old.Kind]).
				Then("write it as the base does, or replace it with a JSON patch")
		}
		if misfit := f.misfit(at.Key(key.Value), value, old); misfit != nil {
			return misfit
		}
	}
	return nil
}

func (f failedStep) missingObject(patch manifest.Object) error {
	name := manifest.Get(patch.Node, "metadata", "name")
	problem := finding.At(manifest.PosOf(f.step.Source.File, name), "the patch wants %s, which the base does not have", patch.ID).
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
	if _, tooMuch := errors.AsType[*jsonpatch.AccumulatedCopySizeError](f.err); tooMuch {
		return finding.At(f.step.Pos, "the patch copies more than the limit of %d MiB", maxCopiedBytes>>20).Then("do not copy a value into itself")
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
					manifest.Text(operation, "op"), manifest.Text(operation, "path"), id, f.operationReason(err)).
					Then("check the path against the base; add needs the parent to exist, replace and remove the field itself")
			}
		}
	}
	return nil
}

func (f failedStep) operationReason(err error) string {
	if strings.Contains(err.Error(), "missing") || strings.Contains(err.Error(), "nonexistent") {
		return "there is no such path"
	}
	return f.graph.Reason(err)
}
