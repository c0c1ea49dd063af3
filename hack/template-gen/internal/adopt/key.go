package adopt

import (
	"maps"
	"slices"
	"strings"
)

// key is one key of an entry. Its value is written in flow style.
type key struct {
	name, value string
	block       []string // the lines of a long value in block style
}

func (k key) String() string { return k.name + ": " + k.value }

func scalarKey(name, value string) key {
	return key{name: name, value: inFlow(value), block: []string{name + ": " + inBlock(value)}}
}

func listKey(name string, items []string) key {
	k := key{name: name, value: flowList(items)}
	if len(k.value) > longestLine && name != "run" {
		k.block = []string{name + ":"}
		for _, item := range items {
			k.block = append(k.block, "  - "+inBlock(item))
		}
	}
	return k
}

func mapKey(name string, values map[string]string) key {
	var items []string
	block := []string{name + ":"}
	for _, old := range slices.Sorted(maps.Keys(values)) {
		items, block = append(items, inFlow(old)+": "+inFlow(values[old])), append(block, "  "+inBlock(old)+": "+inBlock(values[old]))
	}
	return key{name, "{" + strings.Join(items, ", ") + "}", block}
}

func (k key) lines() []string {
	if k.block == nil {
		return []string{k.String()}
	}
	return k.block
}
