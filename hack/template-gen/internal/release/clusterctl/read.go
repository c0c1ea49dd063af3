package clusterctl

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// placeholder stands for a variable's value. It is valid in a name, an image and a plain YAML string.
const placeholder = "xvariablex"

func hasVariable(node *yaml.Node) bool {
	return node != nil && strings.Contains(node.Value, placeholder)
}

// read parses a file as clusterctl does: first the variables, then each YAML document on its own.
func read(name string, data []byte) *file {
	f := &file{name: name}
	if conflict := manifest.ConflictMarker(name, data); conflict != nil {
		f.findings = finding.All(conflict)
		return f
	}
	text, err := vars.Scan(name, string(data))
	if err != nil {
		f.findings = finding.All(err)
		return f
	}
	documents, err := decode(name, text, func(string) string { return placeholder })
	if f.findings = finding.All(err); err != nil && dependsOnValues(name, string(data), text) {
		for _, found := range f.findings {
			found.Noting(finding.Pos{}, "the file is valid for some values of its variables, so its objects were not checked").AsWarning()
		}
	}
	if err == nil && len(documents) == 0 {
		f.report(nil, "the file has no object in it").Then("fill it in, or leave it out of the release").AsWarning()
	}
	for _, document := range documents {
		f.objects = append(f.objects, manifest.NewObject(manifest.Expand(document)))
	}
	return f
}

// dependsOnValues reports whether a text is valid once some of its variables are empty,
// as it is when a variable stands for whole lines of YAML.
func dependsOnValues(name, written string, text *vars.Text) bool {
	startsLine := map[string]bool{}
	for _, use := range text.Uses {
		before := strings.TrimRight(written[:use.Offset], " ")
		startsLine[use.Name] = startsLine[use.Name] || before == "" || strings.HasSuffix(before, "\n")
	}
	_, someEmpty := decode(name, text, func(variable string) string {
		if startsLine[variable] {
			return ""
		}
		return placeholder
	})
	_, allEmpty := decode(name, text, func(string) string { return "" })
	return someEmpty == nil || allEmpty == nil
}

func decode(name string, text *vars.Text, value func(variable string) string) ([]*yaml.Node, error) {
	filled, err := text.Fill(value)
	if err != nil {
		return nil, err
	}
	if at := regexp.MustCompile(`(?m)^---[ \t\r]*[^\s#]`).FindStringIndex(filled); at != nil {
		return nil, finding.At(finding.Pos{File: name, Line: 1 + strings.Count(filled[:at[0]], "\n")}, "clusterctl accepts nothing but a comment after ---").
			Then("move the rest of the line to the next line")
	}
	documents, err := manifest.Decode(name, []byte(filled))
	if err != nil {
		return nil, err
	}
	var objects []*yaml.Node
	for _, document := range documents {
		if document.Kind == yaml.ScalarNode && document.Value == placeholder { // a variable that holds whole objects
			continue
		}
		if problem := checkDocument(name, document); problem != nil {
			return nil, problem
		}
		objects = append(objects, document)
	}
	return objects, nil
}

func checkDocument(name string, document *yaml.Node) (problem *finding.Finding) {
	if document.Kind != yaml.MappingNode {
		return finding.At(manifest.PosOf(name, document), "this document is not a Kubernetes object, so clusterctl cannot read the file").Then("remove it, or make it a comment")
	}
	manifest.Walk(document, func(_ manifest.Path, node *yaml.Node) {
		if node.Kind == yaml.AliasNode && node.Alias.Line < document.Line {
			problem = finding.At(manifest.PosOf(name, node), "this alias refers to an anchor in another document, which clusterctl cannot resolve").Then("write the value out")
		}
	})
	if problem != nil {
		return problem
	}
	return manifest.ComplexKey(name, document)
}
