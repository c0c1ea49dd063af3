package replay

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// referrers are the kinds in which kustomize rewrites references to other objects
// at the end of a build, with code that only krusty can call.
var referrers = []string{
	"APIService", "ClusterRole", "ClusterRoleBinding", "CronJob", "DaemonSet", "Deployment", "HorizontalPodAutoscaler",
	"Ingress", "Job", "MutatingWebhookConfiguration", "Node", "PersistentVolume", "PersistentVolumeClaim", "Pod",
	"PodTemplate", "ReplicaSet", "ReplicationController", "Role", "RoleBinding", "Service", "ServiceAccount",
	"StatefulSet", "StorageClass", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
}

// Build gives the objects that krusty would, sorted unless keepOrder is set. It
// returns false for sources that it cannot vouch for, and for any failure, so
// that krusty has the last word on both. graph must have no remote sources.
func (b *Bases) Build(graph *source.Graph, keepOrder bool) ([]*resource.Resource, bool) {
	if !IsExact(graph) {
		return nil, false
	}
	r := run{graph: graph, bases: b}
	built, err := r.finish()
	if err != nil || checkDistinct(built) != nil || slices.ContainsFunc(built.Resources(), needsKrusty) {
		return nil, false
	}
	if options := graph.Root.Spec.SortOptions; options != nil {
		keepOrder = options.Order == types.FIFOSortOrder
	}
	objects := built.Resources()
	if !keepOrder {
		sortAsKustomize(objects)
	}
	return objects, Clean(built) == nil
}

// Clean removes the annotations that kustomize keeps on objects during a build.
func Clean(objects resmap.ResMap) error {
	objects.RemoveBuildAnnotations()
	if err := objects.RemoveOriginAnnotations(); err != nil {
		return err
	}
	return objects.RemoveTransformerAnnotations()
}

func needsKrusty(object *resource.Resource) bool {
	_, isLocal := object.GetAnnotations()[konfig.IgnoredByKustomizeAnnotation]
	_, err := object.GetValidatedMetadata()
	return isLocal || err != nil || slices.Contains(referrers, object.OrgId().Kind)
}

// IsExact reports whether a graph uses only what a replay does just as krusty does.
func IsExact(graph *source.Graph) bool {
	order := graph.Root.Spec.SortOptions
	if graph.Root.IsComponent() || order != nil && (order.LegacySortOptions != nil || order.Order != types.FIFOSortOrder && order.Order != types.LegacySortOrder) {
		return false
	}
	for _, k := range graph.Kustomizations {
		// An empty path has no ref, and is an error to kustomize.
		if !usesOnlyExactFields(k.Spec) || slices.Contains(k.Spec.Resources, "") || slices.Contains(k.Spec.Components, "") {
			return false
		}
		for _, ref := range k.Refs {
			if !isExactRef(graph, k, ref) {
				return false
			}
		}
	}
	return true
}

// usesOnlyExactFields lists what is allowed, so that a field which a later
// kustomize adds is left to krusty.
func usesOnlyExactFields(spec types.Kustomization) bool {
	spec.TypeMeta, spec.MetaData, spec.SortOptions, spec.Namespace = types.TypeMeta{}, nil, nil, ""
	spec.Resources, spec.Components = nil, nil
	spec.Patches, spec.PatchesStrategicMerge, spec.PatchesJson6902 = nil, nil, nil
	spec.ConfigMapGenerator, spec.SecretGenerator, spec.GeneratorOptions = nil, nil, nil
	return reflect.ValueOf(spec).IsZero()
}

func isExactRef(graph *source.Graph, k *source.Kustomization, ref source.Ref) bool {
	// kustomize refuses some spellings of a directory that the tree would find.
	oddDots := slices.ContainsFunc(strings.Split(ref.Value, "/"), func(element string) bool { return element != ".." && strings.Contains(element, "..") })
	if oddDots || filepath.IsAbs(ref.Value) {
		return false
	}
	file := graph.YAML(k, ref)
	if file == nil {
		return true
	}
	if file.Malformed != nil || len(file.Documents) == 0 && ref.Role == source.Patch {
		return false
	}
	// An alias leaves one node in two places, which a copy of the base would part.
	return !slices.ContainsFunc(file.Documents, func(document *yaml.Node) bool {
		return hasAlias(document) || slices.Contains(referrers, manifest.Text(document, "kind"))
	})
}

func hasAlias(node *yaml.Node) bool {
	return node.Kind == yaml.AliasNode || slices.ContainsFunc(node.Content, hasAlias)
}
