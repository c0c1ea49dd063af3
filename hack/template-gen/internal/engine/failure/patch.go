package failure

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/filters/patchjson6902"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// failedMerge finds a field of a merge patch that does not fit its object.
func (f failedStep) failedMerge() error {
	id, first := idOf(f.Object), idOf(f.Object.First())
	for _, patch := range manifest.Objects(f.Step.Source.Documents) {
		namesIt := patch.ID.Kind == id.Kind && (patch.ID.Name == id.Name || patch.ID.Name == first.Name)
		if f.Step.Target != nil || namesIt {
			if misfit := f.misfit(nil, patch.Node, f.Object.Node()); misfit != nil {
				return misfit
			}
		}
	}
	return nil
}

var shapes = map[yaml.Kind]string{
	yaml.MappingNode: "a map", yaml.SequenceNode: "a list", yaml.ScalarNode: "a single value",
}

func (f failedStep) misfit(at manifest.Path, patch, base *yaml.Node) error {
	for key, value := range manifest.Fields(patch) {
		old := manifest.Get(base, key.Value)
		if manifest.IsNull(old) || manifest.IsNull(value) {
			continue
		}
		if old.Kind != value.Kind {
			pos := manifest.PosOf(f.Step.Source.File, key)
			return finding.At(pos, "the patch gives %s as %s, and the base has %s there",
				at.Key(key.Value), shapes[value.Kind], shapes[old.Kind]).
				Then("give the value the same shape as in the base, or use a JSON patch")
		}
		if misfit := f.misfit(at.Key(key.Value), value, old); misfit != nil {
			return misfit
		}
	}
	return nil
}

func (f failedStep) missingObject(patch manifest.Object) error {
	name := manifest.Get(patch.Node, "metadata", "name")
	pos := manifest.PosOf(f.Step.Source.File, name)
	problem := finding.At(pos, "the patch is for %s, but the build has no such object", patch.ID).
		Then("give the patch the apiVersion, kind, name and namespace of the object to change")
	if len(f.Objects) == 0 {
		return problem
	}
	const kindWeight = 4 // a rename is likelier than another kind
	distance := func(object *loop.Object) int {
		id := idOf(object)
		return kindWeight*finding.Distance(patch.ID.Kind, id.Kind) + finding.Distance(patch.ID.Name, id.Name)
	}
	nearest := slices.MinFunc(f.Objects, func(a, b *loop.Object) int { return distance(a) - distance(b) })
	description := idOf(nearest).String()
	if version := manifest.Text(nearest.Node(), "apiVersion"); version != patch.APIVersion {
		description += fmt.Sprintf(" of %s, not %s", version, patch.APIVersion)
	}
	return problem.Noting(nearest.Origin(), "the nearest is %s", description)
}

// failedOperation applies a JSON patch to its object one operation at a time.
func (f failedStep) failedOperation() error {
	if f.Object == nil && f.Step.Kustomization.IsAddon {
		return finding.At(f.Pos, "this is a JSON patch, and an addon takes only strategic-merge patches").
			Then("rewrite it with apiVersion, kind and metadata.name")
	}
	if f.Object == nil {
		return finding.At(f.Pos, "the JSON patch has no target").Then("add a target, such as target: {kind: Cluster}")
	}
	if _, tooMuch := errors.AsType[*jsonpatch.AccumulatedCopySizeError](f.Err); tooMuch {
		return finding.At(f.Pos, "the patch copies more than the limit of %d MiB", loop.MaxPatchCopyBytes>>20).
			Then("do not copy a value into itself")
	}
	if !f.Step.Source.IsList() {
		return nil
	}
	object := kyaml.NewRNode(f.Object.Node()) // the filter puts a new node in this one's place
	for _, operation := range manifest.Items(manifest.Expand(f.Step.Source.Documents[0])) {
		text, err := yaml.Marshal([]*yaml.Node{operation})
		if err == nil {
			_, err = patchjson6902.Filter{Patch: string(text)}.Filter([]*kyaml.RNode{object})
		}
		if err != nil {
			return f.wrongOperation(operation, err)
		}
	}
	return nil
}

func (f failedStep) wrongOperation(operation *yaml.Node, err error) error {
	reason := "there is no such path"
	if !strings.Contains(err.Error(), "missing") && !strings.Contains(err.Error(), "nonexistent") {
		reason = f.graph.Reason(err)
	}
	pos := manifest.PosOf(f.Step.Source.File, operation)
	op, path := manifest.Text(operation, "op"), manifest.Text(operation, "path")
	return finding.At(pos, "the patch cannot %s %s in %s: %s", op, path, idOf(f.Object), reason).
		Then("check the path in the base: add needs the parent field to exist, " +
			"and replace and remove need the field itself")
}
