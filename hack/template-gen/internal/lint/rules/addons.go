package rules

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/unfilled"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// addons are the manifests that a template's ClusterResourceSets apply.
type addons struct {
	texts    []*manifestText
	problems []*finding.Finding // why a text cannot be applied
	unread   []project.Skip
}

// manifestText is one value of a ConfigMap or a Secret that a ClusterResourceSet applies.
type manifestText struct {
	holder    *project.Object
	path      manifest.Path
	text      string
	isEncoded bool
	objects   []manifest.Object
	gaps      unfilled.Gaps
}

var addonsOf = project.Derived(func(t *project.Template) *addons {
	a := &addons{}
	for _, holder := range listedResources(t) {
		kind := manifest.Text(holder.Node, "type")
		if holder.ID.Kind == "Secret" && kind != capi.ResourceSetSecretType && !placeholder.Has(kind) {
			a.problems = append(a.problems, finding.At(holder.Pos(manifest.Path{"type"}),
				"a ClusterResourceSet lists the Secret %q, and does not apply a Secret of this type", holder.ID.Name).
				Then("set type: %s", capi.ResourceSetSecretType))
			continue
		}
		for _, m := range a.textsOf(holder) {
			a.parse(m)
			a.texts = append(a.texts, m)
		}
	}
	return a
})

func (a *addons) objects() (objects []*project.Placed) {
	for _, m := range a.texts {
		for _, o := range m.objects {
			report := func(at manifest.Path, f *finding.Finding) *finding.Finding { return m.at(at.Line(o.Node), f) }
			objects = append(objects, &project.Placed{Object: o, Report: report})
		}
	}
	return objects
}

// listedResources returns the ConfigMaps and Secrets that some ClusterResourceSet lists.
func listedResources(t *project.Template) (listed []*project.Object) {
	for _, set := range t.OfKind("ClusterResourceSet") {
		for _, resource := range manifest.Items(manifest.Get(set.Node, "spec", "resources")) {
			kind := manifest.Text(resource, "kind")
			if !set.IsClusterAPI() || kind != "ConfigMap" && kind != "Secret" {
				continue
			}
			for _, o := range t.Named(kind, manifest.Text(resource, "name")) {
				if o.ID.Group == "" && !slices.Contains(listed, o) {
					listed = append(listed, o)
				}
			}
		}
	}
	return listed
}

func (a *addons) textsOf(holder *project.Object) (texts []*manifestText) {
	for _, field := range []string{"data", "stringData"} {
		values := manifest.Get(holder.Node, field)
		if values != nil && placeholder.Has(values.Value) {
			a.skip(holder, values.Value)
		}
		for key, value := range manifest.Fields(values) {
			m := &manifestText{holder: holder, path: manifest.Path{field, key.Value}, text: manifest.Text(value),
				isEncoded: field == "data" && holder.ID.Kind == "Secret"}
			if m.isEncoded {
				decoded, err := base64.StdEncoding.DecodeString(m.text)
				if err != nil { // the Secret's own check reports that, unless it has a variable
					if placeholder.Has(m.text) {
						a.skip(holder, m.text)
					}
					continue
				}
				m.text = string(decoded)
			}
			texts = append(texts, m)
		}
	}
	return texts
}

// skip records that a part of the manifests is left to the variables in a text.
func (a *addons) skip(holder *project.Object, text string) {
	var names []string
	for line := range strings.Lines(text) {
		if uses := placeholder.Uses(line); len(uses) > 0 && placeholder.Variable.IsAll(line) {
			names = append(names, placeholder.For(uses[0].Name))
		}
	}
	supplier := cmp.Or(strings.Join(slice.Unique(names), " and "), "a placeholder")
	a.unread = append(a.unread, project.Skip{
		What: fmt.Sprintf("what %s puts in the %s %q", supplier, holder.ID.Kind, holder.ID.Name),
		Why:  "a ClusterResourceSet gets those manifests only when the template is filled in",
		Help: "name the files that hold them on the command line",
	})
}

// parse reads the objects of a text.
func (a *addons) parse(m *manifestText) {
	documents, gaps, err := unfilled.DecodeAroundGaps("", []byte(m.text), m.holder.Template.Data)
	m.gaps = gaps
	if len(gaps) > 0 {
		a.skip(m.holder, m.text)
	} else if err != nil {
		problem := *finding.All(err)[0]
		a.problems = append(a.problems, m.at(problem.Pos.Line, &problem))
		return
	}
	if len(documents) == 1 && documents[0].Kind == yaml.SequenceNode && strings.HasPrefix(strings.TrimSpace(m.text), "[") {
		documents = documents[0].Content // Cluster API also takes a list in JSON
	}
	for _, o := range manifest.Objects(documents) {
		isEmpty := o.Node.Kind == yaml.MappingNode && len(o.Node.Content) == 0
		if placeholder.Has(o.Node.Value) {
			a.skip(m.holder, o.Node.Value)
		} else if !isEmpty {
			m.objects = append(m.objects, o)
		}
	}
}

// at moves a finding about a line of the text to that line's source.
func (m *manifestText) at(line int, f *finding.Finding) *finding.Finding {
	lines := strings.SplitAfter(m.text, "\n")
	line = min(max(line, 1), len(lines))
	write := m.holder.LastWrite(m.path)
	f.Pos, f.HideLine = write.Pos, m.holder.ID.Kind == "Secret"
	written := write.Source
	if written != nil && written.Style&yaml.LiteralStyle != 0 && strings.Count(written.Value, "\n") == len(lines)-1 &&
		(!m.isEncoded || written.Value == m.text) {
		f.Pos = write.PosAt(lineStart(written.Value, line-1))
	} else { // the source is escaped or encoded, so its lines are not those of the text
		f.Cause, f.HideLine = fmt.Sprintf("line %d of %s: %s", line, m.path[1], f.Cause), true
	}
	return f.Noting(finding.Pos{}, "a ClusterResourceSet applies this from the %s %q", m.holder.ID.Kind, m.holder.ID.Name)
}
