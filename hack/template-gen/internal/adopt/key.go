package adopt

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// This file writes keys as text. A YAML encoder cannot add to a config and leave its other lines as they are.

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

// literally makes patterns that match just these names.
func literally(names []string) []string {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
	patterns := make([]string, len(names))
	for i, name := range names {
		patterns[i] = escape.Replace(name)
	}
	return patterns
}

func flowList(items []string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = inFlow(item)
	}
	return "[" + strings.Join(spelled, ", ") + "]"
}

func inFlow(text string) string {
	if strings.ContainsAny(text, ",?:[]{}") {
		return strconv.Quote(text)
	}
	return inBlock(text)
}

// inBlock quotes text unless YAML reads it bare as the same string.
func inBlock(text string) string {
	bare, err := yaml.Marshal(text)
	if err != nil || string(bare) != text+"\n" || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
