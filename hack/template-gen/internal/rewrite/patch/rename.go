package patch

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Successor returns what an object of the old set has probably become in the new
// set. That is its partner if Match found one. Otherwise it is the added object
// of the same kind or name that has most of its content.
func (p Pairing) Successor(old manifest.Object) (successor Object, found bool) {
	for _, pair := range p.Kept {
		if IdentityOf(pair.From.Object) == IdentityOf(old) {
			return pair.To, true
		}
	}
	isOld := slice.Set(scalarsOf(old.Node))
	var best []int
	for _, object := range p.Added {
		sameKind, sameName := object.ID.Kind == old.ID.Kind, object.ID.Name == old.ID.Name
		if !sameKind && !sameName {
			continue
		}
		shared := slice.Count(scalarsOf(object.Node), func(value [2]string) bool { return isOld[value] })
		score := []int{count(sameKind), count(sameName), shared, -finding.Distance(old.ID.Name, object.ID.Name)}
		if !found || slices.Compare(score, best) > 0 {
			successor, best, found = object, score, true
		}
	}
	return successor, found
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// scalarsOf returns each scalar of an object with its path.
func scalarsOf(object *yaml.Node) (found [][2]string) {
	manifest.Walk(object, func(at manifest.Path, node *yaml.Node) {
		if node.Kind == yaml.ScalarNode {
			found = append(found, [2]string{at.String(), node.Value})
		}
	})
	return found
}
