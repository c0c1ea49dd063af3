package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// itemKeys are the fields that name a list item in Kubernetes and cloud-init.
var itemKeys = []string{"name", "path", "mountPath", "device", "key", "id"}

// ItemName returns the field that names a list item and its value, or "" and "".
func ItemName(item *yaml.Node) (key, name string) {
	for _, key := range itemKeys {
		if name := Text(item, key); name != "" {
			return key, name
		}
	}
	return "", ""
}

// Align says which old item each new item continues: its index in before, or -1
// for an item that is new. Equal items pair first, then those with one name, then
// unnamed ones that stand between the same neighbours. No old item is used twice.
func Align(before, after []*yaml.Node) []int {
	p := NewPairing(len(before), len(after))
	// Pairing equal ends first keeps one of several equal items from seeming to move.
	shorter, head := min(len(before), len(after)), 0
	for ; head < shorter && Equal(before[head], after[head]); head++ {
		p.Join(head, head)
	}
	for tail := 1; head+tail <= shorter && Equal(before[len(before)-tail], after[len(after)-tail]); tail++ {
		p.Join(len(before)-tail, len(after)-tail)
	}
	PairBy(p, before, after, func(item *yaml.Node) (Fingerprint, bool) { return FingerprintOf(item), true })
	PairBy(p, before, after, func(item *yaml.Node) ([2]string, bool) {
		key, name := ItemName(item)
		return [2]string{key, name}, key != ""
	})
	pairInPlace(p, before, after)
	return p.Origin
}

func pairInPlace(p Pairing, before, after []*yaml.Node) {
	next := 0
	for i, item := range after {
		if p.Origin[i] < 0 && next < len(before) && !p.Taken[next] && before[next].Kind == item.Kind {
			oldKey, _ := ItemName(before[next])
			newKey, _ := ItemName(item)
			if oldKey == "" || newKey == "" {
				p.Join(next, i)
			}
		}
		if p.Origin[i] >= 0 {
			next = p.Origin[i] + 1
		}
	}
}

// Pairing says which item of an old list each item of a new list continues. No old item is used twice.
type Pairing struct {
	Origin []int  // for each new item, the index of its old one, or -1
	Taken  []bool // for each old item, whether a new one continues it
}

// NewPairing starts with no pairs between lists of these lengths.
func NewPairing(old, now int) Pairing {
	return Pairing{slices.Repeat([]int{-1}, now), make([]bool, old)}
}

// Join pairs an old item with a new one.
func (p Pairing) Join(old, now int) { p.Origin[now], p.Taken[old] = old, true }

// PairBy joins, in their order, the unpaired items that have the same key. keyOf is false for an item without a key.
func PairBy[Item any, Key comparable](p Pairing, old, now []Item, keyOf func(Item) (Key, bool)) {
	free := map[Key][]int{}
	for i, item := range old {
		if p.Taken[i] {
			continue
		}
		if key, ok := keyOf(item); ok {
			free[key] = append(free[key], i)
		}
	}
	for i, item := range now {
		if p.Origin[i] >= 0 || len(free) == 0 {
			continue
		}
		if key, ok := keyOf(item); ok && len(free[key]) > 0 {
			p.Join(free[key][0], i)
			free[key] = free[key][1:]
		}
	}
}
