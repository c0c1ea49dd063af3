package source

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// A Secret's literal that is written under files, envs or resources is taken for a path.
// The errors for a path name it, so this one is caught before them.

func (f *refFinder) mayBeLiteral(role Role, value string, field []string) bool {
	return (role == Data || strings.Contains(value, "=")) && secret.Covers(f.node, field)
}

func (w *walk) namesNoFile(k *Kustomization, ref Ref) bool {
	if w.isRemote(k, ref) {
		return !w.options.Remote
	}
	entry, err := w.files.Stat(w.graph.name(k, ref.Value))
	return err != nil || entry.IsDir
}

func misplacedLiteral(ref Ref) error {
	return finding.At(ref.Pos, "this entry names no local file, and is not quoted here because it may be a Secret's literal").
		Then("correct the path, or move the entry under literals")
}
