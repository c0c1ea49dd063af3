package capi

import (
	"slices"
	"strings"
)

// MetadataAPIVersion is the apiVersion of a provider's metadata.yaml.
const MetadataAPIVersion = ClusterctlGroup + "/v1alpha3"

// Contracts returns the provider contracts that Cluster API accepts, the one that it prefers first.
func Contracts() (names []string) {
	for _, version := range slices.Backward(Versions) {
		names = append(names, version.Name)
	}
	return names
}

// ContractNames lists the Contracts for a message.
func ContractNames() string { return strings.Join(Contracts(), " or ") }

// ContractLabel is the label with which a CRD lists its versions that implement a contract, joined by _.
func ContractLabel(contract string) string { return Group + "/" + contract }

// contractKinds gives the endings of the kinds that Cluster API's controllers follow references to,
// by the first word of their group.
var contractKinds = map[string][]string{
	"infrastructure": {"Cluster", "Machine", "MachinePool", "ControlPlane"},
	"bootstrap":      {"Config"},
	"controlplane":   {"ControlPlane"},
}

// NeedsContractLabel reports whether a Cluster, a Machine or a class refers to a provider's kind, going by its name.
func (k Kind) NeedsContractLabel() bool {
	name := strings.TrimSuffix(k.Name, "Template")
	endsIn := func(ending string) bool { return strings.HasSuffix(name, ending) }
	return slices.ContainsFunc(contractKinds[k.role()], endsIn)
}
