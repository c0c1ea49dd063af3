package crd

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Definition is one CRD.
type Definition struct {
	Group, Kind string
	Versions    []*Version  // those that are served
	IsFromGo    bool        // controller-gen made it from Go types
	Pos         finding.Pos // the zero Pos for one that is not from a Set; without a line for one that was built
	IsLeftOut   bool        // the kustomization beside its file does not list that file
}

// Version is one served version of a CRD.
type Version struct {
	Definition   *Definition
	Name         string
	Schema       *yaml.Node    // may be nil
	HasStatus    bool          // as a subresource, which a create cannot set
	ReplicasPath manifest.Path // of the scale subresource, if there is one
	Digest       func() Digest
}

// Of returns the CRD that an object is, or nil.
func Of(object manifest.Object) *Definition {
	spec := manifest.Get(object.Node, "spec")
	versions := manifest.Items(manifest.Get(spec, "versions"))
	if object.ID.Kind != Kind || len(versions) == 0 { // a patch to a CRD has no versions
		return nil
	}
	d := &Definition{Group: manifest.Text(spec, "group"), Kind: manifest.Text(spec, "names", "kind")}
	d.IsFromGo = manifest.Get(object.Node, "metadata", "annotations", "controller-gen.kubebuilder.io/version") != nil
	for _, item := range versions {
		if served := manifest.Get(item, "served"); served != nil && manifest.ScalarOf(served).Value != "false" {
			d.Versions = append(d.Versions, newVersion(d, item))
		}
	}
	return d
}

func newVersion(d *Definition, item *yaml.Node) *Version {
	v := &Version{
		Definition: d,
		Name:       manifest.Text(item, "name"),
		Schema:     manifest.Get(item, "schema", "openAPIV3Schema"),
		HasStatus:  manifest.Get(item, "subresources", "status") != nil,
		Digest:     sync.OnceValue(func() Digest { return DigestOf(item) }),
	}
	if path := manifest.Text(item, "subresources", "scale", "specReplicasPath"); path != "" {
		v.ReplicasPath = strings.Split(strings.TrimPrefix(path, "."), ".")
	}
	return v
}

// Digest identifies a node as it is written. Unlike a manifest.Fingerprint it
// counts quotes, since they decide the type of a value with a variable.
type Digest [sha256.Size]byte

// DigestOf digests a node that holds no aliases.
func DigestOf(node *yaml.Node) Digest { return sha256.Sum256(appendNode(nil, node)) }

func appendNode(text []byte, node *yaml.Node) []byte {
	text = append(text, byte(node.Kind), byte(node.Style))
	text = binary.AppendUvarint(text, uint64(len(node.Content)))
	text = binary.AppendUvarint(text, uint64(len(node.Value)))
	text = append(text, node.Value...)
	text = append(text, node.Tag...)
	for _, child := range node.Content {
		text = appendNode(text, child)
	}
	return text
}
