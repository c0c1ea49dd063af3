// Package fields says which fields of which kinds a kustomization's settings
// apply to: where labels go, which fields name another object, and so on. It
// holds the built-in tables, and adds those of `configurations` and `crds`.
package fields

import (
	"fmt"
	"reflect"
	"slices"
	"sort"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	k8syaml "sigs.k8s.io/yaml"
)

// Tables has the layout of a `configurations` file. It is shared between builds
// and must not be changed.
type Tables struct {
	NamePrefix        types.FsSlice `json:"namePrefix"`
	NameSuffix        types.FsSlice `json:"nameSuffix"`
	Namespace         types.FsSlice `json:"namespace"`
	CommonLabels      types.FsSlice `json:"commonLabels"`
	Labels            types.FsSlice `json:"labels"`
	TemplateLabels    types.FsSlice `json:"templateLabels"`
	VolumeClaimLabels types.FsSlice `json:"volumeClaimTemplateLabels"`
	Annotations       types.FsSlice `json:"commonAnnotations"`
	Vars              types.FsSlice `json:"varReference"`
	Images            types.FsSlice `json:"images"`
	Replicas          types.FsSlice `json:"replicas"`
	References        []Reference   `json:"nameReference"`
}

// Reference lists the fields that hold the name of an object of one kind.
type Reference struct {
	resid.Gvk
	From types.FsSlice `json:"fieldSpecs"`
}

// None has no fields.
var None = &Tables{}

func (t *Tables) lists() []*types.FsSlice {
	return []*types.FsSlice{
		&t.NamePrefix, &t.NameSuffix, &t.Namespace, &t.CommonLabels, &t.Labels, &t.TemplateLabels,
		&t.VolumeClaimLabels, &t.Annotations, &t.Vars, &t.Images, &t.Replicas,
	}
}

// Parse reads a `configurations` file.
func Parse(data []byte) (*Tables, error) {
	var tables Tables
	if err := k8syaml.UnmarshalStrict(data, &tables); err != nil {
		return nil, err
	}
	return tables.sorted(), nil
}

// sorted orders each list by kind. The order decides which of two overlapping
// entries a later merge keeps.
func (t *Tables) sorted() *Tables {
	for _, list := range t.lists() {
		sort.Sort(*list)
	}
	sort.Slice(t.References, func(i, j int) bool { return t.References[i].IsLessThan(t.References[j].Gvk) })
	return t
}

// With returns t and the entries of other that t lacks. It returns t itself if there are none.
func (t *Tables) With(other *Tables) (*Tables, error) {
	merged := &Tables{References: slices.Clone(t.References)}
	own, added := t.lists(), other.lists()
	for i, list := range merged.lists() {
		var err error
		*list, err = Join(*own[i], *added[i])
		if err != nil {
			return nil, err
		}
	}
	for _, reference := range other.References {
		if err := merged.addReference(reference); err != nil {
			return nil, err
		}
	}
	if reflect.DeepEqual(merged.sorted(), t) {
		return t, nil
	}
	return merged, nil
}

func (t *Tables) addReference(added Reference) (err error) {
	i := slices.IndexFunc(t.References, func(known Reference) bool { return known.Equals(added.Gvk) })
	if i < 0 {
		t.References = append(t.References, added)
		return nil
	}
	t.References[i].From, err = Join(t.References[i].From, added.From)
	return err
}

// Join returns a new list with the entries of all lists. An entry is skipped if
// it covers an earlier one, and it is an error if the two disagree on `create`.
func Join(first types.FsSlice, others ...types.FsSlice) (types.FsSlice, error) {
	joined := slices.Clone(first)
	for _, field := range slices.Concat(others...) {
		var err error
		joined, err = joined.MergeOne(field)
		if err != nil {
			return nil, fmt.Errorf("%s is listed both with and without `create: true`", field.Path)
		}
	}
	return joined, nil
}

// ForLabels returns the fields that one entry of `labels` writes to.
func (t *Tables) ForLabels(entry types.Label) (types.FsSlice, error) {
	if entry.IncludeSelectors {
		return Join(entry.FieldSpecs, t.Labels, t.CommonLabels)
	}
	lists := []types.FsSlice{t.Labels}
	if entry.IncludeTemplates {
		lists = append(lists, t.TemplateLabels)
	}
	if entry.IncludeVolumeClaimTemplates {
		lists = append(lists, t.VolumeClaimLabels)
	}
	return Join(entry.FieldSpecs, append(lists, OwnLabels)...)
}
