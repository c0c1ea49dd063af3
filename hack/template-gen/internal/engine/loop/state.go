package loop

import (
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/resid"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/fields"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// state is what a kustomization has collected so far.
type state struct {
	objects []*Object
	tables  *fields.Tables
	vars    []variable
	Log

	count map[identity]int // a patch may give two objects one identity for a while
}

// identity is equal for the objects that kustomize cannot tell apart.
type identity struct{ group, version, kind, namespace, name string }

func identityOf(id resid.ResId) identity {
	return identity{id.Group, id.Version, id.Kind, id.EffectiveNamespace(), id.Name}
}

func newState() *state { return &state{tables: fields.None, count: map[identity]int{}} }

func (s *state) clone() *state {
	log := Log{slices.Clip(s.Selections), slices.Clip(s.Applications)}
	return &state{slices.Clone(s.objects), s.tables, slices.Clip(s.vars), log, maps.Clone(s.count)}
}

// DuplicateError is the error for two objects with one identity.
type DuplicateError struct{ First, Second *Object }

func (e *DuplicateError) Error() string { return fmt.Sprintf("%s is in the build twice", e.Second.id) }

func (s *state) add(objects ...*Object) error {
	for _, object := range objects {
		id := identityOf(object.id)
		if s.count[id] > 0 {
			first := slice.Find(s.objects, func(other *Object) bool { return other.id.Equals(object.id) })
			return &DuplicateError{first, object}
		}
		s.objects = append(s.objects, object)
		s.count[id] = 1
	}
	return nil
}

func (s *state) checkDistinct() error {
	if len(s.count) == len(s.objects) {
		return nil
	}
	return newState().add(s.objects...)
}

// put gives the object at an index its next content, or deletes it if that is nil.
func (s *state) put(index int, next *content, change Change) {
	old := s.objects[index]
	if next == old.content {
		return
	}
	if next == nil || next.id != old.id {
		id := identityOf(old.id)
		s.count[id]--
		if s.count[id] == 0 {
			delete(s.count, id)
		}
		if next == nil {
			s.objects = slices.Delete(s.objects, index, index+1)
			return
		}
		s.count[identityOf(next.id)]++
	}
	s.objects[index] = &Object{next, change, old}
}

// reidentify is for a new OpenAPI schema, which decides whether a kind has a namespace.
func (s *state) reidentify() {
	clear(s.count)
	for i, object := range s.objects {
		renewed, data := *object, *object.content
		data.id = data.resource.CurId()
		renewed.content = &data
		s.objects[i] = &renewed
		s.count[identityOf(data.id)]++
	}
}

// edit applies an operation to the objects at some indexes, which are in order.
func (l layer) edit(indexes []int, op operation, change Change) error {
	size := len(l.objects)
	for _, index := range indexes {
		index -= size - len(l.objects) // those that were deleted so far
		if op.isPatch && change.Step.Kind != Generator {
			l.Applications = append(l.Applications, Application{change.Step, change.Written, l.objects[index], l.host})
		}
		next, err := l.after(l.objects[index].content, op)
		if err != nil {
			return &Failure{Object: l.objects[index], Err: err}
		}
		l.put(index, next, change)
	}
	return nil
}

// alone returns a ResMap for a plugin to work on one object.
func alone(object *resource.Resource) resmap.ResMap { return factory.FromResource(object) }

// together returns a ResMap without checking the identities, which takes quadratic time.
func together(objects []*resource.Resource) resmap.ResMap {
	nodes := slice.Map(objects, func(object *resource.Resource) *kyaml.RNode { return &object.RNode })
	all := resmap.New()
	replace := kio.FilterFunc(func([]*kyaml.RNode) ([]*kyaml.RNode, error) { return nodes, nil })
	_ = all.ApplyFilter(replace) // this filter cannot fail
	return all
}
