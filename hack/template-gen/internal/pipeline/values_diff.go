package pipeline

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// redactedDiff returns the difference between a file on disk and a result in a form
// that shows no value from outside the config. The file may hold values of an earlier
// run, which are unknown here. So the difference is shown only if each line of the
// result that holds a value is in the file too, and then with placeholders.
func (r *Runner) redactedDiff(ctx context.Context, file []byte, result *Result, difference *diff.Result) *diff.Result {
	name, old, shown := result.Target.Output, string(manifest.Clean(file)), string(manifest.Clean(result.Data))
	if result.Private {
		filled, complete := shown, false
		shown = string(manifest.Clean(r.ForReports().Result(ctx, result.Target).Data))
		old, complete = redact(old, filled, shown)
		if !complete {
			return hiddenDiff(name)
		}
		options := diff.Options{QuotesCount: result.Target.Entry.KeepsQuotes()}
		difference = diff.Outputs(name, []byte(old), []byte(shown), options)
	}
	// The file may also have a value in a place that the sources no longer fill in.
	isLeftOver := func(text string) bool { return strings.Count(old, text) > strings.Count(shown, text) }
	if !difference.Differs() || slices.ContainsFunc(r.valueTexts(), isLeftOver) {
		return hiddenDiff(name)
	}
	return difference
}

// valueTexts are the lines in which values from outside the config are known to reach
// an output: as given, in base64, and as each replace fills them in.
func (r *Runner) valueTexts() (lines []string) {
	add := func(text string) {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if len(line) >= shortestValue {
				lines = append(lines, line)
			}
		}
	}
	for _, node := range r.secretValues(nil) {
		eachScalar(&node, func(scalar *yaml.Node) {
			add(scalar.Value)
			add(base64.StdEncoding.EncodeToString([]byte(scalar.Value)))
		})
	}
	for i := range r.Plan.Config.Targets {
		entry := &r.Plan.Config.Targets[i]
		for old := range entry.Replace {
			trial := &Result{Target: &plan.Target{Entry: entry}}
			if filled, _ := r.fillReplacement(trial, old); trial.Private { // one that fails has filled in nothing
				add(string(filled))
			}
		}
	}
	return lines
}

func hiddenDiff(name string) *diff.Result {
	why := finding.In(name, "the difference is hidden, because it involves values from --set or --values")
	return &diff.Result{Opaque: why.Then("--show-secrets shows it")}
}

// redact gives each line of old that holds a value the form that it has with
// placeholders. filled and shown are the new text with values and with placeholders.
func redact(old, filled, shown string) (redacted string, complete bool) {
	filledLines, shownLines := strings.Split(filled, "\n"), strings.Split(shown, "\n")
	oldLines := strings.Split(old, "\n")
	if len(filledLines) != len(shownLines) {
		return "", false
	}
	safe, expected := map[string]string{}, map[string]int{}
	for i, line := range filledLines {
		if line != shownLines[i] {
			safe[line] = shownLines[i]
			expected[line]++
		}
	}
	for i, line := range oldLines {
		if replacement, holdsValue := safe[line]; holdsValue {
			oldLines[i] = replacement
			expected[line]--
		}
	}
	for _, missing := range expected {
		if missing > 0 {
			return "", false
		}
	}
	return strings.Join(oldLines, "\n"), true
}
