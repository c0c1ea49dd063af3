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
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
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
	own := slice.Map(t.Objects, (*project.Object).Placed)
	for _, o := range slices.Concat(own, addonsOf(t).objects(), mastersInTexts(t)) {
		for _, at := range masterSelectors(o.Node) {
			problem := finding.New(
				"the %s %q selects nodes by the label %s, which kubeadm does not set from Kubernetes %s on",
				o.ID.Kind, o.ID.Name, masterLabel, withoutMasterLabel)
			problem.Then("select %s, and tolerate that taint too", controlPlaneLabel).Marking(masterLabel)
			found = append(found, o.Report(at, problem))
		}
	}
	if len(found) > 0 && setsMasterLabel(t) {
		return nil
	}
	return found
}

// mastersInTexts reads the YAML that may name the label in a chart's values, or in a node's files.
func mastersInTexts(t *project.Template) (objects []*project.Placed) {
	texts := slice.FlatMap(kubeadm.Configs(t), (*kubeadm.Config).Texts)
	for _, proxy := range t.OfKind("HelmChartProxy") {
		texts = append(texts, kubeadm.ValueOf(proxy).Get("spec", "valuesTemplate"))
	}
	hasLabel := func(text kubeadm.Value) bool { return strings.Contains(text.Text(), masterLabel) }
	for _, text := range slice.Filter(texts, hasLabel) {
		objects = append(objects, objectsIn(text, text.Text(), 0)...)
		for firstLine, body := range hereDocuments(text.Text()) {
			objects = append(objects, objectsIn(text, body, firstLine)...)
		}
	}
	return objects
}

// objectsIn reads the YAML in a part of a text. The part starts on firstLine, counted from 0.
func objectsIn(text kubeadm.Value, part string, firstLine int) []*project.Placed {
	return slice.Map(yamlWithin(part), func(document *yaml.Node) *project.Placed {
		o := manifest.NewObject(document)
		if o.ID.Kind == "" {
			o.ID = text.Source().Object.ID
		}
		report := func(at manifest.Path, f *finding.Finding) *finding.Finding {
			f.Pos = text.PosAt(lineStart(text.Text(), firstLine+at.Line(document)-1), masterLabel)
			return f
		}
		return &project.Placed{Object: o, Report: report}
	})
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
		slices.ContainsFunc(kubeadm.Configs(t), labelsNodes) || slices.ContainsFunc(t.Values(), labelsMachines)
}

// masterSelectors returns the paths at which an object's Pods insist on the label.
func masterSelectors(object *yaml.Node) (found []manifest.Path) {
	manifest.Walk(object, func(at manifest.Path, node *yaml.Node) {
		if len(at) == 0 {
			return
		}
		switch key := at[len(at)-1]; {
		case len(at) > 1 && strings.HasSuffix(at[len(at)-2], "odeSelector") && placeholder.Same(key, masterLabel):
			isRemoved := manifest.IsNull(node) && manifest.Get(object, "kind") == nil // in a chart's values
			if !isRemoved {
				found = append(found, slices.Clone(at))
			}
		case key == "nodeSelectorTerms":
			expressions := slice.Map(manifest.Items(node), masterExpression)
			if len(expressions) > 0 && !slices.Contains(expressions, -1) { // a node needs to meet only one term
				found = append(found, at.Index(0).Key("matchExpressions").Index(expressions[0]).Key("key"))
			}
		}
	})
	return found
}

// masterExpression returns the index of the expression by which a term needs the label, or -1.
func masterExpression(term *yaml.Node) int {
	return slices.IndexFunc(manifest.Items(manifest.Get(term, "matchExpressions")), func(expression *yaml.Node) bool {
		operator := manifest.Text(expression, "operator")
		needsKey := operator == "Exists" || operator == "In"
		return needsKey && placeholder.Same(manifest.Text(expression, "key"), masterLabel)
	})
}
