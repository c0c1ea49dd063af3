package fields

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/test/testkit"
)

// kustomizeTables reads the tables from the source of the pinned module, which does not export them.
func kustomizeTables(t *testing.T) *Tables {
	module := testkit.Run(t, testkit.Command(".", "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/kustomize/api")).Want(t, 0)
	files, err := filepath.Glob(filepath.Join(strings.TrimSpace(module.Stdout), "internal/konfig/builtinpluginconsts/*.go"))
	testkit.Must(t, err)
	constants := map[string]ast.Expr{}
	for _, file := range files {
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, 0)
		testkit.Must(t, err)
		for node := range ast.Preorder(parsed) {
			if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
				constants[spec.Names[0].Name] = spec.Values[0]
			}
		}
	}
	var textOf func(ast.Expr) string
	textOf = func(expression ast.Expr) string {
		switch e := expression.(type) {
		case *ast.BinaryExpr:
			return textOf(e.X) + textOf(e.Y)
		case *ast.Ident:
			return textOf(constants[e.Name])
		}
		return strings.Trim(expression.(*ast.BasicLit).Value, "`")
	}
	var all string
	for _, expression := range constants {
		if text := textOf(expression); !strings.HasPrefix(strings.TrimSpace(text), "-") { // else it is a part of another
			all += text
		}
	}
	tables, err := Parse([]byte(all))
	testkit.Must(t, err)
	return tables
}

func lines(tables *Tables) (all []string) {
	add := func(table string, list types.FsSlice) {
		for _, field := range list {
			all = append(all, table+" "+field.String())
		}
	}
	for i, list := range tables.lists() {
		add(reflect.TypeFor[Tables]().Field(i).Name, *list)
	}
	for _, reference := range tables.References {
		add(reference.String(), reference.From)
	}
	slices.Sort(all)
	return all
}

func TestTheBuiltInTablesAreThoseOfThePinnedKustomize(t *testing.T) {
	got, want := lines(BuiltIn()), lines(kustomizeTables(t))
	for _, line := range slices.Concat(got, want) {
		if slices.Contains(got, line) != slices.Contains(want, line) {
			t.Errorf("%s (in kustomize: %v)", line, slices.Contains(want, line))
		}
	}
	if len(got) != len(want) || len(want) < 300 {
		t.Errorf("%d entries, and kustomize has %d", len(got), len(want))
	}
}

// Package loop relies on this, to skip the merge for a kustomization that adds nothing.
func TestMergingTheBuiltInTablesChangesNothing(t *testing.T) {
	for _, first := range []*Tables{None, BuiltIn()} {
		merged, err := first.With(BuiltIn())
		testkit.Must(t, err)
		if !reflect.DeepEqual(merged, BuiltIn()) {
			t.Error("the merged tables differ")
		}
	}
}

func TestATypeThatContainsItselfIsAnError(t *testing.T) {
	_, err := ParseCRDs([]byte(`{"a.Tree": {"Schema": {"properties": {"apiVersion": {}, "kind": {}, "metadata": {}, "child": {"$ref": "a.Tree"}}}}}`))
	if err == nil || err.Error() != "the type a.Tree contains itself" {
		t.Errorf("got %v", err)
	}
}
