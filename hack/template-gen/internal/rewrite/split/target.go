package split

import (
	"regexp"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// target selects the objects of a patch. Each field is a regular expression.
type target struct {
	Group     string `yaml:"group,omitempty"`
	Version   string `yaml:"version,omitempty"`
	Kind      string `yaml:"kind,omitempty"`
	Name      string `yaml:"name,omitempty"`
	Namespace string `yaml:"namespace,omitempty"`
}

// targetFor returns the plainest target that selects some objects and no others, in each of the
// layers that use the patch. It returns nil if there is none.
func targetFor(subjects []*subject, users []*layer) *target {
	anyOf := func(pattern func(*object) string) string {
		patterns := slice.Map(subjects, func(s *subject) string { return pattern(s.from) })
		return strings.Join(slice.Unique(patterns), "|")
	}
	byKind := target{Kind: anyOf(func(o *object) string { return regexp.QuoteMeta(o.ID.Kind) })}
	byEnding, byName := byKind, byKind
	byEnding.Name = withOneStart(anyOf(func(o *object) string { return looseName(o.ID.Name) }))
	byName.Name = anyOf(func(o *object) string { return regexp.QuoteMeta(o.ID.Name) })
	byNamespace := byName
	byNamespace.Namespace = anyOf(func(o *object) string { return regexp.QuoteMeta(o.identity().Namespace) })
	byVersion := byNamespace
	byVersion.Group = anyOf(func(o *object) string { return regexp.QuoteMeta(o.ID.Group) })
	byVersion.Version = anyOf(func(o *object) string { return regexp.QuoteMeta(versionOf(o)) })

	candidates := []target{byKind, byEnding, byName, byNamespace, byVersion}
	if strings.Count(byKind.Kind, "|") > 2 {
		candidates = append([]target{{Name: ".*"}}, candidates...)
	}
	wanted := slice.Set(slice.Map(subjects, func(s *subject) string { return s.key }))
	for _, t := range candidates {
		selects := t.compile()
		isRight := func(s *subject) bool {
			if wanted[s.key] {
				return selects(s.from)
			}
			return !selects(s.from) && (s.to == nil || !selects(s.to))
		}
		if slice.All(users, func(l *layer) bool { return slice.All(l.subjects, isRight) }) {
			return &t
		}
	}
	return nil
}

// looseName is a pattern for a name in which .* stands for each variable, which spares the reader its backslashes.
func looseName(name string) string {
	pieces := slice.Map(placeholder.ShapeOf(name), regexp.QuoteMeta)
	return strings.Join(pieces, ".*")
}

// withOneStart writes .*-a|.*-b as .*-(a|b).
func withOneStart(pattern string) string {
	const start = ".*-"
	choices := strings.Split(pattern, "|")
	if len(choices) == 1 || !slice.All(choices, func(choice string) bool { return strings.HasPrefix(choice, start) }) {
		return pattern
	}
	endings := slice.Map(choices, func(choice string) string { return strings.TrimPrefix(choice, start) })
	return start + "(" + strings.Join(endings, "|") + ")"
}

func versionOf(o *object) string { return strings.TrimPrefix(o.APIVersion, o.ID.Group+"/") }

func (t target) compile() func(*object) bool {
	matcher := func(pattern string) func(string) bool {
		if pattern == "" {
			return func(string) bool { return true }
		}
		return regexp.MustCompile("^(?:" + pattern + ")$").MatchString // made of quoted pieces
	}
	group, version, kind := matcher(t.Group), matcher(t.Version), matcher(t.Kind)
	name, namespace := matcher(t.Name), matcher(t.Namespace)
	return func(o *object) bool {
		id := o.identity()
		return kind(id.Kind) && name(id.Name) && namespace(id.Namespace) && group(id.Group) && version(versionOf(o))
	}
}
