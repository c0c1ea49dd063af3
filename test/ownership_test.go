package test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// ownedFact is a piece of text that only one package may use in its logic.
type ownedFact struct {
	pattern *regexp.Regexp
	owner   string
	others  []string // the places where the same text means something else
}

var ownedFacts = []ownedFact{
	{
		pattern: regexp.MustCompile(`\$\\?\{($|[^0-9])`), // ${1} is a group of a regular expression
		owner:   "support/placeholder/",
		others: []string{
			"adopt/shell/",                  // the shell's own variables
			"adopt/releaserule/workflow.go", // GitHub's expressions
			"engine/enginetest/",            // makes up input for tests
		},
	},
	{
		pattern: regexp.MustCompile(`v1beta`),
		owner:   "manifest/capi/",
		others:  []string{"lint/server/builtin/"}, // Kubernetes' own API versions
	},
	{pattern: regexp.MustCompile(`x-k8s\\?\.io`), owner: "manifest/capi/"},
}

func TestEachFactHasOneOwner(t *testing.T) {
	const root = "../hack/template-gen/internal/"
	testkit.Must(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			for _, misuse := range misusesIn(t, strings.TrimPrefix(filepath.ToSlash(path), root), testkit.Read(t, path)) {
				t.Error(misuse)
			}
		}
		return err
	}))
}

func TestOwnershipTellsLogicFromSentences(t *testing.T) {
	for expression, want := range map[string]int{
		`strings.Contains(text, "${")`:                    1,
		"regexp.MustCompile(`\\$\\{ or so \\w+`)":         1,
		`version == "v1beta1 or newer"`:                   1,
		`[]string{"cluster.x-k8s.io/v1beta2"}`:            2,
		`problem.Then("write it as ${NAME}")`:             0,
		`pattern.ReplaceAllString(text, "${1}")`:          0,
		`strings.Join(lines(hint("use v1beta2 now")), a)`: 0,
	} {
		if got := misusesIn(t, "cli/a.go", "package cli\nvar _ = "+expression); len(got) != want {
			t.Errorf("%s gives %q, want %d", expression, got, want)
		}
	}
}

// sentence matches a plain word with more words after it.
var sentence = regexp.MustCompile(`(^| )[a-zA-Z-]{2,} \S+ \S| [a-z]{2,} `)

// misusesIn lists the string literals of a file that hold another package's fact, unless they are sentences for users.
func misusesIn(t *testing.T, name, source string) (misuses []string) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
	testkit.Must(t, err)
	isWithin := func(dir string) bool { return strings.HasPrefix(name, dir) }
	ast.PreorderStack(file, nil, func(node ast.Node, parents []ast.Node) bool {
		literal, isLiteral := node.(*ast.BasicLit)
		if !isLiteral || literal.Kind != token.STRING {
			return true
		}
		text, err := strconv.Unquote(literal.Value)
		testkit.Must(t, err)
		if sentence.MatchString(text) && !examinesText(parents[len(parents)-1]) {
			return true
		}
		for _, fact := range ownedFacts {
			if fact.pattern.MatchString(text) && !isWithin(fact.owner) && !slices.ContainsFunc(fact.others, isWithin) {
				misuses = append(misuses, files.Position(node.Pos()).String()+": ask "+fact.owner+" in place of "+literal.Value)
			}
		}
		return true
	})
	return misuses
}

// examinesText reports whether a node is a comparison, a case, or a call of a package that searches text.
func examinesText(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.BinaryExpr:
		return node.Op != token.ADD
	case *ast.CaseClause:
		return true
	case *ast.CallExpr:
		if function, isSelector := node.Fun.(*ast.SelectorExpr); isSelector {
			owner, isName := function.X.(*ast.Ident)
			return isName && slices.Contains([]string{"strings", "bytes", "regexp", "slices"}, owner.Name)
		}
	}
	return false
}
