package patch

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Identity is what kustomize tells objects apart by, and finds a merge patch's object by.
type Identity struct {
	manifest.ID
	APIVersion string
}

// IdentityOf counts the API version, and takes no namespace for "default".
func IdentityOf(object manifest.Object) Identity {
	id := object.ID
	id.Namespace = loop.ResID(object).EffectiveNamespace()
	return Identity{id, object.APIVersion}
}

// Distinct fails for each object that has the identity of an earlier one.
func Distinct(objects []Object) error {
	var problems []*finding.Finding
	seen := map[Identity]Object{}
	for _, object := range objects {
		id := IdentityOf(object.Object)
		if first, repeated := seen[id]; repeated {
			problem := finding.At(object.Pos(), "%s appears twice, which kustomize cannot build", object.ID).
				Noting(first.Pos(), "the first is here").Then("remove or rename one of the two")
			problems = append(problems, problem)
			continue
		}
		seen[id] = object
	}
	return finding.Join(problems)
}

// Pair is two versions of one object.
type Pair struct{ From, To Object }

// Pairing says which objects of two sets are versions of each other.
type Pairing struct {
	Kept    []Pair
	Added   []Object
	Removed []Object
}

// Match pairs objects of one identity, and then those that differ only in their API
// version or their namespace.
func Match(from, to []Object) Pairing {
	pairing := Pairing{Added: to, Removed: from}
	pairing.pairBy(IdentityOf)
	pairing.pairBy(func(o manifest.Object) Identity { return Identity{ID: IdentityOf(o).ID} })
	pairing.pairBy(func(o manifest.Object) Identity {
		return Identity{ID: manifest.ID{Group: o.ID.Group, Kind: o.ID.Kind, Name: o.ID.Name}}
	})
	return pairing
}

// pairBy pairs the objects left over whose key is unique on both sides.
func (p *Pairing) pairBy(keyOf func(manifest.Object) Identity) {
	group := func(objects []Object) map[Identity][]Object {
		groups := map[Identity][]Object{}
		for _, object := range objects {
			key := keyOf(object.Object)
			groups[key] = append(groups[key], object)
		}
		return groups
	}
	old, now := group(p.Removed), group(p.Added)
	isPaired := func(o Object) bool { return len(old[keyOf(o.Object)]) == 1 && len(now[keyOf(o.Object)]) == 1 }
	for _, object := range slice.Filter(p.Added, isPaired) {
		p.Kept = append(p.Kept, Pair{old[keyOf(object.Object)][0], object})
	}
	p.Added, p.Removed = slice.Without(p.Added, isPaired), slice.Without(p.Removed, isPaired)
}
