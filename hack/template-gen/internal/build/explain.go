package build

import (
	"errors"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/tree"
)

// explain turns the library's error into a finding.
func explain(files *tree.Tree, graph *source.Graph, err error) error {
	if known, ok := errors.AsType[*finding.Finding](err); ok {
		return known
	}
	reason := strings.ReplaceAll(source.Reason(err), files.Root()+"/", "")
	return finding.At(graph.Root.Pos(), "kustomize cannot build this: %s", reason)
}
