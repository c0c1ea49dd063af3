package convert

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/rules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// input is the object that the converted patch will meet. Operations address the items
// of a list by index, so its lists must have the order that the earlier patches left.
func (s *sources) input(u *use) *yaml.Node {
	input := s.converted(u.before, ignore)
	if u.previous != nil {
		s.orderLike(input, s.resultOf(u.previous))
	}
	return edit.Detached(input)
}

func (s *sources) resultOf(u *use) *yaml.Node {
	if u.patch != nil {
		if s.convertPatch(u.patch); !u.patch.done {
			return s.orders.assumeResult(u, s.input(u))
		}
	}
	if u.result == nil {
		u.result = s.input(u)
	}
	return u.result
}

// orders breaks a circle: a patch is converted after the patches that run before it, but
// two overlays may run two patches in opposite orders, or one patch twice. What the
// earlier one leaves is then assumed. If that was wrong, the conversion starts again
// with what it has learned.
type orders struct {
	attempts int
	learned  map[int]assumption // by the serial of a use
	assumed  map[*use]assumption
}

type assumption struct {
	result  *yaml.Node
	pending []manifest.Path
}

func (o *orders) assumeResult(u *use, guess *yaml.Node) *yaml.Node {
	if o.assumed == nil {
		o.assumed = map[*use]assumption{}
	}
	known, found := o.learned[u.serial]
	if !found || known.result == nil {
		known.result = guess
	}
	o.assumed[u] = known
	return known.result
}

func (o *orders) assumePending(u *use) []manifest.Path { return o.assumed[u].pending }

// isUnsettled reports whether the attempts keep changing each other's order. That stops
// once no patch is allowed to reorder a list.
func (o *orders) isUnsettled() bool { return o.attempts >= 4 }

// correct reports whether another attempt is needed.
func (o *orders) correct() (again bool) {
	const mostAttempts = 10 // after that, the proof says what is wrong
	if o.learned == nil {
		o.learned = map[int]assumption{}
	}
	for u, assumed := range o.assumed {
		actual := assumption{edit.Detached(u.result), assumed.pending}
		for _, path := range u.pendingAfter() {
			if !slices.ContainsFunc(actual.pending, func(known manifest.Path) bool { return slices.Equal(known, path) }) {
				actual.pending, again = append(actual.pending, path), true
			}
		}
		again = again || actual.result != nil && !manifest.Equal(actual.result, assumed.result)
		o.learned[u.serial] = actual
	}
	o.assumed, o.attempts = nil, o.attempts+1
	return again && o.attempts < mostAttempts
}

// orderLike gives the lists that were maps the order that they have in another version of the object.
func (c *converter) orderLike(object, model *yaml.Node) {
	kind := c.rules.New(object)
	if kind == nil || model == nil {
		return
	}
	kind.Lists(object, func(at manifest.Path, items *yaml.Node, fields rules.List) {
		known := manifest.Items(at.In(model))
		rank := func(item *yaml.Node) int {
			if i := ops.IndexOf(known, fields.Key, manifest.Text(item, fields.Key)); i >= 0 {
				return i
			}
			return len(known)
		}
		slices.SortStableFunc(items.Content, func(a, b *yaml.Node) int { return rank(a) - rank(b) })
	})
}
