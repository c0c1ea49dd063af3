package loop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/builtins"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/fields"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// KustomizeVersion is the release of the kustomize command whose bytes a build gives.
const KustomizeVersion = "v5.8.2"

// finish takes the steps that kustomize takes once, on the objects of the root.
func (l layer) finish(keepOrder bool) error {
	final := func(kind Kind, apply func(*Step) error) func() error {
		step := &Step{Kind: kind, Kustomization: l.k, Pos: l.k.Pos()}
		return func() error { return l.run(step, func() error { return apply(step) }) }
	}
	sort := func() error { return l.sort(keepOrder) }
	return inOrder(
		final(NameHash, l.addHashes),
		final(Reference, l.followRenames),
		l.fillInVars,
		final(Cleanup, l.dropLocalConfig),
		func() error { return l.run(l.step(Setting, "sortOptions"), sort) },
		l.labelAsManaged,
		final(Cleanup, l.removeNotes))
}

func (l layer) addHashes(step *Step) error {
	hashed := l.where(func(object *Object) bool { return object.resource.NeedHashSuffix() })
	for _, i := range hashed {
		kind := l.objects[i].id.Kind
		hashCoversLayout := kind != "ConfigMap" && kind != "Secret"
		if hashCoversLayout && !l.keepsLayout {
			return errNeedsLayout
		}
	}
	type hashKey struct{}
	hashing := operation{key: hashKey{}, writes: metadataOnly, apply: func(object *resource.Resource) error {
		plugin := builtins.NewHashTransformerPlugin()
		return errors.Join(l.configure(plugin, nil), plugin.Transform(alone(object)))
	}}
	return l.edit(hashed, hashing, Change{Step: step})
}

// dropLocalConfig drops the objects that are only there for other steps to read.
func (l layer) dropLocalConfig(*Step) error {
	kept, local := newState(), map[resid.ResId]*Object{}
	for _, object := range l.objects {
		meta, err := object.resource.GetValidatedMetadata()
		if err != nil {
			return &Failure{Object: object, Err: errors.New("it has lost its kind or its name")}
		}
		if mark, isMarked := meta.Annotations[konfig.IgnoredByKustomizeAnnotation]; !isMarked || mark == "false" {
			err = kept.add(object)
		} else if first := local[object.id]; first != nil {
			err = &DuplicateError{first, object}
		} else {
			local[object.id] = object
		}
		if err != nil {
			return err
		}
	}
	// kustomize drops by identity, so a marked object stays if an unmarked one has its name.
	for _, object := range kept.objects {
		delete(local, object.id)
	}
	for i, object := range slices.Backward(l.objects) {
		if local[object.id] != nil {
			l.put(i, nil, Change{})
		}
	}
	return nil
}

func (l layer) sort(keepOrder bool) error {
	options := l.k.Spec.SortOptions
	switch {
	case options == nil && keepOrder:
		return nil
	case options == nil:
		options = &types.SortOptions{Order: types.LegacySortOrder}
	case options.Order == types.FIFOSortOrder && options.LegacySortOptions != nil:
		return errors.New("legacySortOptions needs `order: legacy`")
	case options.Order == types.FIFOSortOrder:
		return nil
	case options.Order != types.LegacySortOrder:
		return fmt.Errorf("order must be %s or %s", types.LegacySortOrder, types.FIFOSortOrder)
	}
	compareKinds := kindOrder(options.LegacySortOptions)
	name := func(id resid.ResId) string { return cmp.Or(id.Namespace, "~X") + "|" + cmp.Or(id.Name, "~N") }
	slices.SortFunc(l.objects, func(a, b *Object) int {
		if a.id.Gvk.Equals(b.id.Gvk) {
			return cmp.Compare(name(a.id), name(b.id))
		}
		return compareKinds(a.id.Gvk, b.id.Gvk)
	})
	return l.checkDistinct()
}

// kindOrder compares two different kinds in the order that kustomize calls legacy.
func kindOrder(options *types.LegacySortOptions) func(a, b resid.Gvk) int {
	ranks := map[string]int{}
	if options != nil {
		for i, kind := range options.OrderFirst {
			ranks[kind] = i - len(options.OrderFirst)
		}
		for i, kind := range options.OrderLast {
			ranks[kind] = i + 1
		}
	}
	text := func(kind resid.Gvk) string {
		return cmp.Or(kind.Group, "~G") + "_" + cmp.Or(kind.Version, "~V") + "_" + kind.Kind
	}
	return func(a, b resid.Gvk) int {
		switch {
		case a.Kind == types.NamespaceKind && b.Kind == a.Kind && (a.Group == "" || b.Group == ""):
			return cmp.Compare(text(b), text(a)) // Kubernetes' own Namespace comes before another group's
		case options != nil:
			return cmp.Or(cmp.Compare(ranks[a.Kind], ranks[b.Kind]), cmp.Compare(text(a), text(b)))
		case a.IsLessThan(b):
			return -1
		}
		return 1
	}
}

func (l layer) labelAsManaged() error {
	if !slices.Contains(l.k.Spec.BuildMetadata, types.ManagedByLabelOption) {
		return nil
	}
	step := l.step(Transformer, "buildMetadata")
	return l.run(step, func() error {
		config := map[string]any{"labels": map[string]string{konfig.ManagedbyLabelKey: "kustomize-" + KustomizeVersion}}
		return l.applyTransformer(step, "LabelTransformer", asConfig(config), fields.OwnLabels)
	})
}

// removeNotes removes the annotations that kustomize keeps on objects during a build.
func (l layer) removeNotes(step *Step) error {
	type cleanKey struct{ keepOrigin, keepTransformers bool }
	asked := l.k.Spec.BuildMetadata
	key := cleanKey{
		keepOrigin:       slices.Contains(asked, types.OriginAnnotations),
		keepTransformers: slices.Contains(asked, types.TransformerAnnotations),
	}
	cleaning := operation{key: key, writes: metadataOnly, apply: func(object *resource.Resource) (err error) {
		object.RemoveBuildAnnotations()
		if !key.keepOrigin {
			err = object.SetOrigin(nil)
		}
		if err == nil && !key.keepTransformers {
			err = object.ClearTransformations()
		}
		return err
	}}
	mayChange := func(object *Object) bool {
		return manifest.Get(object.Node(), "metadata", "annotations") != nil || object.id.Name == ""
	}
	return l.edit(l.where(mayChange), cleaning, Change{Step: step})
}
