// Package wiring checks how the Services, webhooks and Pods of one manifest find each other.
//
// A manifest may count on what an operator or another manifest creates. So a missing
// object is a problem only if the manifest is evidently whole, or if it nearly has that object.
package wiring

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Manifest is objects that are applied together.
type Manifest struct {
	Objects []manifest.Object

	// IsComponents is set for a provider's components, which clusterctl moves into one namespace.
	IsComponents bool
	// IsWhole is set if nothing is known to be applied with it.
	IsWhole bool
}

// Place is a value of one of a manifest's objects.
type Place struct {
	Object int
	Path   manifest.Path
}

func nameOf(object int) Place      { return Place{object, manifest.Path{"metadata", "name"}} }
func namespaceOf(object int) Place { return Place{object, manifest.Path{"metadata", "namespace"}} }

// Problem is a finding that still lacks its positions.
type Problem struct {
	*finding.Finding
	At      Place
	Related Place // what Note is about
	Note    string
}

// pod is the Pod template of a workload.
type pod struct {
	manifest.Object
	index int
	path  manifest.Path // of the map that has the Pod's metadata and spec
}

func (p pod) get(keys ...string) *yaml.Node { return manifest.Get(p.path.In(p.Node), keys...) }

func (p pod) place(keys ...string) Place { return Place{p.index, slices.Concat(p.path, keys)} }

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
	pods     []pod
	problems []Problem
}

// Check returns the problems of a manifest.
func (m Manifest) Check() []Problem {
	c := &checker{Manifest: m}
	for i, o := range m.Objects {
		if path, hasPod := podPaths[o.ID.Kind]; hasPod && isBuiltIn(o) {
			c.pods = append(c.pods, pod{o, i, path})
		}
	}
	for i, o := range m.Objects {
		if isCore(o, "Service") {
			c.checkService(i)
		}
		for _, path := range serviceReferences(o) {
			c.checkWebhook(Place{i, path})
		}
	}
	c.checkPodReferences()
	return c.problems
}

func (c *checker) report(at Place, found *finding.Finding, related Place, note string) {
	c.problems = append(c.problems, Problem{Finding: found, At: at, Related: related, Note: note})
}

func (c *checker) node(at Place) *yaml.Node { return at.Path.In(c.Objects[at.Object].Node) }

func isCore(o manifest.Object, kind string) bool { return o.ID.Group == "" && o.ID.Kind == kind }

// isBuiltIn reports whether Kubernetes itself serves an object's group.
func isBuiltIn(o manifest.Object) bool {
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
	hasOperator := slices.ContainsFunc(c.Objects, func(o manifest.Object) bool {
		return !isBuiltIn(o) || o.ID.Kind == crdKind
	})
	return c.IsWhole && !hasOperator && namespace != "kube-system"
}

const crdKind = "CustomResourceDefinition"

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

// isTypo reports whether two names differ by a slip. Those that differ in a number, as md-0 and md-1, are meant to.
func isTypo(a, b string) bool {
	const lettersPerSlip, mostSlips = 5, 2
	withoutDigits := func(name string) string {
		return strings.Map(func(r rune) rune {
			if '0' <= r && r <= '9' {
				return -1
			}
			return r
		}, name)
	}
	a, b = placeholder.Plain(a), placeholder.Plain(b)
	letters := max(len(placeholder.Unfilled.Fill(a, "")), len(placeholder.Unfilled.Fill(b, "")))
	return withoutDigits(a) != withoutDigits(b) && finding.Distance(a, b) <= min(mostSlips, letters/lettersPerSlip)
}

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
