// Package clusterctl knows what clusterctl v1.14 refuses in a provider's release:
// its version, its metadata, its components and its templates. An error means that
// clusterctl fails whatever values the user gives. A warning means that it may fail.
package clusterctl

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// ProviderType is a type of provider, as clusterctl spells it in file names.
type ProviderType string

// The types that a release treats differently.
const (
	Core           ProviderType = "core"
	Infrastructure ProviderType = "infrastructure"
)

// ProviderTypes lists every type.
const ProviderTypes = "infrastructure, bootstrap, control-plane, ipam, runtime-extension, addon, core"

// ProviderTypeOf also reads a type as clusterctl's config spells it. It returns "" for an unknown one.
func ProviderTypeOf(given string) ProviderType {
	for known := range strings.SplitSeq(ProviderTypes, ", ") {
		if given == known || strings.EqualFold(given, strings.ReplaceAll(known, "-", "")+"Provider") {
			return ProviderType(known)
		}
	}
	return ""
}

// ComponentsName is the usual name of the file that clusterctl installs.
func (t ProviderType) ComponentsName() string { return string(t) + "-components.yaml" }

// needsCRD reports whether Cluster API can use such a provider only through its own kinds.
func (t ProviderType) needsCRD() bool { return t != "runtime-extension" && t != "addon" }

// Release is the directory that a file is checked as part of.
type Release struct {
	Type          ProviderType
	Version       string
	IsDevelopment bool     // its version is a hash, so it may use images that move
	Files         []string // the names at its top level
	CheckTypes    TypeCheck
}

// file is a components file or a template, with its variables filled in.
type file struct {
	Release
	name     string
	objects  []manifest.Object
	findings []*finding.Finding
}

func (f *file) report(node *yaml.Node, format string, args ...any) *finding.Finding {
	found := finding.At(manifest.PosOf(f.name, node), format, args...)
	f.findings = append(f.findings, found)
	return found
}

// CheckTemplate checks a cluster template or a ClusterClass file.
func (r Release) CheckTemplate(name string, data []byte) []*finding.Finding {
	return r.inspect(name, data, (*file).checkTemplate)
}

func (f *file) checkTemplate() {
	for _, object := range f.objects {
		f.checkNamespaceReferences(object)
		if capi.Cluster.Is(object) && capi.Known(object.APIVersion) != nil {
			f.checkType(object, reflect.TypeFor[cluster]())
		}
		class := capi.ClassOf(object)
		isReleased := slices.Contains(f.Files, capi.ClassFile(class.Name))
		if class.Name == "" || strings.Contains(class.Name, standIn) || isReleased {
			continue
		}
		f.report(class.Path.In(object.Node), "the Cluster uses the class %q, but the release has no %s",
			class.Name, capi.ClassFile(class.Name)).
			Marking(class.Name).
			Noting(finding.Pos{},
				"`clusterctl generate cluster` fails unless the management cluster already has the class").
			Then("add the ClusterClass to release.files under that name").AsWarning()
	}
}

// CheckComponents checks a components file. isInstalled is false for one that is meant for kubectl alone.
func (r Release) CheckComponents(name string, data []byte, isInstalled bool) []*finding.Finding {
	return r.inspect(name, data, func(f *file) { f.checkComponents(isInstalled) })
}

func (f *file) checkComponents(isInstalled bool) {
	var namespaces []manifest.Object
	for _, object := range f.objects {
		f.checkNamespaceReferences(object)
		switch object.ID.Kind {
		case "Namespace":
			namespaces = append(namespaces, object)
			name := manifest.Get(object.Node, "metadata", "name")
			if object.ID.Name == "" || manifest.ScalarOf(name).Type != "string" {
				f.report(object.Node, "this Namespace has no name, so clusterctl cannot install the provider into it").
					Then("set metadata.name to a string")
			}
		case "Deployment", "DaemonSet":
			f.checkDecodes(object)
			f.checkImageNames(object)
		}
		if !f.IsDevelopment {
			f.checkImageTags(object)
		}
	}
	if isInstalled && !f.IsDevelopment {
		f.checkManagers()
	}
	hasCRD := slices.ContainsFunc(f.objects, func(object manifest.Object) bool { return object.ID.Kind == crdKind })
	if isInstalled && f.Type.needsCRD() && !hasCRD && len(f.objects) > 0 {
		f.report(nil, "%s has no CRD, and a provider of the type %s cannot work without one", f.name, f.Type).
			Then("check that release.components names the provider's own kustomization, and that it includes the CRDs").
			AsWarning()
	}
	switch {
	case len(namespaces) == 0 && len(f.objects) > 0:
		f.report(nil, "%s has no Namespace, so clusterctl cannot install it without --target-namespace", f.name).
			Then("add the provider's Namespace object").AsWarning()
	case len(namespaces) > 1:
		found := f.report(namespaces[1].Node, "%s has %d Namespace objects, and clusterctl accepts only one",
			f.name, len(namespaces)).
			Noting(finding.Pos{}, "the first two are %s and %s", describe(namespaces[0]), describe(namespaces[1])).
			Then("remove all but one; clusterctl installs every object into that namespace")
		if !isInstalled {
			found.Then("ignore this if the file is only meant for `kubectl apply`").AsWarning()
		}
	}
}

func describe(object manifest.Object) string {
	if object.ID.Name == "" {
		return "this " + cmp.Or(object.ID.Kind, "object")
	}
	if hasVariable(manifest.Get(object.Node, "metadata", "name")) {
		return "a " + object.ID.Kind
	}
	return fmt.Sprintf("%s %q", object.ID.Kind, object.ID.Name)
}
