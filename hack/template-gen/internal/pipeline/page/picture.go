package page

import (
	"cmp"
	"fmt"
	"maps"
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
	boxes  []box
	arrows []arrow
}

// box is an object. One that is outside is referred to, and is not in the template.
type box struct {
	kind, name string
	isOutside  bool
}

// arrow leads from an object to one that it refers to, or from a Cluster to one of its members.
type arrow struct {
	from, to int // indexes of boxes
	isMember bool
}

// pictureOf gives the template's objects the first boxes, in order.
func pictureOf(t *template) *picture {
	p := &picture{}
	for _, object := range t.objects {
		p.boxes = append(p.boxes, box{kind: object.ID.Kind, name: t.example(object.ID.Name)})
	}
	for from, object := range t.objects {
		if !capi.IsFamily(object.ID.Group) {
			continue
		}
		if cluster := t.find(capi.Cluster.Name, manifest.Text(object.Node, "spec", "clusterName")); cluster >= 0 {
			p.add(arrow{from: cluster, to: from, isMember: true})
		}
		for _, needed := range neededBy(object) {
			p.add(arrow{from: from, to: p.boxFor(t, needed)})
		}
		for _, named := range namedIn(object) {
			if to := t.find(named.Kind, named.Name); to >= 0 {
				p.add(arrow{from: from, to: to})
			}
		}
	}
	return p
}

func (p *picture) add(a arrow) {
	if a.from != a.to && !slices.Contains(p.arrows, a) {
		p.arrows = append(p.arrows, a)
	}
}

func (p *picture) boxFor(t *template, id manifest.ID) int {
	if i := t.find(id.Kind, id.Name); i >= 0 {
		return i
	}
	outside := box{kind: id.Kind, name: t.example(id.Name), isOutside: true}
	if !slices.Contains(p.boxes, outside) {
		p.boxes = append(p.boxes, outside)
	}
	return slices.Index(p.boxes, outside)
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

func (p *picture) isDrawn(i int) bool {
	touches := func(a arrow) bool { return a.from == i || a.to == i }
	return len(p.arrows) <= mostArrows && slices.ContainsFunc(p.arrows, touches)
}

// mermaid returns no lines if there is nothing to draw.
func (p *picture) mermaid() (lines []string) {
	// Sorted boxes keep the picture the same when only the order of the objects changes.
	var drawn []int
	for i := range p.boxes {
		if p.isDrawn(i) {
			drawn = append(drawn, i)
		}
	}
	if len(drawn) == 0 {
		return nil
	}
	slices.SortStableFunc(drawn, func(a, b int) int {
		return cmp.Or(cmp.Compare(p.boxes[a].kind, p.boxes[b].kind), cmp.Compare(p.boxes[a].name, p.boxes[b].name))
	})
	id := func(i int) string { return fmt.Sprintf("n%d", slices.Index(drawn, i)+1) }
	for _, i := range drawn {
		b := p.boxes[i]
		lines = append(lines, fmt.Sprintf(`  %s["%s<br>%s"]`, id(i), markup.Mermaid(b.kind), markup.Mermaid(b.name)))
		if b.isOutside {
			lines = append(lines, "  style "+id(i)+" stroke-dasharray:4,fill:none")
		}
	}
	arrows := slice.Map(p.arrows, func(a arrow) string {
		if a.isMember {
			return fmt.Sprintf("  %s -.- %s", id(a.from), id(a.to))
		}
		return fmt.Sprintf("  %s --> %s", id(a.from), id(a.to))
	})
	slices.Sort(arrows)
	return slices.Concat([]string{"flowchart LR"}, lines, arrows)
}

// undrawn counts the other objects by their kind, each as a phrase of Markdown.
func (p *picture) undrawn() (phrases []string) {
	counts := map[string]int{}
	for i, b := range p.boxes {
		if !p.isDrawn(i) && !b.isOutside && b.kind != "" {
			counts[b.kind]++
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		phrase := markup.Code(placeholder.Plain(kind))
		if counts[kind] > 1 {
			phrase += fmt.Sprintf(" (%d)", counts[kind])
		}
		phrases = append(phrases, phrase)
	}
	return phrases
}
