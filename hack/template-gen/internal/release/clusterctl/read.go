package clusterctl

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// standIn stands for a variable's value. It is valid in a name, an image and a plain YAML string.
const standIn = "xvariablex"

func hasVariable(node *yaml.Node) bool {
	return node != nil && strings.Contains(node.Value, standIn)
}

// shown writes a text for a message, without the word that stands for its variables.
func shown(text string) string { return strings.ReplaceAll(text, standIn, placeholder.For("…")) }

// inspect reads a file and runs check on it twice: with a placeholder for every variable, and
// with the variables' defaults. A user can override a default, so the second run only warns.
func (r Release) inspect(name string, data []byte, check func(*file)) []*finding.Finding {
	if conflict := manifest.ConflictMarker(name, data); conflict != nil {
		return finding.All(conflict)
	}
	text, err := vars.Scan(name, string(data))
	if err != nil {
		return finding.All(err)
	}
	findings, err := r.checkFilled(name, text, nil, check)
	if err != nil {
		findings = finding.All(err)
		if dependsOnValues(name, string(data), text) {
			findings[0].AsWarning().Noting(finding.Pos{},
				"the file is valid for some values of its variables, so its objects were not checked")
		}
		return findings
	}
	optional := map[string]bool{}
	for _, variable := range text.Variables() {
		if !variable.Required {
			optional[variable.Name] = true
		}
	}
	if len(optional) == 0 {
		return findings
	}
	withDefaults, err := r.checkFilled(name, text, optional, check)
	for _, found := range append(withDefaults, finding.All(err)...) {
		if slice.All(findings, func(known *finding.Finding) bool { return known.Pos.Line != found.Pos.Line }) {
			found.Noting(finding.Pos{}, "this happens when the variables have their default values")
			findings = append(findings, found.AsWarning())
		}
	}
	return findings
}

// checkFilled runs check on a text in which every variable is a placeholder, except those that are unset.
// It returns an error if the text cannot be parsed.
func (r Release) checkFilled(
	name string, text *vars.Text, unset map[string]bool, check func(*file),
) ([]*finding.Finding, error) {
	documents, err := decode(name, text, unset)
	if err != nil {
		return nil, err
	}
	f := &file{Release: r, name: name}
	if len(documents) == 0 {
		f.report(nil, "the file has no object in it").Then("fill it in, or leave it out of the release").AsWarning()
	}
	for _, document := range documents {
		f.objects = append(f.objects, manifest.NewObject(manifest.Expand(document)))
	}
	check(f)
	return f.findings, nil
}

// dependsOnValues reports whether a text is valid once some of its variables are empty,
// as it is when a variable stands for whole lines of YAML.
func dependsOnValues(name, written string, text *vars.Text) bool {
	all, startingLines := map[string]bool{}, map[string]bool{}
	for _, use := range text.Uses {
		all[use.Name] = true
		if before := strings.TrimRight(written[:use.Offset], " "); before == "" || strings.HasSuffix(before, "\n") {
			startingLines[use.Name] = true
		}
	}
	_, someEmpty := decode(name, text, startingLines)
	_, allEmpty := decode(name, text, all)
	return someEmpty == nil || allEmpty == nil
}

// decode parses a file as clusterctl does: first the variables, then each YAML document on its own.
func decode(name string, text *vars.Text, unset map[string]bool) ([]*yaml.Node, error) {
	filled, err := text.Fill(func(variable string) string {
		if unset[variable] {
			return ""
		}
		return standIn
	})
	if err != nil {
		return nil, err
	}
	if at := regexp.MustCompile(`(?m)^---[ \t\r]*[^\s#]`).FindStringIndex(filled); at != nil {
		pos := finding.Pos{File: name, Line: 1 + strings.Count(filled[:at[0]], "\n")}
		return nil, finding.At(pos, "clusterctl accepts nothing but a comment after ---").
			Then("move the rest of the line to the next line")
	}
	documents, err := manifest.Decode(name, []byte(filled))
	if err != nil {
		return nil, err
	}
	var objects []*yaml.Node
	for _, document := range documents {
		if document.Kind == yaml.ScalarNode && document.Value == standIn { // a variable that holds whole objects
			continue
		}
		if problem := checkDocument(name, document); problem != nil {
			return nil, problem
		}
		objects = append(objects, document)
	}
	return objects, checkConvertsToJSON(name, filled)
}

// checkConvertsToJSON splits a text at each --- line and converts the parts, as clusterctl does.
func checkConvertsToJSON(name, text string) error {
	line := 1
	for _, part := range regexp.MustCompile(`(?m)^---.*$`).Split(text, -1) {
		if _, err := jsonyaml.YAMLToJSON([]byte(part)); err != nil { // its message may quote a secret
			return finding.At(finding.Pos{File: name, Line: line},
				"clusterctl cannot convert the document that starts here to JSON").
				Then("look for a key that is null, a value such as .inf, a wrong !!tag or a %%YAML line")
		}
		line += strings.Count(part, "\n")
	}
	return nil
}

func checkDocument(name string, document *yaml.Node) (problem *finding.Finding) {
	if document.Kind != yaml.MappingNode {
		return finding.At(manifest.PosOf(name, document),
			"this document is not a Kubernetes object, so clusterctl cannot read the file").
			Then("remove it, or make it a comment")
	}
	manifest.Walk(document, func(_ manifest.Path, node *yaml.Node) {
		if node.Kind == yaml.AliasNode && node.Alias.Line < document.Line {
			problem = finding.At(manifest.PosOf(name, node),
				"this alias refers to an anchor in another document, which clusterctl cannot resolve").
				Then("replace the alias with the value itself")
		}
	})
	if problem != nil {
		return problem
	}
	return manifest.ComplexKey(name, document)
}
