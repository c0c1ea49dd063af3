package replay

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
)

// earlyKinds come first in kustomize's default order, as listed. Its other early
// kinds, and its late ones, are all referrers, which never get here.
var earlyKinds = []string{
	"Namespace", "ResourceQuota", "CustomResourceDefinition", "PodSecurityPolicy", "ConfigMap", "Secret",
	"Endpoints", "LimitRange", "PriorityClass", "PodDisruptionBudget",
}

type sortKey struct {
	rank        int
	kind, name  string
	isCoreSpace bool
}

func sortKeyOf(object *resource.Resource) sortKey {
	id := object.CurId()
	key := sortKey{
		rank:        slices.Index(earlyKinds, id.Kind),
		kind:        cmp.Or(id.Group, "~G") + "_" + cmp.Or(id.Version, "~V") + "_" + id.Kind,
		name:        cmp.Or(id.Namespace, "~X") + "|" + cmp.Or(id.Name, "~N"),
		isCoreSpace: id.Kind == types.NamespaceKind && id.Group == "",
	}
	if key.rank < 0 {
		key.rank = len(earlyKinds)
	}
	return key
}

// sortAsKustomize puts objects in the order that kustomize calls legacy. Its own
// sorter is not public.
func sortAsKustomize(objects []*resource.Resource) {
	keys := make(map[*resource.Resource]sortKey, len(objects))
	for _, object := range objects {
		keys[object] = sortKeyOf(object)
	}
	slices.SortFunc(objects, func(first, second *resource.Resource) int {
		a, b := keys[first], keys[second]
		byKind := cmp.Compare(a.kind, b.kind)
		if a.isCoreSpace || b.isCoreSpace {
			byKind = -byKind // Kubernetes' own Namespace comes before another group's
		}
		return cmp.Or(cmp.Compare(a.rank, b.rank), byKind, cmp.Compare(a.name, b.name))
	})
}
