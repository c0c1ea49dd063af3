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

// Groups lists each distinct change in files that both sides have, once. The
// group with the most files comes first.
func Groups(files []File) []Group {
	var order []atom
	reach, sample := map[atom][]string{}, map[atom]Change{}
	for _, file := range files {
		if file.Kind != Changed {
			continue
		}
		for _, change := range file.Changes {
			for _, part := range split(change) {
				key := atomOf(part)
				if reach[key] == nil {
					order = append(order, key)
					sample[key] = part
				}
				reach[key] = slices.Compact(append(reach[key], file.Path))
			}
		}
	}
	var groups []Group
	indexOf := map[string]int{}
	for _, key := range order {
		paths := fmt.Sprintf("%q", reach[key])
		if _, known := indexOf[paths]; !known {
			indexOf[paths] = len(groups)
			groups = append(groups, Group{Paths: reach[key]})
		}
		groups[indexOf[paths]].add(sample[key])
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
	i := slices.IndexFunc(g.Changes, func(c Change) bool { return c.Kind == Changed && part.Kind == Changed && c.ID == part.ID })
	if i < 0 {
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
