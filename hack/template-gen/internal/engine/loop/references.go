package loop

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/filters/nameref"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/fields"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// referringField is a field that holds the name of an object of some kind.
type referringField struct {
	spec types.FieldSpec
	path []string
	to   resid.Gvk
}

// referringFields returns the fields of one kind that refer to other objects.
func (l layer) referringFields(kind resid.Gvk) []referringField {
	type referringKey struct {
		tables *fields.Tables
		kind   resid.Gvk
	}
	found, _ := cached(l.cache, referringKey{l.tables, kind}, func() (found []referringField, _ error) {
		for _, reference := range l.tables.References {
			for _, spec := range reference.From {
				if kind.IsSelected(&spec.Gvk) {
					found = append(found, referringField{spec, utils.PathSplitter(spec.Path, "/"), reference.Gvk})
				}
			}
		}
		return found, nil
	})
	return found
}

// renames lets kustomize's filter look at the few objects that a reference can mean, instead of at all.
type renames struct {
	objects   []*Object
	byOldName map[string][]int
	// The filter also asks whether any object started in a reference's namespace.
	// One object for each move between two namespaces answers that.
	byFirstNamespace map[string][]int
}

func indexRenames(objects []*Object) renames {
	r := renames{slices.Clone(objects), map[string][]int{}, map[string][]int{}}
	moves := map[[3]string]bool{}
	for i, object := range objects {
		for _, id := range object.oldIDs {
			if known := r.byOldName[id.Name]; len(known) == 0 || known[len(known)-1] != i {
				r.byOldName[id.Name] = append(known, i)
			}
		}
		first := object.firstID().EffectiveNamespace()
		if move := [3]string{first, object.id.EffectiveNamespace(), object.id.Namespace}; !moves[move] {
			moves[move] = true
			r.byFirstNamespace[first] = append(r.byFirstNamespace[first], i)
		}
	}
	return r
}

// search collects the objects that the names at a path can mean.
type search struct {
	renames
	named, others []int
	isOdd         bool // the field has a shape that the filter may refuse or change
}

func (s *search) along(node *yaml.Node, path []string) {
	switch {
	case node == nil || node.Tag == "!!null":
	case len(path) == 0 && node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			s.reference(item)
		}
	case len(path) == 0:
		s.reference(node)
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			s.along(item, path)
		}
	case node.Kind == yaml.MappingNode && isFieldName(path[0]):
		name, isList := strings.CutSuffix(path[0], "[]")
		s.isOdd = s.isOdd || isList
		s.along(manifest.Get(node, name), path[1:])
	case node.Kind == yaml.MappingNode: // only the filter knows where such a path leads
		s.isOdd, s.named = true, (&state{objects: s.objects}).all()
	default:
		s.isOdd = true
	}
}

func (s *search) reference(node *yaml.Node) {
	if name := manifest.Get(node, "name"); name != nil {
		if namespace := manifest.Get(node, "namespace"); namespace != nil {
			s.others = append(s.others, s.byFirstNamespace[namespace.Value]...)
		}
		node = name
	} else if node.Kind != yaml.ScalarNode {
		s.isOdd = true
	}
	s.named = append(s.named, s.byOldName[node.Value]...)
}

// followRenames rewrites each reference to an object that was renamed or moved.
func (l layer) followRenames(step *Step) error {
	index := indexRenames(l.objects)
	for i, object := range l.objects {
		change, next := Change{Step: step}, object.content
		for n, field := range l.referringFields(object.firstID().Gvk) {
			// The filter runs at least once, since it refuses some objects whatever they refer to.
			found := search{renames: index, isOdd: n == 0}
			found.along(next.Node(), field.path)
			if len(found.named) == 0 && !found.isOdd {
				continue
			}
			rewritten, err := l.after(next, found.rewriting(object, field))
			if err != nil {
				return &Failure{Object: object, Err: err}
			}
			isReferredKind := func(id resid.ResId) bool { return id.IsSelected(&field.to) }
			for _, named := range found.named {
				if candidate := index.objects[named]; rewritten != next && candidate.everHad(isReferredKind) {
					change.From = append(change.From, candidate)
				}
			}
			next = rewritten
		}
		l.put(i, next, change)
	}
	return nil
}

// rewriting is the operation for one field. object is the referrer before any of its
// fields was rewritten, and decides which other objects it can see.
func (s *search) rewriting(object *Object, field referringField) operation {
	return operation{writes: paths{}.with(field.path), apply: func(referrer *resource.Resource) error {
		var candidates []*resource.Resource
		for _, i := range slice.Unique(slices.Concat(s.named, s.others)) {
			// The filter notes the referrer in the candidate's annotations.
			candidates = append(candidates, withNode(s.objects[i].resource, metadataOnly.copy(s.objects[i].Node())))
		}
		visible, err := together(candidates).SubsetThatCouldBeReferencedByResource(object.resource)
		if err != nil {
			return err
		}
		return referrer.ApplyFilter(nameref.Filter{
			Referrer: referrer, NameFieldToUpdate: field.spec, ReferralTarget: field.to, ReferralCandidates: visible,
		})
	}}
}
