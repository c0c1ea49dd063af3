package manifest

import "go.yaml.in/yaml/v3"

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
	a := alignment{before: before, after: after, origin: make([]int, len(after)), taken: make([]bool, len(before))}
	for i := range a.origin {
		a.origin[i] = -1
	}
	// Pairing equal ends first keeps one of several equal items from seeming to move.
	shorter, head := min(len(before), len(after)), 0
	for ; head < shorter && Equal(before[head], after[head]); head++ {
		a.pair(head, head)
	}
	for tail := 1; head+tail <= shorter && Equal(before[len(before)-tail], after[len(after)-tail]); tail++ {
		a.pair(len(before)-tail, len(after)-tail)
	}
	pairBy(&a, func(item *yaml.Node) (Fingerprint, bool) { return FingerprintOf(item), true })
	pairBy(&a, func(item *yaml.Node) ([2]string, bool) {
		key, name := ItemName(item)
		return [2]string{key, name}, key != ""
	})
	a.pairInPlace()
	return a.origin
}

type alignment struct {
	before, after []*yaml.Node
	origin        []int
	taken         []bool
}

func (a *alignment) pair(old, now int) { a.origin[now], a.taken[old] = old, true }

func pairBy[K comparable](a *alignment, keyOf func(*yaml.Node) (K, bool)) {
	free := map[K][]int{}
	for i, item := range a.before {
		if a.taken[i] {
			continue
		}
		if key, ok := keyOf(item); ok {
			free[key] = append(free[key], i)
		}
	}
	for i, item := range a.after {
		if a.origin[i] >= 0 || len(free) == 0 {
			continue
		}
		if key, ok := keyOf(item); ok && len(free[key]) > 0 {
			a.pair(free[key][0], i)
			free[key] = free[key][1:]
		}
	}
}

func (a *alignment) pairInPlace() {
	next := 0
	for i, item := range a.after {
		if a.origin[i] < 0 && next < len(a.before) && !a.taken[next] && a.before[next].Kind == item.Kind {
			oldKey, _ := ItemName(a.before[next])
			if newKey, _ := ItemName(item); oldKey == "" || newKey == "" {
				a.pair(next, i)
			}
		}
		if a.origin[i] >= 0 {
			next = a.origin[i] + 1
		}
	}
}
