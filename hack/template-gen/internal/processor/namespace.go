package processor

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// clusterScoped are the kinds that clusterctl gives no namespace. It gives one to every other.
var clusterScoped = []string{
	"CSIDriver", "CSINode", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding",
	"CustomResourceDefinition", "MutatingWebhookConfiguration", "Namespace", "Node", "PersistentVolume",
	"PodSecurityPolicy", "PriorityClass", "RuntimeClass", "StorageClass", "ValidatingWebhookConfiguration",
	"VolumeAttachment",
}

// moveToNamespace does to objects what `clusterctl generate cluster` does. A text
// in which nothing has to change is kept, with its comments.
func moveToNamespace(text []byte, documents []*yaml.Node, namespace string) ([]byte, error) {
	m := &mover{namespace: namespace}
	for i, document := range documents {
		documents[i] = manifest.Expand(document)
		m.move(documents[i])
	}
	if !m.changed {
		return text, nil
	}
	return encodeStream(documents)
}

type mover struct {
	namespace string
	changed   bool
}

func (m *mover) move(object *yaml.Node) {
	kind, former := manifest.Text(object, "kind"), manifest.Text(object, "metadata", "namespace")
	if kind != "" && !slices.Contains(clusterScoped, kind) {
		m.set(field(field(object, "metadata"), "namespace"), m.namespace)
	}
	switch kind {
	case "Namespace":
		m.set(field(field(object, "metadata"), "name"), m.namespace)
	case "RoleBinding", "ClusterRoleBinding":
		for _, subject := range manifest.Items(manifest.Get(object, "subjects")) {
			if manifest.Text(subject, "namespace") != "" {
				m.set(field(subject, "namespace"), m.namespace)
			}
		}
	case "Certificate":
		for _, name := range manifest.Items(manifest.Get(object, "spec", "dnsNames")) {
			m.set(name, strings.Replace(name.Value, "."+former+".", "."+m.namespace+".", 1))
		}
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "CustomResourceDefinition":
		m.moveWebhooks(object)
	}
}

func (m *mover) moveWebhooks(object *yaml.Node) {
	if from := manifest.Get(object, "metadata", "annotations", "cert-manager.io/inject-ca-from"); from != nil {
		if _, certificate, found := strings.Cut(from.Value, "/"); found {
			m.set(from, m.namespace+"/"+certificate)
		}
	}
	conversion := manifest.Get(object, "spec", "conversion")
	clients := []*yaml.Node{
		manifest.Get(conversion, "webhook", "clientConfig"), manifest.Get(conversion, "webhookClientConfig"),
	}
	for _, webhook := range manifest.Items(manifest.Get(object, "webhooks")) {
		clients = append(clients, manifest.Get(webhook, "clientConfig"))
	}
	for _, client := range clients {
		if service := manifest.Get(client, "service"); !manifest.IsNull(service) {
			m.set(field(service, "namespace"), m.namespace)
		}
	}
}

func (m *mover) set(node *yaml.Node, text string) {
	if node.Value != text || manifest.ScalarOf(node) != manifest.ScalarOf(manifest.String(text)) {
		_ = node.Encode(text) // which cannot fail for a string, and quotes one such as no
		m.changed = true
	}
}

// field returns a mapping's value for a key, and adds it if it is missing.
func field(mapping *yaml.Node, key string) *yaml.Node {
	if mapping.Kind != yaml.MappingNode {
		*mapping = yaml.Node{Kind: yaml.MappingNode}
	}
	if manifest.Get(mapping, key) == nil {
		manifest.Set(mapping, key, manifest.String(""))
	}
	return manifest.Get(mapping, key)
}

// encodeStream writes documents with each scalar written as it was.
func encodeStream(documents []*yaml.Node) ([]byte, error) {
	for _, document := range documents {
		manifest.StripComments(document)
		for node := range manifest.Nodes(document) {
			makeEncodable(node)
		}
	}
	return manifest.Encode(documents...)
}

// makeEncodable avoids the forms that the encoder does not write back as it read them.
func makeEncodable(node *yaml.Node) {
	switch {
	case node.Kind != yaml.ScalarNode:
		node.Style = 0
	case node.Value == "" && manifest.IsNull(node):
		node.Value = "null"
	case strings.TrimLeft(node.Value, " \t\n") != node.Value:
		node.Style = yaml.DoubleQuotedStyle
	case node.Style&yaml.FoldedStyle != 0:
		node.Style = yaml.LiteralStyle
	}
}
