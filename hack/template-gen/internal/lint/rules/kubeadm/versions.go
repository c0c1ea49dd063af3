package kubeadm

import (
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/kube"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
)

// Versions is the versions of Kubernetes that something must work with.
type Versions struct {
	Minors kube.Versions
	// IsAssumed is set if neither the template nor the config names them.
	IsAssumed bool
}

// With returns the versions of both.
func (v Versions) With(other Versions) Versions {
	return Versions{v.Minors.With(other.Minors), v.IsAssumed || other.IsAssumed}
}

// Note says which versions a finding is about, and why those.
func (v Versions) Note() string {
	if v.IsAssumed {
		return "lint tried Kubernetes " + v.Minors.String() + ", since the version is left open; " +
			"lint.kubernetes in the config names another range"
	}
	return "the template is for Kubernetes " + v.Minors.String()
}

// supported returns the range that users may choose from.
func supported(t *project.Template) Versions {
	if minors := kube.ParseRange(t.Project.Settings.Kubernetes); minors != nil {
		return Versions{Minors: minors}
	}
	return Versions{kube.Newest(), true}
}

// versionsFor returns what some version fields may stand for. A variable may be its default, or any supported version.
func versionsFor(t *project.Template, fields ...*yaml.Node) (versions Versions) {
	for _, field := range fields {
		if minor, isFixed := kube.MinorOf(manifest.Text(field)); isFixed {
			versions = versions.With(Versions{Minors: kube.Versions{minor}})
			continue
		}
		versions = versions.With(supported(t))
		if minor, hasDefault := kube.MinorOf(Known(field)); hasDefault {
			versions = versions.With(Versions{Minors: kube.Versions{minor}})
		}
	}
	if len(fields) == 0 {
		return supported(t)
	}
	return versions
}

// ClusterVersions returns the versions of the control planes that a template creates.
func ClusterVersions(t *project.Template) Versions {
	var fields []*yaml.Node
	for _, o := range t.Objects {
		switch version := manifest.Get(o.Node, "spec", "version"); {
		case capi.ClassOf(o.Manifest()).Name != "":
			fields = append(fields, topologyVersion(o))
		case o.ID.Group == capi.ControlPlaneGroup && version != nil:
			fields = append(fields, version)
		}
	}
	return versionsFor(t, fields...)
}

func topologyVersion(cluster *project.Object) *yaml.Node {
	return manifest.Get(cluster.Node, "spec", "topology", "version")
}
