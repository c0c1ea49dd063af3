package capi

import (
	"path"
	"strings"
)

// FlavorOf returns what clusterctl's --flavor calls a file, which is empty for the default flavor.
func FlavorOf(file string) (flavor string, isFlavor bool) {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if stem == "cluster-template" {
		return "", true
	}
	if flavor, found := strings.CutPrefix(stem, "cluster-template-"); found {
		return flavor, true
	}
	return "", false
}

// role is the first word of a kind's group. A provider may have a domain of its own.
func (k Kind) role() string {
	role, _, _ := strings.Cut(k.Group, ".")
	return role
}

// IsOfProvider reports whether a kind is one of an infrastructure, bootstrap or control plane provider.
func (k Kind) IsOfProvider() bool { return contractKinds[k.role()] != nil }

// IsInfrastructure reports whether a kind is one of an infrastructure provider.
func (k Kind) IsInfrastructure() bool { return k.role() == "infrastructure" }

// IsControlPlane reports whether a kind is the control plane of a Cluster, and not the template for one.
func (k Kind) IsControlPlane() bool {
	return k.IsOfProvider() && strings.HasSuffix(k.Name, "ControlPlane")
}
