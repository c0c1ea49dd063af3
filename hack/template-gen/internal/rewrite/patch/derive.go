package patch

import (
	"cmp"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Patch is the text of a strategic-merge patch and of a JSON patch to apply after
// it. Either may be empty.
type Patch struct{ Merge, JSON []byte }

// Between returns the shortest patch that is known to turn one object into the
// other. Of those, it takes the one that keeps most quotes around variables.
func Between(pair Pair) (Patch, error) {
	var best Patch
	var firstErr error
	fewestLost := -1
	for _, candidate := range candidates(pair) {
		checked := Check(candidate.over(pair.From), ".", []Object{pair.To})
		if checked.Err == nil && (fewestLost < 0 || len(checked.Requoted) < fewestLost) {
			best, fewestLost = candidate, len(checked.Requoted)
		}
		if fewestLost == 0 {
			break
		}
		firstErr = cmp.Or(firstErr, checked.Err)
	}
	if fewestLost < 0 {
		return Patch{}, firstErr
	}
	return best, nil
}

// candidates lists patches from the most readable to the most literal.
func candidates(pair Pair) (patches []Patch) {
	for _, write := range writers {
		add := func(merge *yaml.Node, steps []*yaml.Node) {
			var p Patch
			if merge != nil {
				p.Merge = write(merge)
			}
			if len(steps) > 0 {
				p.JSON = write(manifest.List(steps...))
			}
			patches = append(patches, p)
		}
		for _, approach := range []approach{shortest, mostlyMerge} {
			m := merger{approach: approach}
			merge := m.object(pair)
			add(merge, m.steps)
		}
		add(nil, operations(nil, pair.From.Node, pair.To.Node))
	}
	return patches
}

// MergeBetween is Between for places that take strategic-merge patches only. The
// result may be two documents, where a field must be deleted before it can be set.
// Fields that are null count as absent, as they do for Kubernetes.
func MergeBetween(pair Pair) ([]byte, error) {
	build := func(p Patch, base Object) CheckResult {
		return NewChecker(p.over(base)).Build(".", engine.Options{}, pair.To.Pos())
	}
	alone := build(Patch{}, pair.To)
	if alone.Err != nil {
		return nil, alone.Err
	}
	var err error
	for _, wholeLists := range []bool{false, true} {
		for _, write := range writers {
			var text []byte
			for _, approach := range []approach{clearing, refilling} {
				m := merger{approach: approach, wholeLists: wholeLists}
				if merge := m.object(pair); merge != nil {
					text = Join(text, write(merge))
				}
			}
			built := build(Patch{Merge: text}, pair.From)
			mismatch := Mismatch([]Object{pair.To}, WithoutNulls(alone.Objects), WithoutNulls(built.Objects))
			err = cmp.Or(built.Err, mismatch)
			if err == nil {
				return text, nil
			}
		}
	}
	return nil, err
}

// AsResource returns a text of the object that kustomize builds unchanged: its own, if that does.
func AsResource(object Object) ([]byte, error) {
	check := func() error { return Check(Patch{}.over(object), ".", []Object{object}).Err }
	err := check()
	if err == nil {
		return object.Text, nil
	}
	for _, write := range writers {
		text := write(object.Node)
		object.Text = append(MissingComments(object.Comments, text), text...)
		if check() == nil {
			return object.Text, nil
		}
	}
	return nil, err
}

// over returns the files of a kustomization that applies the patch to an object.
func (p Patch) over(object Object) map[string][]byte {
	files := map[string][]byte{"object.yaml": object.Text, "merge.yaml": p.Merge, "json.yaml": p.JSON}
	entries := ""
	if len(p.Merge) > 0 {
		entries += "{path: merge.yaml},"
	}
	if len(p.JSON) > 0 {
		entries += "{path: json.yaml, target: {name: .*}}"
	}
	files["kustomization.yaml"] = fmt.Appendf(nil, "resources: [object.yaml]\npatches: [%s]\n", entries)
	return files
}
