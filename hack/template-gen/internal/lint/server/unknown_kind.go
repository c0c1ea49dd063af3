package server

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/builtin"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/webhooks"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// explainUnknown reports an apiVersion and kind that are surely a mistake. Providers share
// API groups, and projects share the names of kinds, so what is merely unknown is no problem.
// named holds the known kinds of the same name.
func (s *Server) explainUnknown(object partial.Field, asked *resource, named []*resource, hasMetadata bool) error {
	apiVersion, kind := object.Get("apiVersion"), object.Get("kind")
	inGroup := slice.Filter(named, func(k *resource) bool { return k.group() == asked.group() })
	if len(inGroup) > 0 {
		next := "use " + listOf(inGroup, (*resource).versionName)
		switch known := inGroup[0]; { // no case fits one of Cluster API's kinds without its CRD
		case known.kind != asked.kind:
			kind.Refuse("write "+known.kind, "is spelt in the wrong case")
		case known.isUnserved && len(inGroup) == 1:
			apiVersion.Refuse("move to another kind", "is not served, since its CRD serves no version")
		case known.builtin != nil:
			apiVersion.Refuse(next, "is %.40s, which Kubernetes does not serve", asked.versionName())
		case known.version != nil:
			apiVersion.Refuse(next, "is %.40s, which its CRD does not serve", asked.versionName())
		}
		return nil
	}
	if meant := slice.Filter(named, func(k *resource) bool { return k.kind == asked.kind && isWrongGroup(asked, k) }); len(meant) > 0 {
		apiVersion.Refuse("use "+listOf(meant, func(k *resource) string { return k.apiVersion }), "names the wrong API group for this kind")
		return nil
	}
	for _, name := range s.kindNames() {
		if !isTypo(asked.kind, name) {
			continue
		}
		similar, err := s.named(name)
		if err != nil {
			return err
		}
		mayBeMeant := func(k *resource) bool { return k.group() == asked.group() && !isOtherProvider(asked.kind, k.kind) }
		if i := slices.IndexFunc(similar, mayBeMeant); i >= 0 {
			kind.Refuse("write "+similar[i].kind, "is not a known kind")
			return nil
		}
	}
	// Some programs' config files have the apiVersion v1 too, but no metadata.
	if hasMetadata && builtin.Lacks(asked.group(), asked.kind) && (asked.group() != "" || asked.apiVersion == "v1") {
		kind.Refuse("correct apiVersion or kind", "is not one that Kubernetes serves in %.60s", asked.apiVersion)
	}
	return nil
}

func (s *Server) kindNames() []string {
	names := s.crds.Kinds()
	for _, d := range s.own {
		names = append(names, d.Kind)
	}
	for _, k := range builtin.Kinds() {
		names = append(names, k.Name)
	}
	for _, k := range webhooks.Kinds {
		names = append(names, k.Name)
	}
	return names
}

func isWrongGroup(asked, known *resource) bool {
	const slip = 2
	group := asked.group()
	isSubgroup := strings.HasSuffix(group, "."+known.group()) || strings.HasSuffix(known.group(), "."+group)
	switch {
	case known.isUnserved:
		return false
	case !strings.Contains(group, "."): // the group of a CRD has a dot
		return true
	case known.group() != capi.Group && group != capi.Group && isSubgroup:
		return false // a provider may serve a kind in a subgroup too, such as vmware.infrastructure.cluster.x-k8s.io
	case capi.IsFamily(known.group()) && (capi.IsFamily(group) || known.group() != capi.Group && capi.IsInSameDomain(group)):
		return true
	case known.builtin != nil && (capi.IsFamily(group) || builtin.Lacks(group, asked.kind)):
		return true
	}
	// cluster.k8s.io/v1alpha1 is another project's API, and no slip for cluster.x-k8s.io/v1beta2.
	return asked.versionName() == known.versionName() && finding.Distance(group, known.group()) <= slip
}

// isTypo reports whether two kinds differ by one letter, or by two letters that changed places.
func isTypo(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	if strings.ContainsAny(a+b, "0123456789") { // IPv4Pool and IPv6Pool, or Metal3Machine and MetalMachine
		return false
	}
	return max(len(a), len(b)) == 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

// isOtherProvider tells AKSCluster from AWSCluster: in a short prefix, one letter makes another name.
func isOtherProvider(asked, known string) bool {
	prefix := regexp.MustCompile(`^([A-Z]\w{1,3})(?:Cluster|Machine|Managed|Config|ControlPlane|Route)`)
	a, b := prefix.FindStringSubmatch(asked), prefix.FindStringSubmatch(known)
	return a != nil && b != nil && a[1] != b[1]
}

func listOf(resources []*resource, word func(*resource) string) string {
	var words []string
	for _, k := range resources {
		if !k.isUnserved {
			words = append(words, cmp.Or(word(k), k.apiVersion))
		}
	}
	return partial.Alternatives(words)
}
