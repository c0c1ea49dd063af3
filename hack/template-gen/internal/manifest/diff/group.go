package diff

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Group is the changes that reach exactly the same files.
type Group struct {
	Paths   []string
	Changes []Change // of one object each, with just the fields that belong to the group
}

// atom is the smallest thing that can change: one field, or a whole object that comes or goes.
type atom struct {
	id       manifest.ID
	kind     Kind
	field    string
	from, to manifest.Fingerprint
}

// partInFile is a change to one atom, and the file that has it.
type partInFile struct {
	Change
	path string
}

func pathsOf(parts []partInFile) []string {
	return slices.Compact(slice.Map(parts, func(part partInFile) string { return part.path }))
}

// Groups lists each distinct change in files that both sides have, once. The
// group with the most files comes first.
func Groups(files []File) []Group {
	var all []partInFile
	for _, file := range files {
		if file.Kind == Changed {
			for _, part := range slice.FlatMap(file.Changes, split) {
				all = append(all, partInFile{part, file.Path})
			}
		}
	}
	var groups []Group
	atoms := slice.GroupBy(all, func(part partInFile) atom { return atomOf(part.Change) })
	filesOf := func(same []partInFile) string { return fmt.Sprintf("%q", pathsOf(same)) }
	for _, together := range slice.GroupBy(atoms, filesOf) {
		group := Group{Paths: pathsOf(together[0])}
		for _, same := range together {
			group.add(same[0].Change)
		}
		groups = append(groups, group)
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(len(b.Paths), len(a.Paths)) })
	return groups
}

func split(change Change) []Change {
	if change.Kind != Changed {
		return []Change{change}
	}
	return slice.Map(change.Fields, func(field Field) Change {
		part := change
		part.Fields = []Field{field}
		return part
	})
}

func atomOf(part Change) atom {
	if part.Kind != Changed {
		// A named object is reported by its name alone, whatever it holds.
		if part.ID.Name != "" {
			return atom{id: part.ID, kind: part.Kind}
		}
		return atom{part.ID, part.Kind, "", fingerprint(part.From), fingerprint(part.To)}
	}
	field := part.Fields[0]
	return atom{part.ID, field.Kind, "." + field.Path.String(), fingerprint(field.From), fingerprint(field.To)}
}

func (g *Group) add(part Change) {
	i := slices.IndexFunc(g.Changes, func(c Change) bool { return c.Kind == Changed && c.ID == part.ID })
	if i < 0 || part.Kind != Changed {
		g.Changes = append(g.Changes, part)
		return
	}
	g.Changes[i].Fields = append(g.Changes[i].Fields, part.Fields...)
}

func fingerprint(node *yaml.Node) manifest.Fingerprint {
	if node == nil {
		return manifest.Fingerprint{}
	}
	return manifest.FingerprintOf(node)
}
