// Package loop builds a kustomization, one step at a time, and gives the
// objects that kustomize gives. The steps are kustomize's own plugins and
// filters. The loop around them is here, because kustomize's own cannot share
// work between overlays, name the step that failed, or say what a step changed.
//
// Three ideas make it fast:
//
//   - An Object never changes. A step makes a new version, which copies only the
//     fields that the step can write to, and points back at the version before.
//     That chain is also the history that package trace reads.
//   - A base is built once, and every overlay starts from the same objects.
//   - The result of applying one operation to one object is cached, so overlays
//     that use the same patch share its result too.
//
// Start with layer.build, layer.transform and layer.finish, which list the steps in
// kustomize's order. Most other files hold one step each. Object, state and operation
// are what the steps have in common. The files that end in _trim and _style only save
// time: they keep from kustomize's patch filters what a patch cannot change.
package loop

import (
	"errors"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// Result is a finished build. It is shared, and must not be changed.
type Result struct {
	Objects []*Object
	Log
	// Unfinished are the objects before the final steps, in the order in which they were read. None is dropped yet.
	Unfinished []*Object
}

// Cache shares work between builds. The zero Cache is ready, and safe for concurrent use.
type Cache struct {
	values memo.Map[any, any]
}

// cached computes a value once for each key. With a nil cache or key it computes it every time.
func cached[V any](cache *Cache, key any, compute func() (V, error)) (V, error) {
	if cache == nil || key == nil {
		return compute()
	}
	value, err := cache.values.Get(key, func() (any, error) { return compute() })
	if errors.Is(err, ErrNeedsSchema) {
		cache.values.Forget(key)
	}
	return value.(V), err
}

// Build builds a graph. The objects are sorted unless
// keepOrder is set. If a step fails, the error is a *Failure.
//
// kustomize has one OpenAPI schema for the whole process, which the caller sets up.
// hasWholeSchema is false if that is only fields.CommonSchema; see ErrNeedsSchema. If the
// graph names its own, the caller must reset the schema and let no other build run.
func (c *Cache) Build(graph *source.Graph, keepOrder, hasWholeSchema bool) (*Result, error) {
	root := layer{graph: graph, cache: c, k: graph.Root, hasWholeSchema: hasWholeSchema}
	if graph.HasSchema() {
		root.cache = nil // the schema changes how lists merge, and which kinds have a namespace
	}
	if len(graph.Root.Spec.BuildMetadata) > 0 {
		root.origin = &resource.Origin{}
	}
	type resultKey struct {
		base      any
		keepOrder bool
	}
	var key any
	if base := root.key(); base != nil {
		key = resultKey{base, keepOrder}
	}
	return cached(root.cache, key, func() (*Result, error) {
		result, err := root.buildAsRoot(keepOrder)
		if errors.Is(err, errNeedsLayout) {
			root.cache, root.keepsLayout = nil, true
			return root.buildAsRoot(keepOrder)
		}
		return result, err
	})
}

// errNeedsLayout ends a build whose result depends on the layout of an object: its order of keys,
// comments or line numbers. The loop's shortcuts do not keep the layout as kustomize does,
// so the build starts again without the shortcuts.
var errNeedsLayout = errors.New("the layout was not kept")

func (l layer) buildAsRoot(keepOrder bool) (*Result, error) {
	built, err := l.buildAlone()
	if err != nil {
		return nil, err
	}
	l.state = built.clone()
	if err := l.finish(keepOrder); err != nil {
		return nil, err
	}
	return &Result{l.objects, l.Log, built.objects}, nil
}

// layer is one kustomization while it is being built.
type layer struct {
	graph *source.Graph
	cache *Cache
	k     *source.Kustomization
	host  *source.Kustomization // k, or for a component the kustomization whose objects it changes
	*state

	hasWholeSchema bool
	keepsLayout    bool // see errNeedsLayout

	origin        *resource.Origin // the path from the root, if the root has buildMetadata
	helmNamespace string           // of the nearest overlay that has a namespace
}

// below returns the layer for a base or component that l names by path.
func (l layer) below(k *source.Kustomization, path string) layer {
	if l.k.Spec.Namespace != "" {
		l.helmNamespace = l.k.Spec.Namespace
	}
	if l.origin != nil {
		l.origin = l.origin.Append(path)
	}
	l.k = k
	return l
}

// key identifies all that the layer's objects depend on. It is nil if that is not known.
func (l layer) key() any {
	contents := l.graph.Contents(l.k)
	if contents.Unforeseen {
		return nil
	}
	key := struct {
		digest        tree.Digest
		hasOrigin     bool
		origin        resource.Origin
		helmNamespace string
	}{digest: contents.Digest}
	if l.origin != nil {
		key.hasOrigin, key.origin = true, *l.origin
	}
	if contents.HasChart {
		key.helmNamespace = l.helmNamespace
	}
	return key
}

// buildAlone builds a kustomization that starts without objects. The result is shared.
func (l layer) buildAlone() (*state, error) {
	return cached(l.cache, l.key(), func() (*state, error) {
		l.state, l.host = newState(), l.k
		return l.state, l.build()
	})
}

// build applies the kustomization to l.state, in kustomize's order.
func (l layer) build() error {
	return inOrder(
		l.useSchema,
		l.addResources,
		l.addTables,
		l.generate,
		l.addComponents,
		l.transform,
		l.validate,
		l.declareVars)
}

func inOrder(stages ...func() error) error {
	return each(stages, func(_ int, stage func() error) error { return stage() })
}

// useSchema sets the OpenAPI schema. The first kustomization that names one wins.
func (l layer) useSchema() error {
	if len(l.k.Spec.OpenAPI) == 0 {
		return nil
	}
	return l.run(l.step(Setting, "openapi"), func() (err error) {
		var schema []byte
		if path, named := l.k.Spec.OpenAPI["path"]; named {
			schema, err = l.loader().Load(path)
			if err != nil {
				return err
			}
		}
		if err := openapi.SetSchema(l.k.Spec.OpenAPI, schema, false); err != nil {
			return err
		}
		l.reidentify()
		return nil
	})
}

// each runs a function for each entry of a list, until one fails.
func each[Entry any](entries []Entry, run func(int, Entry) error) error {
	for i, entry := range entries {
		if err := run(i, entry); err != nil {
			return err
		}
	}
	return nil
}
