package page

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// mostArrows is the limit above which a picture cannot be read, and is left out.
const mostArrows = 60

// picture is the objects of a template that refer to each other.
type picture struct {
	boxes  []*box
	arrows []arrow
}

// box is an object. One that is outside is referred to, and is not in the template.
type box struct {
	kind, name string
	isOutside  bool
}

func compareBoxes(a, b *box) int {
	return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name))
}

// arrow leads from an object to one that it refers to, or from a Cluster to one of its members.
type arrow struct {
	from, to *box
	line     string // in Mermaid
}

const (
	refersTo  = "-->"
	hasMember = "-.-"
)

// pictureOf gives the template's objects the first boxes, in order.
func pictureOf(t *template) *picture {
	p := &picture{}
	for _, object := range t.objects {
		p.boxes = append(p.boxes, &box{kind: object.ID.Kind, name: t.example(object.ID.Name)})
	}
	for i, object := range t.objects {
		if !capi.IsFamily(object.ID.Group) {
			continue
		}
		if cluster := t.find(capi.Cluster.Name, manifest.Text(object.Node, "spec", "clusterName")); cluster >= 0 {
			p.add(arrow{p.boxes[cluster], p.boxes[i], hasMember})
		}
		present := slice.Filter(namedIn(object), func(id manifest.ID) bool { return t.find(id.Kind, id.Name) >= 0 })
		for _, id := range append(neededBy(object), present...) {
			p.add(arrow{p.boxes[i], p.boxFor(t, id), refersTo})
		}
	}
	if len(p.arrows) > mostArrows {
		p.arrows = nil
	}
	return p
}

func (p *picture) add(a arrow) {
	if a.from != a.to && !slices.Contains(p.arrows, a) {
		p.arrows = append(p.arrows, a)
	}
}

func (p *picture) boxFor(t *template, id manifest.ID) *box {
	if i := t.find(id.Kind, id.Name); i >= 0 {
		return p.boxes[i]
	}
	outside := &box{kind: id.Kind, name: t.example(id.Name), isOutside: true}
	if known := slice.Find(p.boxes, func(b *box) bool { return *b == *outside }); known != nil {
		return known
	}
	p.boxes = append(p.boxes, outside)
	return outside
}

// neededBy returns the objects that Cluster API itself looks up for an object.
func neededBy(object manifest.Object) []manifest.ID {
	ids := slice.Map(capi.References(object), capi.Reference.Target)
	ids = append(ids, manifest.ID{Kind: capi.ClusterClass.Name, Name: capi.ClassOf(object).Name})
	if capi.ClusterResourceSet.Is(object) {
		for _, resource := range manifest.Items(manifest.Get(object.Node, "spec", "resources")) {
			ids = append(ids, capi.Reference{Node: resource}.Target())
		}
	}
	return slice.Filter(ids, func(id manifest.ID) bool { return id.Kind != "" && id.Name != "" })
}

// namedIn returns what else looks like a reference, such as a provider's to an identity or a Secret.
func namedIn(object manifest.Object) (ids []manifest.ID) {
	manifest.Walk(manifest.Get(object.Node, "spec"), func(at manifest.Path, node *yaml.Node) {
		id := capi.Reference{Node: node}.Target()
		if id.Kind == "" && len(at) > 0 && secretField().MatchString(at[len(at)-1]) {
			id.Kind = "Secret"
		}
		if id.Kind != "" && id.Name != "" {
			ids = append(ids, id)
		}
	})
	return ids
}

var secretField = memo.Regexp(`(?i)secret|credentials|identity`)

func (p *picture) isDrawn(b *box) bool {
	return slices.ContainsFunc(p.arrows, func(a arrow) bool { return a.from == b || a.to == b })
}

// mermaid sorts the boxes and arrows, so that the order of the objects does not change the picture.
func (p *picture) mermaid() []string {
	drawn := slice.Filter(p.boxes, p.isDrawn)
	slices.SortStableFunc(drawn, compareBoxes)
	id := func(b *box) string { return fmt.Sprintf("n%d", slices.Index(drawn, b)+1) }
	lines := []string{"flowchart LR"}
	for _, b := range drawn {
		lines = append(lines, fmt.Sprintf(`  %s["%s<br>%s"]`, id(b), markup.Mermaid(b.kind), markup.Mermaid(b.name)))
		if b.isOutside {
			lines = append(lines, "  style "+id(b)+" stroke-dasharray:4,fill:none")
		}
	}
	arrows := slice.Map(p.arrows, func(a arrow) string { return "  " + id(a.from) + " " + a.line + " " + id(a.to) })
	return append(lines, slice.Unique(arrows)...)
}

// undrawn counts the other objects by their kind, each as a phrase of Markdown.
func (p *picture) undrawn() (phrases []string) {
	others := slice.Without(p.boxes, func(b *box) bool { return p.isDrawn(b) || b.isOutside || b.kind == "" })
	slices.SortFunc(others, compareBoxes)
	for _, same := range slice.GroupBy(others, func(b *box) string { return b.kind }) {
		phrase := markup.Code(placeholder.Plain(same[0].kind))
		if len(same) > 1 {
			phrase += fmt.Sprintf(" (%d)", len(same))
		}
		phrases = append(phrases, phrase)
	}
	return phrases
}
