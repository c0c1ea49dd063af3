package rules

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules/kubeadm"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var _ = register(Rule{
	Name:        "network-overlap",
	Severity:    finding.Warning,
	Description: "Pod and Service ranges that overlap, or that hold the control plane's address",
	each:        networkOverlaps,
})

// network is a range or a single address that a template gives, as it is written or by its default.
type network struct {
	netip.Prefix // not valid for a variable without a default
	purpose      string
	value        kubeadm.Value
}

// overlaps also holds for two uses of one variable.
func (n network) overlaps(other network) bool {
	isUnknown := !n.IsValid() && !other.IsValid()
	return n.Overlaps(other.Prefix) || isUnknown && placeholder.Same(n.value.Text(), other.value.Text())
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
				if earlier.purpose != later.purpose && earlier.overlaps(later) {
					found = append(found, overlap(earlier, later))
				}
			}
		}
	}
	return found
}

func overlap(earlier, later network) *finding.Finding {
	cause := fmt.Sprintf("the %s %s overlaps the %s %s", later.purpose, later.Prefix, earlier.purpose, earlier.Prefix)
	switch {
	case !later.IsValid():
		cause = fmt.Sprintf("the %s has the same variable as the %s", later.purpose, earlier.purpose)
	case later.purpose == endpoint:
		cause = fmt.Sprintf("the %s %s lies within the %s %s", endpoint, later.Addr(), earlier.purpose, earlier.Prefix)
	}
	return finding.At(later.value.Pos(""), "%s", cause).Then("move one of the two").
		Noting(earlier.value.Pos(""), "the %s is set here", earlier.purpose)
}

// networksOf returns the ranges of a Cluster, and then the addresses of its endpoint.
func networksOf(cluster *project.Object) []network {
	spec, own := kubeadm.ValueOf(cluster).Get("spec"), clusterConfigurationOf(cluster)
	flag := func(program, name string) kubeadm.Value {
		return kubeadm.Args{Value: own.Get(program, "extraArgs")}.Find(name).Value
	}
	// The first value that is set wins over the others.
	ranges := func(purpose string, values ...kubeadm.Value) []network {
		return networksIn(slice.Find(values, kubeadm.Value.IsSet), purpose)
	}
	networks := slices.Concat(
		ranges(podRange, flag("controllerManager", "cluster-cidr"), own.Get("networking", "podSubnet"),
			spec.Get("clusterNetwork", "pods", "cidrBlocks")),
		ranges(serviceRange, flag("apiServer", "service-cluster-ip-range"), own.Get("networking", "serviceSubnet"),
			spec.Get("clusterNetwork", "services", "cidrBlocks")),
	)
	addresses := []kubeadm.Value{own.Get("controlPlaneEndpoint")}
	for _, o := range append(referredBy(cluster, "infrastructureRef"), cluster) {
		addresses = append(addresses, kubeadm.ValueOf(o).Get(endpointHost...))
	}
	for _, variable := range spec.Get("topology", "variables").Items() {
		if endpointVariable().MatchString(variable.Get("name").Text()) {
			addresses = append(addresses, variable.Get("value"), variable.Get("value", "host"))
		}
	}
	for _, address := range addresses {
		networks = append(networks, networksIn(address, endpoint)...)
	}
	return networks
}

var (
	endpointHost = manifest.Path{"spec", "controlPlaneEndpoint", "host"}
	// endpointVariable matches the names that classes give the variable for the endpoint.
	endpointVariable = memo.Regexp(`(?i)^controlPlane(Endpoint)?(Host|V?IP|IPAddr(ess)?)?$`)
)

// clusterConfigurationOf returns that section of a Cluster's kubeadm config. It may be absent.
func clusterConfigurationOf(cluster *project.Object) kubeadm.Value {
	for _, config := range kubeadm.Configs(cluster.Template) {
		isOwn := config.PatchedFor == cluster || slices.Contains(referredBy(cluster, "controlPlaneRef"), config.Object)
		if isOwn && config.Role == kubeadm.ControlPlane {
			return config.Get("clusterConfiguration")
		}
	}
	return kubeadm.Value{}
}

func referredBy(cluster *project.Object, field string) []*project.Object {
	ref := manifest.Get(cluster.Node, "spec", field)
	return slices.Clone(cluster.Template.ReferredBy(ref))
}

// networksIn reads a list, or a text with commas. It leaves out the names of hosts.
func networksIn(value kubeadm.Value, purpose string) (networks []network) {
	if !value.IsSet() {
		return nil
	}
	for _, item := range value.Items() {
		networks = append(networks, networksIn(item, purpose)...)
	}
	texts := strings.Split(value.Known(), ",")
	for _, item := range manifest.Items(vars.DefaultOf(value.Node)) { // a variable for the whole list
		texts = append(texts, item.Value)
	}
	for _, text := range texts {
		if prefix := parseNetwork(strings.TrimSpace(text)); prefix.IsValid() || placeholder.IsMasked(text) {
			networks = append(networks, network{prefix, purpose, value})
		}
	}
	return networks
}

func parseNetwork(text string) netip.Prefix {
	if host, _, err := net.SplitHostPort(text); err == nil {
		text = host
	}
	if address, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		return netip.PrefixFrom(address, address.BitLen())
	}
	prefix, _ := netip.ParsePrefix(text) // an invalid one is left out
	return prefix
}
