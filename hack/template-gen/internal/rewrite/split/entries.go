package split

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

// Entry is a target for the config.
type Entry struct{ From, To string }

// Entries returns the targets that generate each template again from dir: one
// with a glob, if the templates' names follow a pattern.
func (r *Result) Entries(dir string) []Entry {
	base := r.Flavors[0].Template
	pattern := strings.TrimSuffix(base, path.Ext(base)) + "-{name}" + path.Ext(base)
	glob := config.Entry{To: pattern, DefaultFlavor: baseFlavor}
	if !slices.ContainsFunc(r.Flavors, func(f *Flavor) bool { return glob.OutputFor(f.Name, "") != f.Template }) {
		return []Entry{{path.Join(dir, "*"), pattern}}
	}
	entries := make([]Entry, len(r.Flavors))
	for i, flavor := range r.Flavors {
		entries[i] = Entry{path.Join(dir, flavor.Name), flavor.Template}
	}
	return entries
}
