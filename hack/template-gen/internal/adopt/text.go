package adopt

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

// configText writes the config as a person would: globs as blocks, and plain entries on a line each.
func configText(entries []*entry, suggestions []suggestion) []byte {
	lines := []string{fmt.Sprintf("version: %d", config.Version)}
	var shared []string
	if len(entries) > 1 {
		shared = slices.DeleteFunc(entries[0].options(), func(option string) bool {
			return slices.ContainsFunc(entries, func(e *entry) bool { return !slices.Contains(e.options(), option) })
		})
	}
	if len(shared) > 0 {
		lines = append(lines, "defaults:", "  "+strings.Join(shared, "\n  "))
	}
	own := func(options []string) []string {
		return slices.DeleteFunc(options, func(option string) bool { return slices.Contains(shared, option) })
	}
	lines = append(lines, "targets:")
	for _, e := range entries {
		if keys := append(e.keys(), own(e.options())...); e.from == "" {
			lines = append(lines, "  - {"+strings.Join(keys, ", ")+"}")
		} else {
			lines = append(lines, "  - "+strings.Join(keys, "\n    "))
		}
	}
	if len(suggestions) > 0 {
		lines = append(lines, "  # Not adopted. Uncomment what should be generated:")
	}
	for _, s := range suggestions {
		keys := append([]string{"from: " + inFlow(s.from), "to: " + inFlow(s.to)}, own(allowances(s.needs))...)
		line := "  # - {" + strings.Join(keys, ", ") + "}"
		if s.remark != "" {
			line += " # " + strings.Trim(strconv.Quote(s.remark), `"`)
		}
		lines = append(lines, line)
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

func (e *entry) keys() []string {
	keys := []string{"group: " + inFlow(groupOf(e.to))}
	if dirs := e.pairs[0].dirs(); len(dirs) > 1 {
		return append(keys, "concat: "+flowList(dirs), "to: "+inFlow(e.to))
	} else if e.from == "" {
		return append(keys, "from: "+inFlow(dirs[0]), "to: "+inFlow(e.to))
	}
	keys = append(keys, "from: "+inBlock(e.from))
	if len(e.exclude) > 0 {
		keys = append(keys, "exclude: "+flowList(literally(e.exclude)))
	}
	if e.defaultFlavor != usualDefault {
		keys = append(keys, "defaultFlavor: "+inBlock(e.defaultFlavor))
	}
	keys = append(keys, "to: "+inBlock(e.to))
	if len(e.keep) > 0 {
		keys = append(keys, "keep: "+flowList(literally(e.keep)))
	}
	return keys
}

// options are the keys that entries may share through defaults.
func (e *entry) options() []string {
	var needs source.Options
	for _, p := range e.pairs {
		needs.Unrestricted = needs.Unrestricted || slices.ContainsFunc(p.sources, func(o *overlay) bool { return o.needs.Unrestricted })
	}
	options := allowances(needs)
	if e.order == asWritten {
		options = append(options, "order: source")
	}
	if e.ignored {
		options = append(options, "committed: false")
	}
	return options
}

func allowances(needs source.Options) (keys []string) {
	if needs.Unrestricted {
		keys = append(keys, "loadRestrictor: none")
	}
	if needs.Remote {
		keys = append(keys, "remote: true")
	}
	if needs.Helm {
		keys = append(keys, "helm: true")
	}
	return keys
}

// groupOf names a group for the directory of its outputs.
func groupOf(to string) string {
	dirs := slices.DeleteFunc(strings.Split(path.Dir(to), "/"), func(dir string) bool { return dir == "." || strings.Contains(dir, "{") })
	switch {
	case slices.Contains(dirs, "e2e"):
		return "e2e"
	case len(dirs) == 0:
		return "templates"
	}
	return dirs[len(dirs)-1]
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
