package server

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/builtin"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/webhooks"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// resource is what lint knows of one version of a kind. That may be nothing but its name.
type resource struct {
	apiVersion, kind string

	version    *crd.Version
	builtin    *builtin.Kind
	webhooks   *webhooks.Kind
	isOld      bool // the CRD is from a Cluster API that lacked the newest version
	isFromGo   bool
	isUnserved bool // the CRD serves no version
}

func (k *resource) group() string { return manifest.GroupOf(k.apiVersion) }

func (k *resource) versionName() string { return k.apiVersion[strings.Index(k.apiVersion, "/")+1:] }

// lacksWebhooks reports whether it is one of Cluster API's own kinds, in a version that lint has no rules for.
func (k *resource) lacksWebhooks() bool {
	kind := capi.Kind{Group: k.group(), Name: k.kind}
	isOwn := slices.ContainsFunc(webhooks.Kinds, func(own webhooks.Kind) bool { return own.Kind == kind })
	return isOwn && k.webhooks == nil
}

func (k *resource) schema() *Schema {
	switch {
	case k.builtin != nil:
		return schemaOfType(k.builtin.Type)
	case k.version != nil && k.version.Schema != nil:
		if schema := schemaByDigest(k.version.Digest(), k.version.Schema); schema.err == nil {
			return schema
		}
	}
	return nil
}

func (k *resource) nameFormat() *partial.Format {
	switch {
	case k.builtin != nil:
		return &k.builtin.NameFormat
	case k.version != nil || capi.IsFamily(k.group()):
		return &partial.Name
	}
	return nil // an aggregated API has its own rules
}

// named returns the known versions of a kind, in any group and whatever the kind's case.
func (s *Server) named(kind string) ([]*resource, error) {
	var found []*resource
	for i, k := range builtin.Kinds() {
		if strings.EqualFold(k.Name, kind) {
			found = append(found, &resource{apiVersion: k.APIVersion, kind: k.Name, builtin: &builtin.Kinds()[i]})
		}
	}
	if kind == crd.Kind { // every file of CRDs has that word
		return found, nil
	}
	installed, err := s.crds.Named(kind)
	for _, d := range slices.Concat(s.own, installed) {
		if !strings.EqualFold(d.Kind, kind) {
			continue
		}
		for _, k := range resourcesOf(d) {
			isCopy := slices.ContainsFunc(found, func(other *resource) bool { return other.apiVersion == k.apiVersion })
			if k.isUnserved || !isCopy {
				found = append(found, k)
			}
		}
	}
	return withWebhooks(found, kind), err
}

func resourcesOf(d *crd.Definition) []*resource {
	if len(d.Versions) == 0 {
		return []*resource{{apiVersion: d.Group + "/", kind: d.Kind, isUnserved: true}}
	}
	isOld := !slices.ContainsFunc(d.Versions, func(v *crd.Version) bool { return v.Name == capi.Newest().Name })
	return slice.Map(d.Versions, func(v *crd.Version) *resource {
		apiVersion := d.Group + "/" + v.Name
		return &resource{apiVersion: apiVersion, kind: d.Kind, version: v, isOld: isOld, isFromGo: d.IsFromGo}
	})
}

// withWebhooks adds what is known of Cluster API's own kinds, with or without their CRDs.
func withWebhooks(found []*resource, kind string) []*resource {
	i := slices.IndexFunc(webhooks.Kinds, func(k webhooks.Kind) bool { return strings.EqualFold(k.Name, kind) })
	if i < 0 {
		return found
	}
	own := &webhooks.Kinds[i]
	hasCRD := slices.ContainsFunc(found, func(k *resource) bool { return k.group() == own.Group })
	for _, version := range capi.Versions {
		apiVersion := own.Group + "/" + version.Name
		if !hasCRD {
			found = append(found, &resource{apiVersion: apiVersion, kind: own.Name})
		}
		for _, k := range found {
			if k.apiVersion == apiVersion {
				k.webhooks = own
			}
		}
	}
	return found
}

// resolve returns the resources that an object may be, or else why no cluster would know it.
// It returns neither for a document that is not meant as an object.
func (s *Server) resolve(node *yaml.Node) (candidates []*resource, problems []Problem, err error) {
	header := map[string]any{}
	for _, key := range []string{"apiVersion", "kind"} {
		if value := manifest.Get(node, key); value != nil && value.Kind == yaml.ScalarNode {
			header[key] = partial.Decode(value, partial.Defaults)
		}
	}
	object := partial.Root(header, &problems)
	apiVersion, kind := object.Get("apiVersion"), object.Get("kind")
	if !apiVersion.IsSet() || !kind.IsSet() {
		if apiVersion.IsSet() != kind.IsSet() && manifest.Text(node, "metadata", "name") != "" {
			object.Need("apiVersion", "kind")
		}
		return nil, problems, nil
	}
	kindName, isKnown := kind.Text()
	if !isKnown {
		return []*resource{{}}, nil, nil
	}
	named, err := s.named(kindName)
	if err != nil {
		return nil, nil, err
	}
	written, isKnown := apiVersion.Text()
	unknown, hasVariable := apiVersion.Value.(partial.Unknown)
	if hasVariable {
		written = unknown.Fill(placeholder.For(""))
	}
	for _, k := range named {
		hasVersion := k.apiVersion == written || hasVariable && unknown.Shape().Fits(k.apiVersion)
		if k.kind == kindName && !k.isUnserved && hasVersion {
			candidates = append(candidates, k)
		}
	}
	if len(candidates) > 0 {
		return candidates, nil, nil
	}
	asked := &resource{apiVersion: written, kind: kindName}
	if isKnown || asked.group() != "" && !placeholder.Has(asked.group()) {
		err = s.explainUnknown(object, asked, named, manifest.Get(node, "metadata") != nil)
	}
	if len(problems) > 0 {
		return nil, problems, err
	}
	return []*resource{asked}, nil, err
}
