// Package shell finds out which files a repository's shell commands generate,
// and how, without running the commands.
//
// The commands are interpreted in a model. No program is started, no file is
// written, and only the project's own files can be read. In the model,
// `kustomize build` prints a short marker that stands for the build. Pipes,
// redirections, cp and mv carry the marker along, and sed adds to what it stands
// for. In the end, each YAML file that holds markers is one Rule.
//
// Each program_*.go file stands in for some programs, and programs.go lists them.
package shell

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Flags are the flags of `kustomize build` that change what it does.
type Flags struct {
	Unrestricted, SourceOrder, Helm bool
}

// Rule is how the commands make one file. It has one of Dirs, File and Run.
type Rule struct {
	Output  string
	Dirs    []string // built, and joined with --- lines
	File    string   // copied
	Run     []string // a program that prints the file
	RunFile string   // or that writes it under this name into {out}
	Flags
	Header      string
	Replace     map[string]string // the new texts may hold << >> actions over Values
	Envsubst    bool              // every variable is filled in, from Values
	Values      map[string]string
	Overwritten bool   // a later command writes the same file from other sources
	Problem     string // why no target can do the same, if none can
	Line        int
}

// Skipped is a line that does something that no target can do.
type Skipped struct {
	Line    int
	Text    string
	Reasons []string
}

// Project is what the commands work on.
type Project struct {
	Files *tree.Tree
	Env   map[string]string // what make exports to the commands
	// Build returns what kustomize prints for a directory, or "" if that is unknown.
	Build func(dir string, flags Flags) string
	// Original returns the committed file that a generated one is a copy of, or else the name itself.
	Original func(name string) string
}

// Read interprets a shell script, or the output of `make -n`, that starts in dir.
// name is the script's path within the project, if it has one.
func (p Project) Read(ctx context.Context, dir, name, text string) ([]Rule, []Skipped) {
	text = manifest.Clean(text)
	isScript := strings.HasPrefix(text, "#!") || strings.HasSuffix(name, ".sh")
	found, skipped := p.read(ctx, dir, name, text, isScript)
	// A cd on a line of its own does nothing in make, unless .ONESHELL is set. The directories that exist decide.
	if !isScript && onlyCd.MatchString(text) {
		if other, otherSkipped := p.read(ctx, dir, name, text, true); countUsable(other) > countUsable(found) {
			return other, otherSkipped
		}
	}
	return found, skipped
}

var onlyCd = regexp.MustCompile(`(?m)^\s*(cd|pushd) [^;&]*$`)

func countUsable(found []Rule) int {
	return len(slices.DeleteFunc(slices.Clone(found), func(rule Rule) bool { return rule.Problem != "" }))
}

func (p Project) read(ctx context.Context, dir, name, text string, isScript bool) ([]Rule, []Skipped) {
	m := newModel(p)
	m.interpret(ctx, p.Files.Abs(dir), name, text, isScript)
	found := m.rules()
	var skipped []Skipped
	for _, line := range slices.Sorted(maps.Keys(m.skipped)) {
		if reasons := m.skipped[line]; len(reasons) > 0 {
			skipped = append(skipped, Skipped{line, withoutCredentials(m.lines[line]), reasons})
		}
	}
	return found, skipped
}

// Output is what a command would print, as for make's $(shell …). The parts
// that cannot be known are markers, which make a rule that uses them a problem.
func (p Project) Output(ctx context.Context, dir, command string) string {
	m := newModel(p)
	var printed strings.Builder
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	if err := m.script(&invocation{ctx: ctx, dir: p.Files.Abs(dir), stdout: &printed}, "sh", command, nil); isFatal(err) {
		return unknown
	}
	return pieceMarker.ReplaceAllString(printed.String(), unknown)
}
