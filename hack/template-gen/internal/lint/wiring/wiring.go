// Package wiring checks how the Services, webhooks and Pods of one manifest find each other.
//
// A manifest may count on what an operator or another manifest creates. So a missing
// object is a problem only if the manifest is evidently whole, or if it nearly has that object.
package wiring

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Manifest is objects that are applied together.
type Manifest struct {
	Objects []*project.Placed

	// IsComponents is set for a provider's components, which clusterctl moves into one namespace.
	IsComponents bool
	// IsWhole is set if nothing is known to be applied with it.
	IsWhole bool
}

// place is a value of one of a manifest's objects.
type place struct {
	*project.Placed
	path manifest.Path
}

func nameOf(o *project.Placed) place      { return place{o, manifest.Path{"metadata", "name"}} }
func namespaceOf(o *project.Placed) place { return place{o, manifest.Path{"metadata", "namespace"}} }

func (p place) below(keys ...string) place { return place{p.Placed, slices.Concat(p.path, keys)} }

func (p place) get(keys ...string) *yaml.Node { return p.below(keys...).path.In(p.Node) }

func (p place) pos() finding.Pos { return p.Report(p.path, &finding.Finding{}).Pos }

// pod is the map that has the metadata and the spec of a workload's Pods.
type pod struct{ place }

var podPaths = map[string]manifest.Path{
	"Pod":         {},
	"Deployment":  {"spec", "template"},
	"DaemonSet":   {"spec", "template"},
	"StatefulSet": {"spec", "template"},
	"ReplicaSet":  {"spec", "template"},
	"Job":         {"spec", "template"},
	"CronJob":     {"spec", "jobTemplate", "spec", "template"},
}

type checker struct {
	Manifest
	pods  []pod
	found []*finding.Finding
}

// Check returns the problems of a manifest.
func (m Manifest) Check() []*finding.Finding {
	c := &checker{Manifest: m}
	for _, o := range m.Objects {
		if path, hasPod := podPaths[o.ID.Kind]; hasPod && isBuiltIn(o) {
			c.pods = append(c.pods, pod{place{o, path}})
		}
	}
	for _, o := range m.Objects {
		if isCore(o, "Service") {
			c.checkService(o)
		}
		for _, path := range serviceReferences(o) {
			c.checkWebhook(place{o, path})
		}
	}
	c.checkPodReferences()
	return c.found
}

func (c *checker) report(at place, f *finding.Finding) {
	c.found = append(c.found, at.Report(at.path, f))
}

func isCore(o *project.Placed, kind string) bool { return o.ID.Group == "" && o.ID.Kind == kind }

// isBuiltIn reports whether Kubernetes itself serves an object's group.
func isBuiltIn(o *project.Placed) bool {
	return !strings.Contains(o.ID.Group, ".") || strings.HasSuffix(o.ID.Group, ".k8s.io")
}

// mayShareNamespace allows for an object without a namespace, which gets the one that it is applied to.
func (c *checker) mayShareNamespace(a, b string) bool {
	return c.IsComponents || a == "" || b == "" || placeholder.MayEqual(a, b)
}

// ownsNamespace reports whether the manifest evidently brings all that runs in a namespace. An
// operator may create more, as a CRD or a custom object shows, and kube-system has the cluster's own Pods.
func (c *checker) ownsNamespace(namespace string) bool {
	if !slices.ContainsFunc(c.pods, func(p pod) bool { return c.mayShareNamespace(p.ID.Namespace, namespace) }) {
		return false
	}
	if c.IsComponents {
		return c.IsWhole
	}
	hasOperator := slices.ContainsFunc(c.Objects, func(o *project.Placed) bool {
		return !isBuiltIn(o) || o.ID.Kind == crd.Kind
	})
	return c.IsWhole && !hasOperator && namespace != "kube-system"
}

// mayBeOneName reports whether two names may be filled in alike. If they have the same variables, the rest must agree.
func mayBeOneName(a, b string) bool {
	variables := func(name string) []string {
		return slice.Map(placeholder.Uses(name), func(use *placeholder.Use) string { return use.Name })
	}
	if used := variables(a); len(used) > 0 && slices.Equal(used, variables(b)) {
		return placeholder.Same(a, b)
	}
	return placeholder.MayEqual(a, b)
}

// isTypo reports whether two names differ by a few edits, or in the order of their letters.
// Names that differ only in a number, such as md-0 and md-1, differ on purpose.
func isTypo(a, b string) bool {
	const lettersPerEdit, mostEdits = 5, 2
	a, b = placeholder.Plain(a), placeholder.Plain(b)
	if digits().ReplaceAllString(a, "") == digits().ReplaceAllString(b, "") {
		return false
	}
	sorted := func(name string) string { return string(slices.Sorted(slices.Values([]rune(name)))) }
	letters := max(len(placeholder.Unfilled.Fill(a, "")), len(placeholder.Unfilled.Fill(b, "")))
	edits := min(mostEdits, letters/lettersPerEdit)
	return finding.Distance(a, b) <= edits || edits > 0 && sorted(a) == sorted(b)
}

var digits = memo.Regexp(`\d`)

// isRenamed reports whether one name is the other with a prefix or a suffix, as when kustomize renames only one side.
func isRenamed(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return strings.HasPrefix(b, a+"-") || strings.HasSuffix(b, "-"+a)
}

// isTypoAfterPrefix reports whether a reference misspells the name that an object had before it got a prefix.
func isTypoAfterPrefix(reference, name string) bool {
	_, rest, hasPrefix := strings.Cut(name, "-")
	return hasPrefix && (isTypo(reference, rest) || isTypoAfterPrefix(reference, rest))
}
