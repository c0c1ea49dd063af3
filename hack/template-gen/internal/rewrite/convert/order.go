package convert

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// input is the object that the converted patch will meet. Operations address the items
// of a list by index, so its lists must have the order that the earlier patches left.
func (c *conversion) input(a *application) *yaml.Node {
	input := c.Converted(a.before)
	if a.previous != nil {
		c.orderLike(input, c.resultOf(a.previous))
	}
	return edit.Detached(input)
}

func (c *conversion) resultOf(a *application) *yaml.Node {
	if a.patch != nil {
		c.convertPatch(a.patch)
		if !a.patch.done {
			return c.orderGuesses.assumeResult(a, c.input(a))
		}
	}
	if a.result == nil {
		a.result = c.input(a)
	}
	return a.result
}

// orderGuesses breaks a circle: a patch is converted after the patches that run before it, but
// two overlays may run two patches in opposite orders, or one patch twice. What the
// earlier one leaves is then assumed. If that was wrong, the conversion starts again
// with what it has learned.
type orderGuesses struct {
	attempts int
	learned  map[int]guessedState // by the serial of an application
	assumed  map[*application]guessedState
}

type guessedState struct {
	result  *yaml.Node
	pending []manifest.Path
}

func (o *orderGuesses) assumeResult(a *application, guess *yaml.Node) *yaml.Node {
	known := o.learned[a.serial]
	known.result = cmp.Or(known.result, guess)
	o.assumed[a] = known
	return known.result
}

// isUnsettled reports whether the attempts keep changing each other's order. That stops
// once no patch is allowed to reorder a list.
func (o *orderGuesses) isUnsettled() bool { return o.attempts >= 4 }

// correct reports whether another attempt is needed.
func (o *orderGuesses) correct() (again bool) {
	const mostAttempts = 10 // after that, the proof says what is wrong
	for a, assumed := range o.assumed {
		actual := guessedState{edit.Detached(a.result), assumed.pending}
		for _, path := range a.pendingAfter() {
			isKnown := func(known manifest.Path) bool { return slices.Equal(known, path) }
			if !slices.ContainsFunc(actual.pending, isKnown) {
				actual.pending = append(actual.pending, path)
				again = true
			}
		}
		again = again || actual.result != nil && !manifest.Equal(actual.result, assumed.result)
		o.learned[a.serial] = actual
	}
	clear(o.assumed)
	o.attempts++
	return again && o.attempts < mostAttempts
}

// orderLike gives the lists that were maps the order that they have in another version of the object.
func (c *converter) orderLike(object, model *yaml.Node) {
	kind := c.Rules.New(object)
	if kind == nil || model == nil {
		return
	}
	kind.Lists(object, func(at manifest.Path, items *yaml.Node, fields fieldrules.List) {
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
