package loop

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// The limits on the value that one replacement copies. A replacement that copies
// a value into itself doubles it, and a few dozen of them would fill any memory.
const (
	MaxCopiedValues = 200_000
	MaxCopiedBytes  = 16 << 20
)

// ErrCopiesTooMuch is the error of a replacement that is past those limits.
var ErrCopiesTooMuch = errors.New("the replacement copies too much")

// findSource notes the value that a replacement copies, and checks it against the limits.
func (l layer) findSource(change *Change, one types.Replacement, writes map[*Object][][]string) error {
	if one.Source == nil {
		return nil
	}
	matches := func(id resid.ResId) bool {
		// A new Gvk does not know that its kind has no namespace, and nor does kustomize here.
		id.Gvk = resid.Gvk{Group: id.Group, Version: id.Version, Kind: id.Kind}
		return id.IsSelectedBy(one.Source.ResId)
	}
	found := l.everHaving(matches)
	if len(found) != 1 {
		return nil // the filter fails
	}
	from, path := l.objects[found[0]], splitFieldPath(one.Source.FieldPath)
	value, _ := kyaml.NewRNode(from.Node()).Pipe(kyaml.Lookup(path...))
	if value.IsNil() {
		return nil
	}
	change.From, change.Copied = []*Object{from}, value.YNode()
	values, bytes := sizeOf(change.Copied)
	for _, target := range writes[from] {
		if !manifest.Path(target).HasPrefix(path) {
			continue
		}
		// Each copy into the value itself can double it.
		places, _ := kyaml.NewRNode(from.Node()).Pipe(&kyaml.PathMatcher{Path: target})
		doublings := min(max(len(places.Content()), 1), 30)
		if len(target) == len(path) && !slices.ContainsFunc(one.Targets, hasDelimiter) {
			doublings = 0
		}
		values, bytes = min(values<<doublings, 2*MaxCopiedValues), min(bytes<<doublings, 2*MaxCopiedBytes)
	}
	if values > MaxCopiedValues || bytes > MaxCopiedBytes {
		return ErrCopiesTooMuch
	}
	return nil
}

func hasDelimiter(target *types.TargetSelector) bool {
	return target != nil && target.Options != nil && target.Options.Delimiter != ""
}

func sizeOf(root *yaml.Node) (values, bytes int64) {
	for node := range manifest.Nodes(root) {
		values++
		bytes += int64(len(node.Value))
	}
	return values, bytes
}
