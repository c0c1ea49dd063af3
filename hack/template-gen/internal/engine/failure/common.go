package failure

import (
	"errors"
	"os/exec"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// OfKrusty explains an error that names no step.
func OfKrusty(graph *source.Graph, err error) error {
	if known, ok := errors.AsType[*finding.Finding](err); ok {
		return known
	}
	if found := commonCause(graph, graph.Root.Pos(), err); found != nil {
		return found
	}
	if isAboutKey(err) || strings.Contains(err.Error(), "MalformedYAMLError") {
		for _, file := range graph.Files {
			if suspect := file.Suspect(); suspect != nil {
				return suspect
			}
		}
	}
	return finding.At(graph.Root.Pos(), "kustomize cannot build this: %s", graph.Reason(err)).
		Then("check the latest changes to this kustomization and its bases")
}

var helmError = memo.Regexp(`(?s)(?:Error: (.*?))?\s*:? unable to run: 'helm \w`)

// commonCause knows the errors that the loop and krusty share, and returns nil for others.
func commonCause(graph *source.Graph, pos finding.Pos, err error) error {
	text := err.Error()
	if strings.Contains(text, source.ErrRemote.Error()) {
		return finding.At(pos, "a patch puts a URL into a plugin's config, and this target may not use the network").
			Then("name a local file, or set remote: true on the target")
	}
	if strings.Contains(text, "unable to run: 'helm ") {
		if _, err := exec.LookPath(loop.HelmConfig.Command); err != nil {
			return finding.At(pos, "a Helm chart needs the helm program, which is not on PATH").
				Then("install helm 3 or 4")
		}
		reason := "it printed no error"
		if match := helmError().FindStringSubmatch(text); match != nil && match[1] != "" {
			// Reason would cut the text at a colon before a quote.
			words := strings.Fields(strings.ReplaceAll(match[1], `: "`, ` "`))
			reason = graph.Reason(errors.New(strings.Join(words, " ")))
		}
		return finding.At(pos, "helm fails on the chart: %s", reason).Then("correct the chart or its values")
	}
	for _, k := range graph.Kustomizations {
		if len(k.Spec.OpenAPI) > 0 && strings.Contains(text, "invalid schema file") {
			return finding.At(k.Pos("openapi"), "kustomize cannot use this schema: %s", graph.Reason(err)).
				Then("name a valid OpenAPI v2 document")
		}
	}
	return nil
}

var keyError = memo.Regexp(`already defined|invalid map key|unsupported type: map\[|unsupported map key`)

func isAboutKey(err error) bool { return keyError().MatchString(err.Error()) }

// badKeyOf finds the step that gave an object a key that JSON cannot hold. It returns nil if there is none.
func badKeyOf(object *loop.Object) error {
	var first *loop.Object // the first version that has such a key
	for ; object != nil && source.SuspectKey("", object.Node()) != nil; object = object.Before {
		first = object
	}
	if first == nil {
		return nil
	}
	if first.Written != nil && first.Step.Source != nil {
		if suspect := source.SuspectKey(first.Step.Source.File, first.Written); suspect != nil {
			return suspect
		}
	}
	return finding.At(first.Step.Pos,
		"this gives %s a key that YAML reads as a number or a boolean, and a key must be a string",
		idOf(first)).
		Then("quote a key such as n, yes or on, and rename a key that is a number")
}

// OfPrinter explains why an object cannot be printed.
func OfPrinter(graph *source.Graph, object *loop.Object, err error) error {
	if isAboutKey(err) {
		if found := badKeyOf(object); found != nil {
			return found
		}
	}
	problem := finding.At(object.Origin(), "kustomize cannot print %s: %s", idOf(object), graph.Reason(err)).
		Then("look for a value that does not fit its type, such as text that a replacement copies over a number")
	for ; object != nil; object = object.Before {
		if object.Step.Kind == loop.Replacement {
			return problem.Noting(object.Step.Pos, "the last replacement that changed it")
		}
	}
	return problem
}
