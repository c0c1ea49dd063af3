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
	value        kubeadm.Value // absent for kubeadm's default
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
	problem := finding.At(later.value.Pos(""), "%s", cause).Then("move one of the two")
	if !earlier.value.IsSet() {
		return problem.Noting(finding.Pos{}, "that is kubeadm's default, since the template sets no %s", serviceRange)
	}
	return problem.Noting(earlier.value.Pos(""), "the %s is set here", earlier.purpose)
}

// networksOf returns the ranges of a Cluster, and then the addresses of its endpoint.
func networksOf(cluster *project.Object) []network {
	controlPlane := controlPlaneOf(cluster)
	ofCluster := kubeadm.ValueOf(cluster).Get("spec", "clusterNetwork")
	ofKubeadm := controlPlane.Get("clusterConfiguration")
	controllerManager := kubeadm.Args{Value: ofKubeadm.Get("controllerManager", "extraArgs")}
	apiServer := kubeadm.Args{Value: ofKubeadm.Get("apiServer", "extraArgs")}
	// In each list, the first value that is set wins.
	pods := []kubeadm.Value{
		controllerManager.Find("cluster-cidr").Value,
		ofKubeadm.Get("networking", "podSubnet"),
		ofCluster.Get("pods", "cidrBlocks"),
	}
	services := []kubeadm.Value{
		apiServer.Find("service-cluster-ip-range").Value,
		ofKubeadm.Get("networking", "serviceSubnet"),
		ofCluster.Get("services", "cidrBlocks"),
	}
	var networks []network
	mayBeSet := func(value kubeadm.Value) bool { return value.IsSet() || value.IsUnknown() }
	mayComeFromElsewhere := cluster.HasGap() || !controlPlane.IsComplete || controlPlane.Mentions("serviceSubnet")
	if !mayComeFromElsewhere && !apiServer.IsOpen() && !slices.ContainsFunc(services, mayBeSet) {
		networks = append(networks, network{Prefix: defaultServiceRange, purpose: serviceRange})
	}
	networks = append(networks, networksIn(slice.Find(pods, kubeadm.Value.IsSet), podRange)...)
	networks = append(networks, networksIn(slice.Find(services, kubeadm.Value.IsSet), serviceRange)...)
	for _, address := range append(endpointsOf(cluster), ofKubeadm.Get("controlPlaneEndpoint")) {
		networks = append(networks, networksIn(address, endpoint)...)
	}
	return networks
}

// defaultServiceRange is kubeadm's.
var defaultServiceRange = netip.MustParsePrefix("10.96.0.0/12")

// endpointsOf returns the values that may give a Cluster's endpoint, outside its kubeadm config.
func endpointsOf(cluster *project.Object) (addresses []kubeadm.Value) {
	own := kubeadm.ValueOf(cluster)
	for _, object := range append(kubeadm.InfrastructureOf(cluster), own) {
		addresses = append(addresses, object.Get(endpointHost...))
	}
	for _, variable := range own.Get("spec", "topology", "variables").Items() {
		if endpointVariable().MatchString(variable.Get("name").Text()) {
			addresses = append(addresses, variable.Get("value"), variable.Get("value", "host"))
		}
	}
	return addresses
}

// controlPlaneOf returns the kubeadm config of a Cluster's control plane, or an empty and incomplete config.
func controlPlaneOf(cluster *project.Object) *kubeadm.Config {
	referred := cluster.Template.ReferredBy(manifest.Get(cluster.Node, "spec", "controlPlaneRef"))
	for _, config := range kubeadm.Configs(cluster.Template) {
		isOwn := config.PatchedFor == cluster || slices.Contains(referred, config.Object)
		if isOwn && config.Role == kubeadm.ControlPlane {
			return config
		}
	}
	return &kubeadm.Config{}
}

var (
	endpointHost = manifest.Path{"spec", "controlPlaneEndpoint", "host"}
	// endpointVariable matches the names that classes give the variable for the endpoint.
	endpointVariable = memo.Regexp(`(?i)^controlPlane(Endpoint)?(Host|V?IP|IPAddr(ess)?)?$`)
)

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
