package adopt

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

// addition is what init writes into a config.
type addition struct {
	entries     []*entry
	suggestions []suggestion
	schemas     []string // the lines of the top-level keys
	release     []string
}

func (a *addition) sections() (keys []string) {
	if len(a.schemas) > 0 {
		keys = append(keys, "schemas")
	}
	if len(a.release) > 0 {
		keys = append(keys, "release")
	}
	return keys
}

const longestLine = 120

// newConfig writes a whole config. What all entries have in common goes into defaults.
func newConfig(added *addition) []byte {
	lines := []string{fmt.Sprintf("version: %d", config.Version)}
	building := slices.DeleteFunc(slices.Clone(added.entries), func(e *entry) bool { return len(e.pairs) == 0 })
	var shared []key
	if len(building) > 1 {
		first := max(0, slices.IndexFunc(building, (*entry).usesKustomize))
		shared = slices.DeleteFunc(building[first].options(), func(option key) bool {
			return option.name == "values" || slices.ContainsFunc(building, func(e *entry) bool { return !e.mayInherit(option) })
		})
	}
	for i, option := range shared {
		if i == 0 {
			lines = append(lines, "defaults:")
		}
		lines = append(lines, indented("  ", option.lines())...)
	}
	own := func(keys []key) []key { return slices.DeleteFunc(keys, func(k key) bool { return hasKey(shared, k) }) }
	lines = slices.Concat(lines, []string{"targets:"}, indented("  ", added.targetLines(own)), added.schemas, added.release)
	return []byte(strings.Join(lines, "\n") + "\n")
}

func (e *entry) usesKustomize() bool { return len(e.pairs[0].dirs) > 0 }

// mayInherit reports whether an entry has an option, or is not affected by it.
func (e *entry) mayInherit(option key) bool {
	return hasKey(e.options(), option) || !e.usesKustomize() && (option.name == "loadRestrictor" || option.name == "order")
}

func hasKey(keys []key, wanted key) bool {
	return slices.ContainsFunc(keys, func(k key) bool { return k.String() == wanted.String() })
}

func indented(indent string, lines []string) []string {
	shifted := make([]string, len(lines))
	for i, line := range lines {
		shifted[i] = indent + line
	}
	return shifted
}

// targetLines writes the items of targets as a person would: a short entry for one file on
// one line, and the others as blocks. adapt fits an entry's keys to the config's defaults.
func (a *addition) targetLines(adapt func([]key) []key) (lines []string) {
	for _, e := range a.entries {
		keys := e.keys()
		if len(e.pairs) > 0 {
			keys = adapt(append(keys, e.options()...))
		}
		if line := flowItem(keys); e.from == "" && len(line) <= longestLine {
			lines = append(lines, line)
			continue
		}
		first := len(lines)
		for _, k := range keys {
			lines = append(lines, indented("  ", k.lines())...)
		}
		lines[first] = "-" + lines[first][1:]
	}
	if len(a.suggestions) > 0 {
		lines = append(lines, "# init found no output for these overlays. To generate one, uncomment its line and check the path:")
	}
	for _, s := range a.suggestions {
		line := "# " + flowItem(adapt(append([]key{scalarKey("from", s.from), scalarKey("to", s.to)}, permissions(s.needs)...)))
		if s.remark != "" {
			line += " # " + s.remark
		}
		lines = append(lines, line)
	}
	return lines
}

func flowItem(keys []key) string {
	items := make([]string, len(keys))
	for i, k := range keys {
		items[i] = k.String()
	}
	return "- {" + strings.Join(items, ", ") + "}"
}

// keys are the keys that say which files an entry is about.
func (e *entry) keys() []key {
	keys := []key{scalarKey("group", groupOf(e.to))}
	if len(e.pairs) == 0 {
		return append(keys, listKey("keep", e.keep))
	}
	if e.profile != "" {
		keys = append(keys, scalarKey("profile", e.profile))
	}
	switch first := e.pairs[0]; {
	case e.from != "":
		keys = append(keys, scalarKey("from", e.from))
	case len(first.dirs) == 1:
		keys = append(keys, scalarKey("from", first.dirs[0]))
	case len(first.dirs) > 1:
		keys = append(keys, listKey("concat", first.dirs))
	case first.file != "":
		keys = append(keys, scalarKey("file", first.file))
	default:
		keys = append(keys, listKey("run", first.run))
	}
	if e.pairs[0].runFile != "" {
		var files []string
		for _, p := range e.pairs {
			files = append(files, p.runFile)
		}
		keys = append(keys, listKey("outputs", files))
	}
	if len(e.exclude) > 0 {
		keys = append(keys, listKey("exclude", e.exclude))
	}
	if e.defaultFlavor != unsetFlavor {
		keys = append(keys, scalarKey("defaultFlavor", e.defaultFlavor))
	}
	if keys = append(keys, scalarKey("to", e.to)); len(e.keep) > 0 {
		keys = append(keys, listKey("keep", literally(e.keep)))
	}
	return keys
}

// options are the keys that entries may share through defaults.
func (e *entry) options() []key {
	unrestricted := slices.ContainsFunc(e.pairs, func(p *pair) bool { return p.unrestricted })
	options := permissions(source.Options{Unrestricted: unrestricted, Remote: e.remote, Helm: e.helm})
	add := func(applies bool, option key) {
		if applies {
			options = append(options, option)
		}
	}
	add(e.order == asWritten, scalarKey("order", "source"))
	add(e.ignored, key{name: "committed", value: "false"})
	add(e.header != "", key{name: "header", value: strconv.Quote(e.header)})
	add(len(e.replace) > 0, mapKey("replace", e.replace))
	add(e.envsubst, scalarKey("processor", "envsubst"))
	add(len(e.values) > 0, mapKey("values", e.values))
	return options
}

func permissions(needs source.Options) (keys []key) {
	if needs.Unrestricted {
		keys = append(keys, scalarKey("loadRestrictor", "none"))
	}
	if needs.Remote {
		keys = append(keys, key{name: "remote", value: "true"})
	}
	if needs.Helm {
		keys = append(keys, key{name: "helm", value: "true"})
	}
	return keys
}

// groupOf names a group after the directory of its outputs.
func groupOf(to string) string {
	dirs := slices.DeleteFunc(strings.Split(path.Dir(to), "/"), func(dir string) bool {
		return dir == "." || strings.Contains(dir, "{") || versionName.MatchString(dir)
	})
	switch {
	case slices.Contains(dirs, "e2e"):
		return "e2e"
	case len(dirs) == 0:
		return "templates"
	case dirs[0] == "test": // so that test/x/templates is not released with templates
		return "test"
	}
	return dirs[len(dirs)-1]
}
