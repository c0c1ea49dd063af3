package rules

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var _ = register(Rule{
	Name:        "field-spec",
	Severity:    finding.Warning,
	Description: "A field spec under `configurations` whose version matches no object of its kind",
	each:        deadFieldSpecs,
})

// fieldSpec is an entry of a file under configurations that selects objects.
type fieldSpec struct {
	group, version, kind string
	purpose              string // what it does to them. Specs that differ only in the version share it.
	pos                  finding.Pos
}

func deadFieldSpecs(t *project.Template) (found []*finding.Finding) {
	specs := fieldSpecsOf(t)
	for _, spec := range specs {
		if spec.version == "" || spec.kind == "" && spec.group == "" {
			continue
		}
		objects := slice.Filter(t.Objects, spec.hasKindOf)
		alternatives := slice.Filter(specs, func(other fieldSpec) bool { return other.purpose == spec.purpose })
		selectsAny := func(other fieldSpec) bool { return slices.ContainsFunc(objects, other.selects) }
		if len(objects) == 0 || slices.ContainsFunc(alternatives, selectsAny) {
			continue
		}
		version := versionOf(objects[0].APIVersion)
		found = append(found, finding.At(spec.pos, "the field spec is for a %s of version %s, and so matches nothing",
			objects[0].ID.Kind, spec.version).
			Then("change the version to %s, or remove the version to match any", version).Marking(spec.version).
			Noting(objects[0].Pos(manifest.Path{"apiVersion"}), "the %s is %s", objects[0].ID, objects[0].APIVersion))
	}
	return found
}

func (s fieldSpec) hasKindOf(o *project.Object) bool {
	return (s.kind == "" || s.kind == o.ID.Kind) && (s.group == "" || s.group == o.ID.Group)
}

// selects reports whether the spec matched an object at any step of the build. A patch may change the version later.
func (s fieldSpec) selects(o *project.Object) bool {
	hasVersion := func(apiVersion string) bool { return s.version == "" || s.version == versionOf(apiVersion) }
	hadVersion := func(write trace.Write) bool { return hasVersion(manifest.Text(write.Value)) }
	if !s.hasKindOf(o) {
		return false
	}
	return hasVersion(o.APIVersion) || slices.ContainsFunc(o.History(manifest.Path{"apiVersion"}), hadVersion)
}

func fieldSpecsOf(t *project.Template) (specs []fieldSpec) {
	for _, graph := range t.Trace.Graphs {
		for _, k := range graph.Kustomizations {
			for _, ref := range k.Refs {
				if len(ref.Field) > 0 && ref.Field[0] == "configurations" {
					specs = append(specs, fieldSpecsIn(graph.YAML(k, ref))...)
				}
			}
		}
	}
	return specs
}

func fieldSpecsIn(file *source.YAML) (specs []fieldSpec) {
	if file == nil || len(file.Documents) == 0 {
		return nil
	}
	add := func(node *yaml.Node, purpose string) {
		spec := fieldSpec{
			group:   manifest.Text(node, "group"),
			version: manifest.Text(node, "version"),
			kind:    manifest.Text(node, "kind"),
			purpose: purpose + " " + manifest.Text(node, "path"),
		}
		if version := manifest.Get(node, "version"); version != nil {
			spec.pos = manifest.PosOf(file.File, version)
		}
		specs = append(specs, spec)
	}
	for section, list := range manifest.Fields(file.Documents[0]) {
		for _, item := range manifest.Items(list) {
			add(item, section.Value)
			for _, referrer := range manifest.Items(manifest.Get(item, "fieldSpecs")) { // of a nameReference
				add(referrer, section.Value+" "+manifest.Text(item, "kind"))
			}
		}
	}
	return specs
}
