package split

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Scope is the keys that say which commands take an entry.
type Scope struct{ Group, Profile string }

// Entries returns the targets that generate the templates of some flavors again. Templates whose names follow
// the usual pattern share an entry if they have the same header, and the same scope.
func (s Placed) Entries(flavors []*Flavor, scopeOf func(template string) Scope) []configedit.Entry {
	type settings struct {
		Scope
		to, header string
	}
	settingsOf := func(f *Flavor) settings {
		return settings{scopeOf(f.Template.File), f.outputPattern(), f.Template.Header}
	}
	sets := slice.GroupBy(flavors, settingsOf)
	slices.SortStableFunc(sets, func(a, b []*Flavor) int { return len(b) - len(a) })
	var entries []configedit.Entry
	for i, flavors := range sets {
		own := settingsOf(flavors[0])
		var entry configedit.Entry
		if own.Group != "" {
			entry = append(entry, configedit.Text("group", own.Group))
		}
		if own.Profile != "" {
			entry = append(entry, configedit.Text("profile", own.Profile))
		}
		switch in := configedit.Literal(s.Dir); {
		case i == 0 && !s.joinsOthers && own.to != flavors[0].Template.File: // new flavors will belong here
			entry = append(entry, configedit.Text("from", path.Join(in, "*")))
			if others := slices.Concat(sets[1:]...); len(others) > 0 {
				entry = append(entry, configedit.List("exclude", globsFor(others)))
			}
		case len(flavors) > 1:
			entry = append(entry, configedit.Text("from", path.Join(in, "{"+strings.Join(globsFor(flavors), ",")+"}")))
		default:
			entry = append(entry, configedit.Text("from", path.Join(s.Dir, flavors[0].Dir)))
			own.to = flavors[0].Template.File
		}
		entries = append(entries, append(append(entry, configedit.Text("to", own.to)), s.textKeys(flavors)...))
	}
	return entries
}

func globsFor(flavors []*Flavor) []string {
	return slice.Unique(slice.Map(flavors, func(f *Flavor) string { return configedit.Literal(f.Dir) }))
}

// textKeys are the keys that bring back what kustomize drops.
func (r *Result) textKeys(flavors []*Flavor) []configedit.Key {
	var keys []configedit.Key
	if r.OrderMatters {
		keys = append(keys, configedit.Text("order", "source"))
	}
	if r.QuotesMatter {
		keys = append(keys, configedit.Text("quotes", "keep"))
	}
	replace := map[string]string{}
	for _, f := range flavors {
		maps.Copy(replace, f.Template.Replace)
	}
	if len(replace) > 0 {
		keys = append(keys, configedit.Map("replace", replace))
	}
	if header := flavors[0].Template.Header; header != "" {
		keys = append(keys, configedit.Text("header", header))
	}
	return keys
}

// outputPattern is the value of to that gives the flavor's template: one with {name} if there is one.
func (f *Flavor) outputPattern() string {
	file := f.Template.File
	dir, extension := path.Dir(file), path.Ext(file)
	for _, start := range []string{strings.TrimSuffix(stem(file), "-"+f.Dir) + "-", ""} {
		entry := config.NewEntry()
		entry.To = path.Join(dir, start+"{name}"+extension)
		if entry.OutputFor(f.Dir, "") == file && !strings.Contains(f.Dir, ",") {
			return entry.To
		}
	}
	return file
}
