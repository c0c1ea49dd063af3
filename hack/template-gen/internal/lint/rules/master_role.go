package rules

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/kube"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules/kubeadm"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

var _ = register(Rule{
	Name:        "master-role",
	Severity:    finding.Warning,
	Description: "An addon that selects nodes by the `master` role, which kubeadm no longer sets",
	each:        masterRoles,
})

const (
	masterLabel       = "node-role.kubernetes.io/master"
	controlPlaneLabel = "node-role.kubernetes.io/control-plane"

	withoutMasterLabel kube.Minor = 24
)

func masterRoles(t *project.Template) (found []*finding.Finding) {
	if !mayUseKubeadm(t) {
		return nil
	}
	for _, o := range append(addonsOf(t).objects(), ownObjects(t)...) {
		for _, at := range masterSelectors(o.Node) {
			found = append(found, o.report(at, selectsMaster(o.ID)))
		}
	}
	for _, value := range t.Values() {
		found = append(found, masterRolesInText(value)...)
	}
	if len(found) > 0 && setsMasterLabel(t) {
		return nil
	}
	return found
}

func selectsMaster(id manifest.ID) *finding.Finding {
	return finding.New("the %s %q selects nodes by the label %s, which kubeadm does not set from Kubernetes %s on",
		id.Kind, id.Name, masterLabel, withoutMasterLabel).
		Then("select %s, and tolerate that taint too", controlPlaneLabel).Marking(masterLabel)
}

// masterRolesInText looks into YAML that one of Cluster API's objects holds as text: a chart's values, or a
// manifest among a node's files.
func masterRolesInText(value project.Value) (found []*finding.Finding) {
	text := value.Node.Value
	if value.Line != value.Node.Line || !strings.Contains(text, masterLabel) || !value.Object.IsClusterAPI() {
		return nil
	}
	for _, document := range yamlWithin(text) {
		for _, at := range masterSelectors(document) {
			problem := selectsMaster(value.Object.ID)
			problem.Pos = value.Object.PosWithin(value.Path, lineStart(text, at.Line(document)-1), masterLabel)
			found = append(found, problem)
		}
	}
	return found
}

// mayUseKubeadm is false for a template of another distribution, such as k3s, which has its own labels,
// and for a manifest that may be for any cluster.
func mayUseKubeadm(t *project.Template) bool {
	isOtherControlPlane := func(o *project.Object) bool {
		return o.ID.Group == capi.ControlPlaneGroup && !kubeadm.Holds(o)
	}
	isNamed := t.Target == nil && !slices.Contains(t.Project.AllKept(), t.Name) // as an addon is, on the command line
	isForClusterAPI := isNamed || t.IsForClusterctl() || slices.ContainsFunc(t.Objects, (*project.Object).IsClusterAPI)
	return isForClusterAPI && !slices.ContainsFunc(t.Objects, isOtherControlPlane)
}

// setsMasterLabel reports whether the nodes get the label after all: from an old kubeadm, a command or Cluster API.
func setsMasterLabel(t *project.Template) bool {
	labelsNodes := func(config *kubeadm.Config) bool { return config.Mentions("label", masterLabel) }
	labelsMachines := func(v project.Value) bool {
		return v.Object.IsClusterAPI() && slices.Contains(v.Path, "labels") && v.Path[len(v.Path)-1] == masterLabel
	}
	return slices.Max(kubeadm.ClusterVersions(t).Minors) < withoutMasterLabel ||
		slices.ContainsFunc(kubeadmConfigs(t), labelsNodes) || slices.ContainsFunc(t.Values(), labelsMachines)
}

// masterSelectors returns the paths at which an object's Pods insist on the label.
func masterSelectors(object *yaml.Node) (found []manifest.Path) {
	manifest.Walk(object, func(at manifest.Path, node *yaml.Node) {
		if len(at) == 0 {
			return
		}
		switch key := at[len(at)-1]; {
		case strings.HasSuffix(key, "odeSelector") && manifest.Get(node, masterLabel) != nil:
			found = append(found, at.Key(masterLabel))
		case key == "nodeSelectorTerms": // a node must meet one of them
			terms := manifest.Items(node)
			if len(terms) > 0 && !slices.ContainsFunc(terms, func(term *yaml.Node) bool { return masterExpression(term) < 0 }) {
				found = append(found, at.Index(0).Key("matchExpressions").Index(masterExpression(terms[0])).Key("key"))
			}
		}
	})
	return found
}

// masterExpression returns the index of the expression by which a term needs the label, or -1.
func masterExpression(term *yaml.Node) int {
	return slices.IndexFunc(manifest.Items(manifest.Get(term, "matchExpressions")), func(expression *yaml.Node) bool {
		operator := manifest.Text(expression, "operator")
		return manifest.Text(expression, "key") == masterLabel && (operator == "Exists" || operator == "In")
	})
}
