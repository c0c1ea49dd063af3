package patch

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// CheckResult is how a build compares with the objects that it should give.
type CheckResult struct {
	Err      error             // why they are not equal
	Requoted []diff.QuoteNote  // variables whose quotes differ even with quotes: keep
	Built    []byte            // the output, if they are equal
	Objects  []manifest.Object // those in it
}

// Check builds a directory of files that need not be on disk, and compares the result.
func Check(files map[string][]byte, dir string, want []Object) CheckResult {
	return NewChecker(files).Check(dir, want, true)
}

// Checker checks several directories of one set of files, and builds what they share once.
// It is safe for concurrent use.
type Checker struct {
	builder engine.Builder
	files   *tree.Tree
}

// NewChecker takes files that need not be on disk.
func NewChecker(files map[string][]byte) *Checker { return &Checker{files: tree.InMemory(files)} }

// Build builds a directory, and compares nothing. Its files were never written, so an error is put at the user's own.
func (c *Checker) Build(dir string, options engine.Options, errorsAt finding.Pos) CheckResult {
	output, err := c.builder.Build(c.files, dir, options)
	var objects []manifest.Object
	if err == nil {
		objects, err = manifest.Parse(dir, output.Data)
	}
	if err != nil {
		problem := finding.At(errorsAt, "this cannot be expressed as a kustomization: %s", finding.All(err)[0].Cause)
		return CheckResult{Err: problem.Then("change the object so that `kustomize build` accepts it")}
	}
	return CheckResult{Built: output.Data, Objects: objects}
}

// Check builds a directory, and compares the result. It can then do the same with quotes: keep.
func (c *Checker) Check(dir string, want []Object, withQuotesToo bool) (result CheckResult) {
	wanted := Manifests(want)
	for _, keepQuotes := range slices.Compact([]bool{false, withQuotesToo}) {
		result = c.Build(dir, engine.Options{KeepQuotes: keepQuotes}, want[0].Pos())
		if result.Err != nil {
			return result
		}
		compared := diff.Objects(wanted, result.Objects, diff.Options{})
		if len(compared.Changes) > 0 {
			return CheckResult{Err: Mismatch(want, wanted, result.Objects)}
		}
		result.Requoted = compared.Notes
	}
	return result
}

// Manifests returns objects without their text.
func Manifests(objects []Object) []manifest.Object {
	return slice.Map(objects, func(o Object) manifest.Object { return o.Object })
}

// Mismatch says how built differs from wanted, at the lines of written, and never
// with a value, which may be a secret. It returns nil if they are equal.
func Mismatch(written []Object, wanted, built []manifest.Object) error {
	var problems []*finding.Finding
	for _, change := range diff.Objects(wanted, built, diff.Options{}).Changes {
		own := max(slices.IndexFunc(written, func(o Object) bool { return o.ID == change.ID }), 0)
		pos := written[own].Pos()
		if change.Kind != diff.Changed {
			problem := finding.At(pos, "%s cannot be expressed: in kustomize's result it is %s", change.ID, change.Kind)
			const next = "check its name, its namespace and any config.kubernetes.io annotation"
			problems = append(problems, problem.Then(next))
		}
		for _, field := range change.Fields {
			at, what, next := describe(field)
			if node := at.In(written[own].Node); node != nil {
				pos.Line = node.Line
			}
			problem := finding.At(pos, "%s of %s cannot be expressed: kustomize %s", at, change.ID, what)
			problems = append(problems, problem.Then("%s", next))
		}
	}
	return finding.Join(problems)
}

func describe(field diff.Field) (at manifest.Path, what, next string) {
	at = field.Path
	if entries := cmp.Or(field.From, field.To); field.Kind != diff.Changed && entries.Kind == yaml.MappingNode {
		at = at.Key(entries.Content[0].Value)
	}
	switch {
	case field.Kind == diff.Removed:
		return at, "drops it", "remove the field, or give it a value"
	case field.Kind == diff.Changed && field.From.Kind == yaml.ScalarNode && field.To.Kind == yaml.ScalarNode:
		from, to := manifest.ScalarOf(field.From).Type, manifest.ScalarOf(field.To).Type
		if from == "boolean" && to == "string" {
			const quoteOrSpell = "quote the value if it is text; otherwise write true or false"
			return at, "turns this boolean into a string", quoteOrSpell
		}
		if from != to {
			return at, "turns this " + from + " into a " + to, "quote the value"
		}
	}
	return at, "changes its value", "write the value as a plain or double-quoted string"
}

// WithoutNulls returns copies of objects without the fields that are null.
func WithoutNulls(objects []manifest.Object) []manifest.Object {
	return slice.Map(objects, func(o manifest.Object) manifest.Object {
		o.Node = manifest.Expand(o.Node)
		for node := range manifest.Nodes(o.Node) {
			manifest.DeleteFields(node, func(_, value *yaml.Node) bool { return manifest.IsNull(value) })
		}
		return o
	})
}
