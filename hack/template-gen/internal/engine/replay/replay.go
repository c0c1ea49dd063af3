// Package replay is what package loop replaces. It goes once nothing imports it.
package replay

import (
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/api/builtins"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
)

// Watcher is called in place of each step, with the objects that the step works
// on. It calls apply, and what it returns is the step's outcome.
type Watcher func(step *Step, objects resmap.ResMap, apply func() error) error

// Watch replays a graph from scratch, and returns its objects in source order.
func Watch(graph *source.Graph, watcher Watcher) (resmap.ResMap, error) {
	r := run{graph: graph, watcher: watcher}
	if err := r.useSchema(); err != nil {
		return nil, err
	}
	return r.finish()
}

type run struct {
	graph   *source.Graph
	watcher Watcher
}

// useSchema sets the schema that lists merge by, if the graph names one. As in
// kustomize the outermost wins. The caller has the global schema to itself then.
func (r *run) useSchema() error {
	for _, k := range slices.Backward(r.graph.Kustomizations) {
		if len(k.Spec.OpenAPI) == 0 {
			continue
		}
		var schema []byte
		if file, err := r.graph.Read(k, k.Spec.OpenAPI["path"]); err == nil {
			schema = file.Data
		}
		return openapi.SetSchema(k.Spec.OpenAPI, schema, true)
	}
	return nil
}

func (r *run) finish() (resmap.ResMap, error) {
	objects, err := r.base(r.graph.Root)
	if err != nil {
		return nil, err
	}
	hasher := builtins.NewHashTransformerPlugin()
	if err := errors.Join(hasher.Config(r.helpers(r.graph.Root), nil), hasher.Transform(objects)); err != nil {
		return nil, err
	}
	return objects, nil
}

// base returns the objects of a kustomization that is no component, for the caller to change.
func (r *run) base(k *source.Kustomization) (resmap.ResMap, error) {
	objects := resmap.New()
	return objects, r.apply(k, objects)
}

// apply runs the steps of a kustomization or component, in kustomize's order.
func (r *run) apply(k *source.Kustomization, objects resmap.ResMap) error {
	for _, stage := range []func(*source.Kustomization) []*Step{r.resourceSteps, r.generatorSteps, r.componentSteps, r.transformerSteps} {
		for _, step := range stage(k) {
			step.Kustomization = k
			apply := func() error { return step.apply(objects) }
			if r.watcher != nil {
				if err := r.watcher(step, objects, apply); err != nil {
					return err
				}
			} else if err := apply(); err != nil {
				return err
			}
		}
	}
	return nil
}
