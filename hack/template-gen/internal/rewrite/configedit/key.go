package configedit

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const longestLine = 120

// Key is one key of the config with its value, spelled as a person would.
type Key struct {
	Name  string
	flow  string   // the value on one line
	block []string // the key and its value in block style, if that differs
}

// Text is a key whose value is a string.
func Text(name, value string) Key {
	key := Key{Name: name, flow: InFlow(value), block: []string{name + ": " + inBlock(value)}}
	if lines := asLiteral(value); lines != nil {
		key.block = append([]string{name + ": " + lines[0]}, Indented(lines[1:])...)
	}
	return key
}

// asLiteral spells a text of several lines as a | block, or returns nil if that would not read well.
func asLiteral(text string) []string {
	body, hasNewline := strings.CutSuffix(text, "\n")
	isOdd := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	if strings.Count(body, "\n") < 2 || strings.TrimSpace(body) != body || strings.ContainsFunc(body, isOdd) {
		return nil
	}
	header := "|-"
	if hasNewline {
		header = "|"
	}
	return append([]string{header}, strings.Split(body, "\n")...)
}

// Bool is a key whose value is true or false.
func Bool(name string, value bool) Key { return Key{Name: name, flow: strconv.FormatBool(value)} }

// List is a key whose value is a list of strings.
func List(name string, items []string) Key {
	block := []string{name + ":"}
	for _, item := range items {
		block = append(block, "  - "+inBlock(item))
	}
	key := Key{Name: name, flow: "[" + strings.Join(slice.Map(items, InFlow), ", ") + "]"}
	if len(key.flow) > longestLine && name != "run" { // a command reads best on one line
		key.block = block
	}
	return key
}

// Map is a key whose value maps strings to strings.
func Map(name string, values map[string]string) Key {
	var items []string
	block := []string{name + ":"}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		items = append(items, InFlow(key)+": "+InFlow(values[key]))
		block = append(block, "  "+inBlock(key)+": "+inBlock(values[key]))
	}
	if len(values) == 0 {
		block = nil
	}
	return Key{name, "{" + strings.Join(items, ", ") + "}", block}
}

// Permissions are the keys that allow a build what it needs.
func Permissions(needs source.Options) (keys []Key) {
	if needs.Unrestricted {
		keys = append(keys, Text("loadRestrictor", "none"))
	}
	if needs.Remote {
		keys = append(keys, Bool("remote", true))
	}
	if needs.Helm {
		keys = append(keys, Bool("helm", true))
	}
	return keys
}

// String is the key on one line.
func (k Key) String() string { return k.Name + ": " + k.flow }

// Lines is the key as a part of a block.
func (k Key) Lines() []string {
	if k.block == nil {
		return []string{k.String()}
	}
	return k.block
}

// Entry is one item of a list, such as targets.
type Entry []Key

// Has reports whether the entry has a key of this name.
func (e Entry) Has(name string) bool {
	return slices.ContainsFunc(e, func(key Key) bool { return key.Name == name })
}

// String is the entry on one line, in braces.
func (e Entry) String() string {
	return "{" + strings.Join(slice.Map(e, Key.String), ", ") + "}"
}

// Lines is the entry with its dash: on one line if it is short and has no glob, and else as a block.
func (e Entry) Lines() []string {
	hasGlob := slices.ContainsFunc(e, func(key Key) bool {
		return key.Name == "from" && tree.IsGlob(key.flow) || key.Name == "concat" && strings.Contains(key.flow, "*")
	})
	if line := "- " + e.String(); !hasGlob && len(e) > 1 && len(line) <= longestLine {
		return []string{line}
	}
	return Item(slice.FlatMap(e, Key.Lines))
}

// Item makes the lines of a block one item of a list.
func Item(lines []string) []string {
	lines = Indented(lines)
	lines[0] = "-" + lines[0][1:]
	return lines
}

// Indented moves lines one level to the right.
func Indented(lines []string) []string {
	shifted := make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			shifted[i] = "  " + line
		}
	}
	return shifted
}

// Literal is the glob that matches just this name.
func Literal(name string) string {
	return globSign().ReplaceAllString(name, `\$0`)
}

var globSign = memo.Regexp(`[\\*?\[\]{}]`)

// InFlow spells a string so that it can stand anywhere, between brackets too.
func InFlow(text string) string {
	if strings.ContainsAny(text, ",?:[]{}") {
		return strconv.Quote(text)
	}
	return inBlock(text)
}

// inBlock quotes text unless YAML reads it bare as the same string.
func inBlock(text string) string {
	bare, err := yaml.Marshal(text)
	isOdd := func(r rune) bool { return !unicode.IsPrint(r) }
	if err != nil || string(bare) != text+"\n" || strings.ContainsFunc(text, isOdd) {
		return strconv.Quote(text)
	}
	return text
}
