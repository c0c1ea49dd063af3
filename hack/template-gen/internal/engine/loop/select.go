package loop

import (
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// where returns the indexes of the objects that match.
func (s *state) where(matches func(*Object) bool) (indexes []int) {
	for i, object := range s.objects {
		if matches(object) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (s *state) all() []int { return s.where(func(*Object) bool { return true }) }

// named finds the objects that have an identity, or had it earlier in the build.
func (s *state) named(wanted resid.ResId) []int {
	return s.everHaving(func(id resid.ResId) bool { return id.Name == wanted.Name && id.Equals(wanted) })
}

// everHaving finds the objects whose identity matches, now or earlier in the build.
func (s *state) everHaving(matches func(resid.ResId) bool) []int {
	return s.where(func(object *Object) bool { return object.everHad(matches) })
}

// withNamesakes adds each object that a patch has given the identity of a selected one.
func (s *state) withNamesakes(selected []int) []int {
	if len(s.count) == len(s.objects) {
		return selected
	}
	return s.where(func(object *Object) bool {
		return slices.ContainsFunc(selected, func(i int) bool { return s.objects[i].id == object.id })
	})
}

// Select returns the indexes of the objects that a patch's target matches. It
// tries an object's first name and namespace as well as those that it has now.
func Select(objects []*Object, target types.Selector) (indexes []int, err error) {
	pattern, err := types.NewSelectorRegex(&target)
	if err != nil {
		return nil, err
	}
	// Most names are plain text, which is quicker to compare than to match.
	name, isText := "", false
	if parsed, err := regexp.Compile(target.Name); err == nil && target.Name != "" {
		name, isText = parsed.LiteralPrefix()
	}
	for i, object := range objects {
		if isText && object.id.Name != name && (len(object.oldIDs) == 0 || object.oldIDs[0].Name != name) {
			continue
		}
		now, first := object.id, object.firstID()
		matches := pattern.MatchGvk(now.Gvk) && (pattern.MatchName(now.Name) || pattern.MatchName(first.Name)) &&
			(pattern.MatchNamespace(now.EffectiveNamespace()) || pattern.MatchNamespace(first.EffectiveNamespace()))
		if !matches {
			continue
		}
		matches, err = object.matchesMetadata(&target)
		if err != nil {
			return nil, err
		}
		if matches {
			indexes = append(indexes, i)
		}
	}
	return indexes, nil
}

func (c *content) matchesMetadata(selector *types.Selector) (matches bool, err error) {
	matches = true
	if selector.LabelSelector != "" {
		matches, err = c.resource.MatchesLabelSelector(selector.LabelSelector)
	}
	if matches && selector.AnnotationSelector != "" {
		matches, err = c.resource.MatchesAnnotationSelector(selector.AnnotationSelector)
	}
	return matches, err
}

func (s *state) noteSelection(step *Step, pos finding.Pos, selector types.Selector, selected int) {
	selection := Selection{Step: step, Pos: pos, Selector: selector, Selected: selected}
	if selected == 0 || step.Kind == Replacement {
		selection.Among = slices.Clone(s.objects)
	}
	s.Selections = append(s.Selections, selection)
}
