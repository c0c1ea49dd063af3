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
		secretType := manifest.Text(holder.Node, "type")
		if holder.ID.Kind == "Secret" && secretType != capi.ResourceSetSecretType && !placeholder.Has(secretType) {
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
	for _, set := range slice.Filter(t.OfKind("ClusterResourceSet"), (*project.Object).IsClusterAPI) {
		resources := manifest.Items(manifest.Get(set.Node, "spec", "resources"))
		for _, o := range slice.FlatMap(resources, t.ReferredBy) {
			canHoldText := o.ID.Group == "" && (o.ID.Kind == "ConfigMap" || o.ID.Kind == "Secret")
			if canHoldText && !slices.Contains(listed, o) {
				listed = append(listed, o)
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
			m := &manifestText{holder: holder, path: manifest.Path{field, key.Value}, text: manifest.Text(value)}
			m.isEncoded = field == "data" && holder.ID.Kind == "Secret"
			if !m.isEncoded || a.decode(m) {
				texts = append(texts, m)
			}
		}
	}
	return texts
}

// decode replaces base64 by its text, and reports whether it could. The schema rule reports invalid base64.
func (a *addons) decode(m *manifestText) bool {
	decoded, err := base64.StdEncoding.DecodeString(m.text)
	switch {
	case err == nil:
		m.text = string(decoded)
	case placeholder.Has(m.text):
		a.skip(m.holder, m.text)
	}
	return err == nil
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
	looksLikeJSONList := strings.HasPrefix(strings.TrimSpace(m.text), "[")
	if looksLikeJSONList && len(documents) == 1 && manifest.IsList(documents[0]) {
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
	line = min(max(line, 1), strings.Count(m.text, "\n")+1)
	write := m.holder.LastWrite(m.path)
	f.Pos, f.HideLine = write.Pos, m.holder.ID.Kind == "Secret"
	if m.hasLinesOf(write.Source) {
		f.Pos = write.PosAt(lineStart(write.Source.Value, line-1))
	} else {
		f.Cause = fmt.Sprintf("line %d of %s: %s", line, m.path[1], f.Cause)
		f.HideLine = true
	}
	holder := m.holder.ID
	return f.Noting(finding.Pos{}, "a ClusterResourceSet applies this from the %s %q", holder.Kind, holder.Name)
}

// hasLinesOf reports whether the text has the same lines as its source. It has not if the source is escaped or encoded.
func (m *manifestText) hasLinesOf(written *yaml.Node) bool {
	if written == nil || written.Style&yaml.LiteralStyle == 0 {
		return false
	}
	if m.isEncoded {
		return written.Value == m.text
	}
	return strings.Count(written.Value, "\n") == strings.Count(m.text, "\n")
}
