package adopt

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file spells a draft as the keys of a config.

func (d *draft) sections() (keys []string) {
	if len(d.schemas) > 0 {
		keys = append(keys, "schemas")
	}
	if !d.release.IsEmpty() {
		keys = append(keys, "release")
	}
	return keys
}

func (d *draft) newConfig() []byte {
	lines := []string{fmt.Sprintf("version: %d", config.Version)}
	section := func(name string, body []string) {
		if len(body) > 0 {
			lines = slices.Concat(lines, []string{name + ":"}, configedit.Indented(body))
		}
	}
	shared := d.sharedOptions()
	section("defaults", slice.FlatMap(shared, configedit.Key.Lines))
	targets := slice.FlatMap(d.entries, func(e *entry) []string {
		own := slice.Without(e.options(), func(option configedit.Key) bool { return hasKey(shared, option) })
		return append(e.keys(), own...).Lines()
	})
	section("targets", append(targets, d.comments()...))
	section("schemas", slice.Map(d.schemas, func(item string) string { return "- " + item }))
	section("release", d.release.Lines())
	return []byte(strings.Join(lines, "\n") + "\n")
}

// sharedOptions are the keys of defaults: what all entries have in common, and what the
// release's components need, since they are built with the defaults.
func (d *draft) sharedOptions() []configedit.Key {
	shared := configedit.Permissions(d.release.Needs)
	building := slice.Filter(d.entries, func(e *entry) bool { return !e.isKeepOnly() })
	if len(building) < 2 {
		return shared
	}
	first := max(0, slices.IndexFunc(building, (*entry).usesKustomize))
	for _, option := range building[first].options() {
		isOwn := option.Name == "values" || option.Name == "order" && !d.release.IsEmpty()
		isRefused := slices.ContainsFunc(building, func(e *entry) bool { return !e.mayInherit(option) })
		if !isOwn && !isRefused && !hasKey(shared, option) {
			shared = append(shared, option)
		}
	}
	return shared
}

// comments are the entries that init leaves to the user.
func (d *draft) comments() (lines []string) {
	add := func(remark string, keys ...configedit.Key) {
		lines = append(lines, "# - "+configedit.Entry(keys).String()+" # "+remark)
	}
	for _, e := range d.untried {
		add("needs the network or helm", append(e.keys(), e.options()...)...)
	}
	for _, o := range d.unknown {
		if !o.NeedsOutside() && !d.lists(o.Dir) {
			add("does not build", slices.Insert(configedit.Permissions(o.Needs), 0, configedit.Text("from", o.Dir))...)
		}
	}
	for _, p := range d.copies {
		keys := []configedit.Key{configedit.Text("from", p.dirs[0]), configedit.Text("to", p.output)}
		add("a copy", append(keys, configedit.Permissions(source.Options{Unrestricted: p.unrestricted})...)...)
	}
	return lines
}

func (e *entry) isKeepOnly() bool { return len(e.pairs)+len(e.outputless) == 0 }

func (e *entry) usesKustomize() bool { return len(e.outputless) > 0 || len(e.pairs[0].dirs) > 0 }

// mayInherit reports whether an entry has an option, or is not harmed by it.
func (e *entry) mayInherit(option configedit.Key) bool {
	switch {
	case hasKey(e.options(), option):
		return true
	case len(e.outputless) > 0:
		return slices.Contains([]string{"loadRestrictor", "order", "quotes", "header"}, option.Name)
	}
	return !e.usesKustomize() && (option.Name == "loadRestrictor" || option.Name == "order")
}

func hasKey(keys []configedit.Key, wanted configedit.Key) bool {
	return slices.ContainsFunc(keys, func(k configedit.Key) bool { return k.String() == wanted.String() })
}

// keys are the keys that say which files an entry is about.
func (e *entry) keys() (keys configedit.Entry) {
	add := func(applies bool, key configedit.Key) {
		if applies {
			keys = append(keys, key)
		}
	}
	add(e.to != "", configedit.Text("group", cmp.Or(e.group, groupOf(e.to))))
	add(e.profile != "", configedit.Text("profile", e.profile))
	if e.isKeepOnly() {
		return append(keys, configedit.List("keep", e.keep))
	}
	keys = append(keys, e.sourceKeys()...)
	add(len(e.exclude) > 0, configedit.List("exclude", e.exclude))
	add(e.defaultFlavor != unsetFlavor, configedit.Text("defaultFlavor", e.defaultFlavor))
	add(e.to != "", configedit.Text("to", e.to))
	add(len(e.keep) > 0, configedit.List("keep", slice.Map(e.keep, configedit.Literal)))
	return keys
}

func (e *entry) sourceKeys() []configedit.Key {
	if e.from != "" && e.tail == nil {
		return []configedit.Key{configedit.Text("from", e.from)}
	}
	switch first := e.pairs[0]; {
	case e.tail != nil:
		return []configedit.Key{configedit.List("concat", append([]string{e.from}, e.tail...))}
	case len(first.sources()) > 1:
		return []configedit.Key{configedit.List("concat", first.sources())}
	case len(first.dirs) == 1:
		return []configedit.Key{configedit.Text("from", first.dirs[0])}
	case first.file != "":
		return []configedit.Key{configedit.Text("file", first.file)}
	case first.runFile == "":
		return []configedit.Key{configedit.List("run", first.run)}
	}
	files := slice.Map(e.pairs, func(p *pair) string { return p.runFile })
	return []configedit.Key{configedit.List("run", e.pairs[0].run), configedit.List("outputs", files)}
}

// options are the keys that entries may share through defaults.
func (e *entry) options() []configedit.Key {
	unrestricted := e.unrestricted || slices.ContainsFunc(e.pairs, func(p *pair) bool { return p.unrestricted })
	options := configedit.Permissions(source.Options{Unrestricted: unrestricted, Remote: e.remote, Helm: e.helm})
	add := func(applies bool, option configedit.Key) {
		if applies {
			options = append(options, option)
		}
	}
	add(e.order == survey.AsWritten, configedit.Text("order", "source"))
	add(e.keepsQuotes, configedit.Text("quotes", "keep"))
	add(e.ignored, configedit.Bool("committed", false))
	add(e.header != "", configedit.Text("header", e.header))
	add(len(e.replace) > 0, configedit.Map("replace", e.replace))
	add(e.envsubst, configedit.Text("processor", "envsubst"))
	add(len(e.values) > 0, configedit.Map("values", e.values))
	return options
}

// groupOf names a group after the directory of its outputs.
func groupOf(to string) string {
	dirs := slices.DeleteFunc(strings.Split(path.Dir(to), "/"), func(dir string) bool {
		return dir == "." || strings.Contains(dir, "{") || versionName().MatchString(dir)
	})
	switch {
	case slices.Contains(dirs, "e2e"):
		return "e2e"
	case len(dirs) == 0:
		return "templates"
	case dirs[0] == "test" || survey.IsExample(to): // so that test/x/templates is not released with templates
		return dirs[0]
	}
	return dirs[len(dirs)-1]
}
