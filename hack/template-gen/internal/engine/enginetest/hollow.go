package enginetest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/fields"
)

// Field is a field that one of kustomize's field specs names, or a field on the way to it.
type Field struct {
	APIVersion, Kind string
	Path             []string
	Empty            string // the empty value of its type
}

// Absent stands for a field that is left out.
const Absent = "absent"

var apiVersions = map[string]string{
	"Deployment": "apps/v1", "ReplicaSet": "apps/v1", "DaemonSet": "apps/v1", "StatefulSet": "apps/v1",
	"Job": "batch/v1", "CronJob": "batch/v1", "Widget": "example.test/v1",
}

var listFields = strings.Fields(`containers initContainers volumes volumeMounts env envFrom sources imagePullSecrets
	volumeClaimTemplates topologySpreadConstraints ingress egress from to rules paths tls ports webhooks
	args command hosts resourceNames subjects
	preferredDuringSchedulingIgnoredDuringExecution requiredDuringSchedulingIgnoredDuringExecution`)

// SpecFields returns each Field of the built-in tables once, but for an object's metadata and name.
var SpecFields = sync.OnceValue(func() (all []Field) {
	found := map[string]Field{}
	for _, spec := range builtInSpecs() {
		kind := cmp.Or(spec.Kind, "Widget")
		apiVersion := strings.TrimPrefix(spec.Group+"/"+cmp.Or(spec.Version, "v1"), "/")
		if spec.Group == "" {
			apiVersion = cmp.Or(apiVersions[kind], apiVersion)
		}
		path := utils.PathSplitter(strings.ReplaceAll(spec.Path, "[]", ""), "/")
		for end := range path {
			field := Field{apiVersion, kind, path[:end+1], emptyOf(path[end], end < len(path)-1)}
			if joined := strings.Join(field.Path, "/"); joined != "metadata" && joined != "metadata/name" {
				found[fmt.Sprint(apiVersion, kind, field.Path)] = field
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(found)) {
		all = append(all, found[key])
	}
	return all
})

func emptyOf(name string, isParent bool) string {
	switch {
	case slices.Contains(listFields, name):
		return "[]"
	case isParent, slices.Contains([]string{"labels", "annotations", "selector", "matchLabels"}, name):
		return "{}"
	}
	return "''"
}

func builtInSpecs() types.FsSlice {
	t := fields.BuiltIn()
	specs := slices.Concat(t.NamePrefix, t.NameSuffix, t.Namespace, t.CommonLabels, t.TemplateLabels,
		t.VolumeClaimLabels, t.Annotations, t.Vars, t.Images, t.Replicas)
	for _, reference := range t.References {
		specs = append(specs, reference.From...)
	}
	return specs
}

// Hollowed is an object in which the field holds a hollow: "" or another null, an empty value, or Absent.
func (f Field) Hollowed(name, hollow string) string {
	text, path, indent := object{apiVersion: f.APIVersion, kind: f.Kind, name: name}.header(), f.Path, ""
	if path[0] == "metadata" {
		path, indent = path[1:], "  "
	}
	for _, parent := range path[:len(path)-1] {
		text += indent + parent + ":\n"
		if slices.Contains(listFields, parent) {
			text += indent + "- name: item\n"
		} else {
			text += indent + "  beside: text\n"
		}
		indent += "  "
	}
	last := path[len(path)-1]
	if last == "name" {
		text = strings.TrimSuffix(text, "name: item\n")
		if strings.HasSuffix(text, "- ") {
			text += "beside: text\n"
		}
	}
	if hollow == Absent {
		return text
	}
	return text + strings.TrimRight(indent+last+": "+hollow, " ") + "\n"
}

// drawHollowed is an object that only settings and broad patches touch.
func (p *Project) drawHollowed(name string) string {
	field := SpecFields()[p.below(len(SpecFields()), "hollow field")]
	return field.Hollowed(name, p.pick("hollow", "", "null", "~", field.Empty, field.Empty, Absent))
}
