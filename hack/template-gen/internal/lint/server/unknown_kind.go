package server

import (
	"cmp"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/builtin"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/webhooks"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// explainUnknown reports an apiVersion and kind that are surely a mistake. Providers share
// API groups, and projects share the names of kinds, so what is merely unknown is no problem.
// named holds the known kinds of the same name.
func (s *Server) explainUnknown(object partial.Field, asked *resource, named []*resource, hasMetadata bool) error {
	inGroup := slice.Filter(named, func(k *resource) bool { return k.group() == asked.group() })
	if len(inGroup) > 0 {
		explainWithinGroup(object, asked, inGroup)
		return nil
	}
	meant := slice.Filter(named, func(k *resource) bool { return k.kind == asked.kind && isWrongGroup(asked, k) })
	if len(meant) > 0 {
		apiVersions := listOf(meant, func(k *resource) string { return k.apiVersion })
		object.Get("apiVersion").Refuse("names the wrong API group for this kind").Then("use " + apiVersions)
		return nil
	}
	kind, err := s.intendedKind(asked)
	// Some programs' config files have the apiVersion v1 too, but no metadata.
	isKubernetes := hasMetadata && (asked.group() != "" || asked.apiVersion == "v1")
	switch {
	case err != nil:
	case kind != "":
		object.Get("kind").Refuse("is not a known kind").Then("write " + kind)
	case isKubernetes && builtin.Lacks(asked.group(), asked.kind):
		object.Get("kind").Refuse("is not one that Kubernetes serves in %.60s", asked.apiVersion).
			Then("correct apiVersion or kind")
	}
	return err
}

// explainWithinGroup is for a kind that its group has, in another case or in other versions.
// It reports no version for one of Cluster API's kinds without its CRD, which may be newer than lint.
func explainWithinGroup(object partial.Field, asked *resource, inGroup []*resource) {
	apiVersion, known := object.Get("apiVersion"), inGroup[0]
	next := "use " + listOf(inGroup, (*resource).versionName)
	switch {
	case known.kind != asked.kind:
		object.Get("kind").Refuse("is spelt in the wrong case").Then("write " + known.kind)
	case known.isUnserved && len(inGroup) == 1:
		apiVersion.Refuse("is not served, since its CRD serves no version").Then("move to another kind")
	case known.builtin != nil:
		apiVersion.Refuse("is %.40s, which Kubernetes does not serve", asked.versionName()).Then(next)
	case known.version != nil:
		apiVersion.Refuse("is %.40s, which its CRD does not serve", asked.versionName()).Then(next)
	}
}

// intendedKind returns the kind of the same group that a kind misspells, or "".
func (s *Server) intendedKind(asked *resource) (string, error) {
	for _, name := range s.kindNames() {
		if !isTypo(asked.kind, name) {
			continue
		}
		similar, err := s.named(name)
		if err != nil {
			return "", err
		}
		for _, k := range similar {
			if k.group() == asked.group() && !isOtherProvider(asked.kind, k.kind) {
				return k.kind, nil
			}
		}
	}
	return "", nil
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
	isOfProvider := capi.IsFamily(known.group()) && known.group() != capi.Group
	switch {
	case known.isUnserved:
		return false
	case !strings.Contains(group, "."): // the group of a CRD has a dot
		return true
	case known.group() != capi.Group && group != capi.Group && isSubgroup:
		return false // a provider may serve a kind in a subgroup too, such as vmware.infrastructure.cluster.x-k8s.io
	case capi.IsFamily(known.group()) && capi.IsFamily(group), isOfProvider && capi.IsInSameDomain(group):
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

var shortPrefix = memo.Regexp(`^([A-Z]\w{1,3})(?:Cluster|Machine|Managed|Config|ControlPlane|Route)`)

// isOtherProvider tells AKSCluster from AWSCluster: in a short prefix, one letter makes another name.
func isOtherProvider(asked, known string) bool {
	a, b := shortPrefix().FindStringSubmatch(asked), shortPrefix().FindStringSubmatch(known)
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
