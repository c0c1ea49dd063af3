package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/test/testkit"
)

func TestSchemaFollowsTheGoTypes(t *testing.T) {
	t.Chdir(testkit.Root(t))
	testkit.Must(t, generated{schemaFile, configSchema}.update(true))
}

func TestCheckFailsUntilTheFileIsWritten(t *testing.T) {
	t.Chdir(testkit.Project(t, testkit.Files{"page.md": "old\n"}))
	page := generated{"page.md", func() (string, error) { return "new\n", nil }}
	err := page.update(true)
	left := testkit.Read(t, "page.md")
	if err == nil || !strings.Contains(err.Error(), "page.md is stale") || left != "old\n" {
		t.Fatalf("the check gave %v, and left %q", err, left)
	}
	testkit.Must(t, page.update(false))
	testkit.Must(t, page.update(true))
	testkit.Must(t, os.WriteFile("page.md", []byte("new\r\n"), 0o666))
	testkit.Must(t, page.update(true))
}

// wantVerdict holds a config against the committed schema and against the parser.
func wantVerdict(t *testing.T, text string, valid bool) {
	t.Helper()
	var committed spec.Schema
	testkit.Must(t, json.Unmarshal([]byte(testkit.Read(t, testkit.Root(t), schemaFile)), &committed))
	var document any
	testkit.Must(t, yaml.Unmarshal([]byte(text), &document))
	schemaErr := validate.AgainstSchema(&committed, document, strfmt.Default)
	_, parseErr := config.Parse(config.FileName, []byte(text))
	if (schemaErr == nil) != valid || (parseErr == nil) != valid {
		t.Errorf("want valid=%t, but the schema says %v and the parser %v, of:\n%s", valid, schemaErr, parseErr, text)
	}
}

func TestSchemaAcceptsRealConfigs(t *testing.T) {
	wantVerdict(t, testkit.Read(t, testkit.Root(t), config.FileName), true)
	for _, name := range testkit.Corpora {
		wantVerdict(t, testkit.Read(t, filepath.Join(testkit.Shared(t, "corpus"), name, config.FileName)), true)
	}
}

func TestSchemaAgreesWithTheParser(t *testing.T) {
	for text, valid := range map[string]bool{
		"{defaults: {to: b}, targets: [{from: a}]}":                                   true,
		"targets: [{file: a, to: b, processor: envsubst, values: {A: 1, B: [x]}}]":    true,
		"schemas: [crds, {module: example.test/m, path: crds, modfile: a/go.mod}]":    true,
		"processors: {dhall: {command: [dhall], timeout: 1m30s}}":                     true,
		"lint: {disable: [schema], ignore: [{rule: unused-file, paths: [a]}]}":        true,
		"release: {provider: {name: a, config: {any: [1]}}, components: {a.yaml: b}}": true,
		"version: 2":                                   false,
		"target: []":                                   false,
		"targets: [{from: a, to: b, form: c}]":         false,
		"targets: [{from: a, to: b, order: random}]":   false,
		"targets: [{from: a, to: b, keep: c}]":         false,
		"targets: [{from: a, to: b, remote: perhaps}]": false,
		"schemas: [{modul: a}]":                        false,
		"processors: {dhall: {timeout: soon}}":         false,
		"release: {components: {a.yaml: [b, c]}}":      true,
		"release: {components: {a.yaml: {b: c}}}":      false,
	} {
		wantVerdict(t, text, valid)
	}
}
