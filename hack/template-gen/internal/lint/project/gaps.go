package project

import (
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/unfilled"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Certain keeps the problems that no text in a gap could fix: the unknown fields.
func Certain(gaps unfilled.Gaps, object *yaml.Node, verdict server.Verdict) server.Verdict {
	if gaps.Touch(object) {
		verdict.Problems = slice.Filter(verdict.Problems, func(p server.Problem) bool { return p.Unknown })
	}
	return verdict
}
