package rules

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// manifestText is one value of a ConfigMap or a Secret that a ClusterResourceSet applies.
type manifestText struct {
	holder    *project.Object
	path      manifest.Path
	text      string
	isEncoded bool
	objects   []manifest.Object
	gaps      project.Gaps
}

// embeddedProblems checks the manifests that the template's ClusterResourceSets apply.
func embeddedProblems(t *project.Template) (found []*finding.Finding) {
	var texts []*manifestText
	var all []manifest.Object
	for _, holder := range listedResources(t) {
		if kind := manifest.Text(holder.Node, "type"); holder.ID.Kind == "Secret" && kind != capi.ResourceSetSecretType && !placeholder.Has(kind) {
			found = append(found, finding.At(holder.Pos(manifest.Path{"type"}), "a ClusterResourceSet lists the Secret %q, and does not apply a Secret of this type", holder.ID.Name).
				Then("set type: %s", capi.ResourceSetSecretType))
			continue
		}
		for _, m := range manifestTextsOf(holder) {
			found = append(found, m.parse()...)
			texts, all = append(texts, m), append(all, m.objects...)
		}
	}
	if len(texts) == 0 {
		return found
	}
	withOwnCRDs := t.Server.With(all)
	for _, m := range texts {
		for _, o := range m.objects {
			if o.ID.Kind == "" && !m.gaps.Touch(o.Node) {
				found = append(found, m.at(o.Node.Line, finding.New("the text is not a Kubernetes object, since it has no kind").
					Then("add apiVersion and kind, or move the text to an object that no ClusterResourceSet lists")))
				continue
			}
			verdict, err := withOwnCRDs.Check(o)
			t.NoteVerdict(o.ID, verdict, err)
			for _, problem := range m.gaps.Certain(o.Node, verdict).Problems {
				if !isFilledInElsewhere(t, o, problem) {
					found = append(found, m.at(problem.Path.Line(o.Node), schemaFinding(finding.Pos{}, o, problem)))
				}
			}
		}
	}
	return found
}

// listedResources returns the ConfigMaps and Secrets that some ClusterResourceSet lists.
func listedResources(t *project.Template) (listed []*project.Object) {
	for _, set := range t.OfKind("ClusterResourceSet") {
		for _, resource := range manifest.Items(manifest.Get(set.Node, "spec", "resources")) {
			kind := manifest.Text(resource, "kind")
			for _, o := range t.Named(kind, manifest.Text(resource, "name")) {
				if set.IsClusterAPI() && o.ID.Group == "" && (kind == "ConfigMap" || kind == "Secret") && !slices.Contains(listed, o) {
					listed = append(listed, o)
				}
			}
		}
	}
	return listed
}

func manifestTextsOf(holder *project.Object) (texts []*manifestText) {
	for _, field := range []string{"data", "stringData"} {
		values := manifest.Get(holder.Node, field)
		if values != nil && placeholder.Has(values.Value) {
			skipManifests(holder)
		}
		for key, value := range manifest.Fields(values) {
			m := &manifestText{holder: holder, path: manifest.Path{field, key.Value}, text: manifest.Text(value), isEncoded: field == "data" && holder.ID.Kind == "Secret"}
			if m.isEncoded {
				decoded, err := base64.StdEncoding.DecodeString(m.text)
				if err != nil { // the Secret's own check reports that, unless it has a variable
					if placeholder.Has(m.text) {
						skipManifests(holder)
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

func skipManifests(o *project.Object) {
	o.Template.Skip(project.Skip{Rule: schemaRule, What: "some manifests that a ClusterResourceSet applies", Why: "variables supply them"})
}

// parse reads the text's objects, and returns why it cannot.
func (m *manifestText) parse() []*finding.Finding {
	documents, gaps, err := project.DecodeAroundGaps("", []byte(m.text), m.holder.Template.Data)
	m.gaps = gaps
	if len(gaps) > 0 {
		skipManifests(m.holder)
	} else if err != nil {
		problem := *finding.All(err)[0]
		return []*finding.Finding{m.at(problem.Pos.Line, &problem)}
	}
	if len(documents) == 1 && documents[0].Kind == yaml.SequenceNode && strings.HasPrefix(strings.TrimSpace(m.text), "[") {
		documents = documents[0].Content // Cluster API also takes a list in JSON
	}
	m.objects = slices.DeleteFunc(manifest.Objects(documents), func(o manifest.Object) bool {
		isVariable := placeholder.Has(o.Node.Value)
		if isVariable {
			skipManifests(m.holder)
		}
		return isVariable || o.Node.Kind == yaml.MappingNode && len(o.Node.Content) == 0
	})
	return nil
}

// at moves a finding about a line of the text to that line's source.
func (m *manifestText) at(line int, f *finding.Finding) *finding.Finding {
	lines := strings.SplitAfter(m.text, "\n")
	line = min(max(line, 1), len(lines))
	write := m.holder.LastWrite(m.path)
	f.Pos, f.HideLine = write.Pos, m.holder.ID.Kind == "Secret"
	written := write.Source
	if written != nil && written.Style&yaml.LiteralStyle != 0 && strings.Count(written.Value, "\n") == len(lines)-1 && (!m.isEncoded || written.Value == m.text) {
		f.Pos = write.PosAt(len(strings.Join(strings.SplitAfter(written.Value, "\n")[:line-1], "")))
	} else { // the source is escaped or encoded, so its lines are not those of the text
		f.Cause, f.HideLine = fmt.Sprintf("line %d of %s: %s", line, m.path[1], f.Cause), true
	}
	return f.Noting(finding.Pos{}, "a ClusterResourceSet applies this from the %s %q", m.holder.ID.Kind, m.holder.ID.Name)
}
