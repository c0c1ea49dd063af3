package pipeline

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// Values from --set and --values may be credentials, and a template may encode them
// in any way. So reports are not searched for them: they are made from a second
// build, in which each such value is a placeholder.

// shortestValue is the length below which a value would be found in any text.
const shortestValue = 4

// secretValues are the values from outside the config, except true, false, the empty text, and words that the
// template itself quotes. Those are no secrets, and a placeholder for one would change which branch is taken.
func (r *Runner) secretValues(template []byte) vars.Values {
	secret := vars.Merge(r.options.Values)
	maps.DeleteFunc(secret, func(_ string, node yaml.Node) bool {
		isQuoted := bytes.Contains(template, []byte(strconv.Quote(node.Value)))
		return node.Kind == yaml.ScalarNode && (isQuoted || slices.Contains([]string{"", "true", "false"}, node.Value))
	})
	return secret
}

// HasOutsideValues reports whether --set or --values gave any value.
func (r *Runner) HasOutsideValues() bool { return len(r.options.Values) > 0 }

type renderFunc func(vars.Values) ([]byte, error)

// fill calls render with a target's values. If the runner uses placeholders, they stand in for the secret values.
func (r *Runner) fill(target *plan.Target, secret vars.Values, render renderFunc) ([]byte, error) {
	values := vars.Merge(vars.Values(target.Entry.Values), r.options.Values)
	if !r.options.Placeholders || len(secret) == 0 {
		return render(values)
	}
	if filled, err := render(vars.Merge(values, placeholders(secret, asVariable))); err == nil {
		return filled, nil
	}
	return render(vars.Merge(values, placeholders(secret, asPlainWord)))
}

var notInVariableName = memo.Regexp(`\W`)

// asVariable is the placeholder that lint knows may become a value of any type.
func asVariable(name, _ string) string {
	return placeholder.For(notInVariableName().ReplaceAllString(name, "_"))
}

// asPlainWord is the placeholder for places where a variable is no valid text, or a number is needed.
func asPlainWord(_, value string) string {
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		return "1"
	}
	return "hidden"
}

// placeholders replaces each scalar in the values, and keeps the shape of lists and maps.
func placeholders(values vars.Values, standIn func(name, value string) string) vars.Values {
	replaced := vars.Values{}
	for name, node := range values {
		copied := manifest.Expand(&node)
		eachScalar(copied, func(scalar *yaml.Node) { *scalar = *manifest.String(standIn(name, scalar.Value)) })
		replaced[name] = *copied
	}
	return replaced
}

func eachScalar(node *yaml.Node, visit func(*yaml.Node)) {
	manifest.Walk(node, func(_ manifest.Path, value *yaml.Node) {
		if value.Kind == yaml.ScalarNode {
			visit(value)
		}
	})
}

// withoutValues returns an error of a private target in a form that quotes no value:
// the error of the build with placeholders, or else only the place.
func (r *Runner) withoutValues(ctx context.Context, target *plan.Target, err error) error {
	if err == nil || !r.HidesValues() {
		return err
	}
	if shown := r.ForReports().Result(ctx, target); shown.Failed() {
		return finding.Join(shown.Errors)
	}
	return failsWithValues(finding.All(err)[0].Pos)
}

// quotesAny reports whether the message of an error holds one of the values.
func quotesAny(err error, values vars.Values) (quotes bool) {
	for _, node := range values {
		eachScalar(&node, func(scalar *yaml.Node) {
			start, _, _ := strings.Cut(scalar.Value[:min(len(scalar.Value), 12)], "\n") // a message may be cut short
			quotes = quotes || len(start) >= shortestValue && strings.Contains(err.Error(), start)
		})
	}
	return quotes
}

func failsWithValues(pos finding.Pos) error {
	return finding.At(pos, "this fails with the values from --set or --values, "+
		"and the cause is hidden because it may quote a value").
		Then("run again with --show-secrets to see the cause")
}
