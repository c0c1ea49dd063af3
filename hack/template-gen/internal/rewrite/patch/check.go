package patch

import (
	"bytes"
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
	Err      error            // why they are not equal
	Requoted []diff.QuoteNote // variables whose quotes differ even with quotes: keep
	Built    []byte           // the output, if they are equal
	Order    []manifest.ID    // the objects in it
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

// Check builds a directory, and compares the result. It can then do the same with quotes: keep.
func (c *Checker) Check(dir string, want []Object, withQuotesToo bool) CheckResult {
	var result CheckResult
	wanted := Manifests(want)
	for _, keepQuotes := range slices.Compact([]bool{false, withQuotesToo}) {
		output, err := c.builder.Build(c.files, dir, engine.Options{KeepQuotes: keepQuotes})
		if err == nil && keepQuotes && bytes.Equal(output.Data, result.Built) {
			break
		}
		var built []manifest.Object
		if err == nil {
			built, err = manifest.Parse(dir, output.Data)
		}
		if err != nil {
			return CheckResult{Err: unbuildable(want[0].Pos(), err)}
		}
		compared := diff.Objects(wanted, built, diff.Options{})
		if len(compared.Changes) > 0 {
			return CheckResult{Err: Mismatch(want, wanted, built)}
		}
		result = CheckResult{Requoted: compared.Notes, Built: output.Data, Order: IDs(built)}
	}
	return result
}

// Read builds a directory, and returns its objects.
func (c *Checker) Read(dir string, keepQuotes bool) (*Stream, error) {
	output, err := c.builder.Build(c.files, dir, engine.Options{KeepQuotes: keepQuotes})
	if err != nil {
		return nil, err
	}
	return Read(dir, output.Data)
}

// InSourceOrder builds a directory as order: source does, and compares nothing.
func (c *Checker) InSourceOrder(dir string) CheckResult {
	output, err := c.builder.Build(c.files, dir, engine.Options{KeepOrder: true})
	if err != nil {
		return CheckResult{Err: err}
	}
	built, err := manifest.Parse(dir, output.Data)
	return CheckResult{Err: err, Built: output.Data, Order: IDs(built)}
}

// IDs returns the ID of each object.
func IDs(objects []manifest.Object) []manifest.ID {
	return slice.Map(objects, func(object manifest.Object) manifest.ID { return object.ID })
}

// Manifests returns objects without their text.
func Manifests(objects []Object) []manifest.Object {
	bare := make([]manifest.Object, len(objects))
	for i, object := range objects {
		bare[i] = object.Object
	}
	return bare
}

// buildObjects returns the objects of a kustomization that need not be on disk.
func buildObjects(files map[string][]byte) ([]manifest.Object, error) {
	result, err := new(engine.Builder).Build(tree.InMemory(files), ".", engine.Options{})
	if err != nil {
		return nil, err
	}
	return manifest.Parse(".", result.Data)
}

// unbuildable moves an error from files that were never written to the user's own.
func unbuildable(pos finding.Pos, err error) error {
	return finding.At(pos, "this cannot be expressed as a kustomization: %s", finding.All(err)[0].Cause).
		Then("change the object so that `kustomize build` accepts it")
}

// Mismatch says how built differs from wanted, at the lines of written, and never
// with a value, which may be a secret. It returns nil if they are equal.
func Mismatch(written []Object, wanted, built []manifest.Object) error {
	var problems []*finding.Finding
	for _, change := range diff.Objects(wanted, built, diff.Options{}).Changes {
		own := max(slices.IndexFunc(written, func(o Object) bool { return o.ID == change.ID }), 0)
		pos := written[own].Pos()
		if change.Kind != diff.Changed {
			problems = append(problems, finding.At(pos, "%s cannot be expressed: in kustomize's result it is %s", change.ID, change.Kind).
				Then("check its name, its namespace and any config.kubernetes.io annotation"))
		}
		for _, field := range change.Fields {
			at, what, next := describe(field)
			if node := at.In(written[own].Node); node != nil {
				pos.Line = node.Line
			}
			problems = append(problems, finding.At(pos, "%s of %s cannot be expressed: kustomize %s", at, change.ID, what).Then("%s", next))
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
			return at, "turns this boolean into a string", "quote the value if it is text; otherwise write true or false"
		} else if from != to {
			return at, "turns this " + from + " into a " + to, "quote the value"
		}
	}
	return at, "changes its value", "write the value as a plain or double-quoted string"
}

// WithoutNulls returns copies of objects without the fields that are null.
func WithoutNulls(objects []manifest.Object) []manifest.Object {
	objects = slices.Clone(objects)
	for i := range objects {
		objects[i].Node = manifest.Expand(objects[i].Node)
		manifest.Walk(objects[i].Node, func(_ manifest.Path, node *yaml.Node) {
			if node.Kind != yaml.MappingNode {
				return
			}
			var content []*yaml.Node
			for key, value := range manifest.Fields(node) {
				if !manifest.IsNull(value) {
					content = append(content, key, value)
				}
			}
			node.Content = content
		})
	}
	return objects
}
