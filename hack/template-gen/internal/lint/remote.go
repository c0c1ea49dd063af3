package lint

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// adviseOnRemoteFiles adapts the findings in files that the user cannot edit.
func adviseOnRemoteFiles(found []*finding.Finding) {
	for _, f := range found {
		if slices.ContainsFunc(f.Fixes, func(fix finding.Fix) bool { return tree.IsRemote(fix.Pos.File) }) {
			f.Fixes = nil
		}
		if !tree.IsRemote(f.Pos.File) {
			continue
		}
		if f.Rule == rules.DeadPatch { // it may match in other projects
			f.AsWarning()
		}
		f.Notes = slices.Clone(f.Notes)
		f.Noting(finding.Pos{}, "this file is remote: fix it upstream, patch the result, or list its URL under lint.ignore")
	}
}
