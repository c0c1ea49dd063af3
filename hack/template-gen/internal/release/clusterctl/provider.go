package clusterctl

import "strings"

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
