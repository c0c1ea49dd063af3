package pipeline

import (
	"bytes"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Values from --set and --values may be credentials, and a template may encode them
// in any way. So reports are not searched for them: they are made from a second
// build, in which each such value is a placeholder.

// secretValues are the values from outside the config, less those that tell nothing:
// true, false, empty, and words that the template itself quotes. Those choose its branches.
func (r *Runner) secretValues(template []byte) vars.Values {
	secret := vars.Merge(r.options.Values)
	maps.DeleteFunc(secret, func(_ string, node yaml.Node) bool {
		return node.Kind == yaml.ScalarNode &&
			(slices.Contains([]string{"", "true", "false"}, node.Value) || bytes.Contains(template, []byte(strconv.Quote(node.Value))))
	})
	return secret
}

// HasOutsideValues reports whether --set or --values gave any value.
func (r *Runner) HasOutsideValues() bool { return len(r.options.Values) > 0 }

// fill calls render with a target's values. If the runner uses placeholders, they stand in for the secret values.
func (r *Runner) fill(target *plan.Target, secret vars.Values, render func(vars.Values) ([]byte, error)) ([]byte, error) {
	values := vars.Merge(vars.Values(target.Entry.Values), r.options.Values)
	if !r.options.Placeholders || len(secret) == 0 {
		return render(values)
	}
	if filled, err := render(vars.Merge(values, placeholders(secret, asVariable))); err == nil {
		return filled, nil
	}
	return render(vars.Merge(values, placeholders(secret, asPlainWord)))
}

var notInVariableName = regexp.MustCompile(`\W`)

// asVariable is the placeholder that lint knows may become a value of any type.
func asVariable(name, _ string) string {
	return "${" + notInVariableName.ReplaceAllString(name, "_") + "}"
}

// asPlainWord is the placeholder for places where a variable is no valid text, or a number is needed.
func asPlainWord(_, value string) string {
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		return "1"
	}
	return "hidden"
}

// placeholders replaces each scalar in the values, and keeps the shape of lists and maps.
func placeholders(values vars.Values, placeholder func(name, value string) string) vars.Values {
	hidden := vars.Values{}
	for name, node := range values {
		copied := manifest.Expand(&node)
		eachScalar(copied, func(scalar *yaml.Node) { *scalar = *manifest.String(placeholder(name, scalar.Value)) })
		hidden[name] = *copied
	}
	return hidden
}

func eachScalar(node *yaml.Node, visit func(*yaml.Node)) {
	if node.Kind == yaml.ScalarNode {
		visit(node)
	}
	for _, item := range manifest.Items(node) {
		eachScalar(item, visit)
	}
	for _, value := range manifest.Fields(node) {
		eachScalar(value, visit)
	}
}

// withoutValues returns an error of a private target in a form that quotes no value:
// the error of the build with placeholders, or else only the place.
func (r *Runner) withoutValues(ctx context.Context, target *plan.Target, err error) error {
	if err == nil || r.ForReports() == r {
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
			quotes = quotes || len(start) >= 4 && strings.Contains(err.Error(), start)
		})
	}
	return quotes
}

func failsWithValues(pos finding.Pos) error {
	return finding.At(pos, "this fails with the values from --set or --values, and the cause is hidden because it may quote a value").
		Then("run again with --show-secrets to see the cause")
}

// privateDiff compares a file on disk with a private result. The file may hold values
// of an earlier run, which are unknown here. So the difference is shown only if each
// line of the result that holds a value is in the file too, and only with placeholders.
func (r *Runner) privateDiff(ctx context.Context, onDisk []byte, result *Result, options diff.Options) *diff.Result {
	name, shown := result.Target.Output, r.ForReports().Result(ctx, result.Target)
	if redacted, complete := redact(string(manifest.Clean(onDisk)), string(result.Data), string(shown.Data)); complete {
		if difference := diff.Outputs(name, []byte(redacted), shown.Data, options); difference.Differs() {
			return difference
		}
	}
	return hiddenDiff(name)
}

func hiddenDiff(name string) *diff.Result {
	return &diff.Result{Opaque: finding.In(name, "the difference is hidden, because it involves values from --set or --values").Then("--show-secrets shows it")}
}

// redact gives each line of old that holds a value the form that it has with
// placeholders. filled and shown are the new text with values and with placeholders.
func redact(old, filled, shown string) (redacted string, complete bool) {
	filledLines, shownLines, oldLines := strings.Split(filled, "\n"), strings.Split(shown, "\n"), strings.Split(old, "\n")
	if len(filledLines) != len(shownLines) {
		return "", false
	}
	safe, expected := map[string]string{}, map[string]int{}
	var secrets []string
	for i, line := range filledLines {
		if line != shownLines[i] {
			safe[line], secrets = shownLines[i], append(secrets, differingPart(line, shownLines[i]))
			expected[line]++
		}
	}
	for i, line := range oldLines {
		if replacement, holdsValue := safe[line]; holdsValue {
			oldLines[i] = replacement
			expected[line]--
		} else if !slices.Contains(shownLines, line) && slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(line, secret) }) {
			return "", false
		}
	}
	for _, missing := range expected {
		if missing > 0 {
			return "", false
		}
	}
	return strings.Join(oldLines, "\n"), true
}

// differingPart is what is left of a without the start and the end that it shares with b.
func differingPart(a, b string) string {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a
}
