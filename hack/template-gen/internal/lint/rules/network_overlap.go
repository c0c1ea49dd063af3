package rules

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules/kubeadm"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

var _ = register(Rule{
	Name:        "network-overlap",
	Severity:    finding.Warning,
	Description: "Pod and Service ranges that overlap, or that hold the control plane's address",
	each:        networkOverlaps,
})

// network is a range or a single address that a template gives, as it is written or by its default.
type network struct {
	netip.Prefix
	purpose string
	object  *project.Object
	path    manifest.Path
}

const (
	podRange     = "Pod range"
	serviceRange = "Service range"
	endpoint     = "control plane's address"
)

func networkOverlaps(t *project.Template) (found []*finding.Finding) {
	for _, cluster := range t.Clusters() {
		networks := networksOf(cluster)
		for i, later := range networks {
			for _, earlier := range networks[:i] {
				if earlier.purpose != later.purpose && earlier.Overlaps(later.Prefix) {
					found = append(found, overlap(earlier, later))
				}
			}
		}
	}
	return found
}

func overlap(earlier, later network) *finding.Finding {
	problem := finding.At(later.object.Pos(later.path), "the %s %s overlaps the %s %s",
		later.purpose, later.Prefix, earlier.purpose, earlier.Prefix)
	if later.purpose == endpoint {
		problem = finding.At(problem.Pos, "the %s %s lies within the %s %s",
			endpoint, later.Addr(), earlier.purpose, earlier.Prefix)
	}
	return problem.Then("move one of the two").
		Noting(earlier.object.Pos(earlier.path), "the %s is set here", earlier.purpose)
}

// networksOf returns the ranges of a Cluster, and then the addresses of its endpoint.
func networksOf(cluster *project.Object) []network {
	infrastructure, controlPlane := referredBy(cluster, "infrastructureRef"), referredBy(cluster, "controlPlaneRef")
	inKubeadm := func(purpose string, keys ...string) []network {
		section := capi.KubeadmControlPlane.KubeadmPath().Key("clusterConfiguration")
		return networksAt(controlPlane, purpose, slices.Concat(section, keys))
	}
	// A range in the kubeadm config wins over the Cluster's.
	ranges := func(purpose, kubeadmKey, clusterKey string) []network {
		if own := inKubeadm(purpose, "networking", kubeadmKey); len(own) > 0 {
			return own
		}
		return networksAt(cluster, purpose, manifest.Path{"spec", "clusterNetwork", clusterKey, "cidrBlocks"})
	}
	return slices.Concat(
		ranges(podRange, "podSubnet", "pods"),
		ranges(serviceRange, "serviceSubnet", "services"),
		networksAt(cluster, endpoint, endpointHost),
		networksAt(infrastructure, endpoint, endpointHost),
		inKubeadm(endpoint, "controlPlaneEndpoint"),
		endpointsInTopology(cluster),
	)
}

var (
	endpointHost     = manifest.Path{"spec", "controlPlaneEndpoint", "host"}
	endpointVariable = memo.Regexp(`(?i)^controlPlane(Endpoint)?(Host|V?IP|IPAddr(ess)?)?$`)
)

// endpointsInTopology goes by the names that classes give the variable for the endpoint.
func endpointsInTopology(cluster *project.Object) (networks []network) {
	variables := manifest.Path{"spec", "topology", "variables"}
	for i, variable := range manifest.Items(variables.In(cluster.Node)) {
		if endpointVariable().MatchString(manifest.Text(variable, "name")) {
			value := variables.Index(i).Key("value")
			networks = append(networks, networksAt(cluster, endpoint, value)...)
			networks = append(networks, networksAt(cluster, endpoint, value.Key("host"))...)
		}
	}
	return networks
}

// referredBy returns nil if the template lacks the object.
func referredBy(cluster *project.Object, field string) *project.Object {
	ref := manifest.Get(cluster.Node, "spec", field)
	if found := cluster.Template.Named(manifest.Text(ref, "kind"), manifest.Text(ref, "name")); len(found) > 0 {
		return found[0]
	}
	return nil
}

// networksAt reads a list, or a text with commas. It leaves out names, and variables without a default.
func networksAt(o *project.Object, purpose string, at manifest.Path) (networks []network) {
	if o == nil || at.In(o.Node) == nil {
		return nil
	}
	node := at.In(o.Node)
	for i := range manifest.Items(node) {
		networks = append(networks, networksAt(o, purpose, at.Index(i))...)
	}
	texts := strings.Split(kubeadm.Known(node), ",")
	for _, item := range manifest.Items(vars.DefaultOf(node)) { // a variable for the whole list
		texts = append(texts, item.Value)
	}
	for _, text := range texts {
		if prefix := parseNetwork(strings.TrimSpace(text)); prefix.IsValid() {
			networks = append(networks, network{prefix, purpose, o, at})
		}
	}
	return networks
}

func parseNetwork(text string) netip.Prefix {
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		text = withPort.Addr().String()
	}
	if address, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		return netip.PrefixFrom(address, address.BitLen())
	}
	prefix, _ := netip.ParsePrefix(text) // an invalid one is left out
	return prefix
}
