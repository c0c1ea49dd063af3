package processor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// checkAndMove checks that a result is YAML, and moves it to the cluster's namespace.
func (j Job) checkAndMove(ctx context.Context, filled []byte, values vars.Values) ([]byte, error) {
	documents, err := decode(j.Template.Name, filled)
	switch {
	case err != nil:
		return filled, j.explainInvalidYAML(ctx, values, err)
	case j.Cluster != nil:
		return moveToNamespace(filled, documents, cmp.Or(j.Namespace, j.Cluster[vars.Namespace]))
	}
	return filled, nil
}

// decode also refuses a map as a key, which is how YAML reads a value such as {{ x }}.
func decode(file string, data []byte) ([]*yaml.Node, error) {
	documents, err := manifest.Decode(file, data)
	for _, document := range documents {
		if complexKey := manifest.ComplexKey(file, document); complexKey != nil {
			return nil, complexKey
		}
	}
	return documents, err
}

// explainInvalidYAML finds the values that make a result malformed, by rendering with harmless ones
// in their place. The parser's message on the real result is not shown, as it may quote a secret.
func (j Job) explainInvalidYAML(ctx context.Context, values vars.Values, malformed error) error {
	harmless := map[string]string{}
	for name, node := range values {
		if node.Kind == yaml.ScalarNode && !isHarmless(node.Value) {
			harmless[name] = harmlessValue
		}
	}
	try := func() (filled []byte, documents []*yaml.Node, err error) {
		filled, err = j.Processor.Render(ctx, j.Template, vars.Merge(values, vars.Typed(harmless)))
		if err != nil {
			return nil, nil, nil
		}
		documents, err = decode(j.Template.Name, filled)
		return filled, documents, err
	}
	filled, documents, err := try()
	isManifest := slices.ContainsFunc(documents, manifest.IsMap)
	mustBeYAML := j.WantsYAML || j.Cluster != nil || isManifest
	switch {
	case !mustBeYAML:
		return nil
	case filled == nil:
		line := finding.All(malformed)[0].Pos.Line
		return finding.In(j.Template.Name, "line %d of the result is not valid YAML", line).
			Then("check the template and the values there")
	case err != nil:
		return finding.All(err)[0].Noting(finding.Pos{}, "the line is counted in the filled-in text")
	}

	breaks := func() bool {
		_, _, err := try()
		return err != nil
	}
	return j.blameValues(ctx, breakingValues(harmless, slices.Sorted(maps.Keys(harmless)), breaks))
}

// blameValues is the error for values that break the YAML, each at its first use.
func (j Job) blameValues(ctx context.Context, names []string) error {
	if len(names) == 0 { // a plugin that answers differently each time
		return finding.In(j.Template.Name, "the result is not valid YAML").
			Then("run the processor by hand, and check what it prints")
	}
	variables, _ := j.Processor.Variables(ctx, j.Template) // it has rendered
	return finding.Join(slice.Map(names, func(name string) *finding.Finding {
		pos := finding.Pos{File: j.Template.Name}
		if i := slices.IndexFunc(variables, func(v vars.Variable) bool { return v.Name == name }); i >= 0 {
			pos = variables[i].Uses[0]
		}
		return finding.At(pos, "the value of %s breaks the YAML", name).
			Then("look for a line break, a quote, a colon or a bracket in the value, and quote or encode the value")
	}))
}

// breakingValues bisects names to find those whose real value breaks the text. Real values that
// do not break it are left in, so it also finds two values that break it only together.
func breakingValues(harmless map[string]string, names []string, breaks func() bool) []string {
	for _, name := range names {
		delete(harmless, name)
	}
	if !breaks() {
		return nil
	}
	for _, name := range names {
		harmless[name] = harmlessValue
	}
	if half := len(names) / 2; half > 0 {
		first := breakingValues(harmless, names[:half], breaks)
		return slices.Concat(first, breakingValues(harmless, names[half:], breaks))
	}
	return names
}

const harmlessValue = "x"

// isHarmless reports whether a value is a plain word anywhere in YAML.
func isHarmless(value string) bool {
	isSpecial := func(r rune) bool { return !isNameRune(r) && r != '/' }
	return value != "" && value[0] != '-' && value != "..." && !strings.ContainsFunc(value, isSpecial)
}
