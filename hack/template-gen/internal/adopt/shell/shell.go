// Package shell finds out which files a repository's shell commands generate,
// and how, without running the commands.
//
// The commands are interpreted in a model. No program is started, no file is
// written, and only the project's own files can be read. In the model,
// `kustomize build` prints a short marker that stands for the build. Pipes,
// redirections, cp and mv carry the marker along, and sed adds to what it stands
// for. In the end, each YAML file that holds markers is one Rule.
//
// The model also keeps the real text of each piece, through the edits that it knows. That
// shows what a release rule does to a provider's components.
//
// Each program_*.go file stands in for some programs, and programs.go lists them.
package shell

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Flags are the flags of `kustomize build` that change what it does.
type Flags struct {
	Unrestricted, SourceOrder, Helm bool
}

// Rule is how the commands make one file. Its source is Joined, or else one of Dirs, File and Run.
type Rule struct {
	Output  string   // "" if the Problem is that it is not known
	Dirs    []string // built, and joined with --- lines
	Joined  []string // all that is joined, if a file is among it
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
	BuiltBy     makefile.Target // whose recipe runs kustomize
}

// Skipped is a line that does something that no target can do.
type Skipped struct {
	Line    int
	Text    string
	Reasons []string
}

// Result is what some commands do.
type Result struct {
	Rules   []Rule
	Skipped []Skipped
	Reached []makefile.Target // the targets that make came to
	Files   []File            // all that they leave behind, if the project has a Version
}

// Project is what the commands work on.
type Project struct {
	Files *tree.Tree
	// Build builds a directory, with the files that the commands have written so far. The text is ""
	// if it is unknown. problem says why a target would get something else.
	Build func(dir string, flags Flags, edits []File) (built Text, problem string)
	// Original returns the committed file that a generated one is a copy of, or else the name itself.
	Original func(name string) string
	// Version is set to follow a release rule as CI would run it: on Linux, at a commit with this tag.
	Version string
	// GoReleaser is set along with Version. It returns commands that do what GoReleaser does with a config.
	GoReleaser func(given string) (config, commands string)

	printed memo.Map[[2]string, string]
}

// Script is a shell script, or the output of `make -n`.
type Script struct {
	Dir  string // where it starts
	Name string // its path within the project, if it has one
	Text string
	Env  map[string]string
}

// Read interprets a script.
func (p *Project) Read(ctx context.Context, script Script) Result {
	text := manifest.Clean(script.Text)
	read := func(isScript bool) Result {
		return p.interpret(printedAlready, func(m *model) {
			m.interpret(ctx, p.Files.Abs(script.Dir), script.Name, text, script.Env, isScript)
		})
	}
	isScript := strings.HasPrefix(text, "#!") || strings.HasSuffix(script.Name, ".sh")
	result := read(isScript)
	// A cd on a line of its own does nothing in make, unless .ONESHELL is set. The directories that exist decide.
	if !isScript && onlyCd().MatchString(text) {
		if other := read(true); countUsable(other.Rules) > countUsable(result.Rules) {
			return other
		}
	}
	return result
}

var onlyCd = memo.Regexp(`(?m)^\s*(cd|pushd) [^;&]*$`)

func countUsable(found []Rule) int {
	return slice.Count(found, func(rule Rule) bool { return rule.Problem == "" })
}

// Run interprets the commands of make, and those of each make that they start.
func (p *Project) Run(ctx context.Context, run makefile.Run) Result {
	result := p.RunJob(func(j Job) { j.Run(ctx, run.Commands...) })
	result.Reached = append(result.Reached, run.Reached...)
	return result
}

// RunScript interprets a script of the project, started from the top.
func (p *Project) RunScript(ctx context.Context, name string, env map[string]string) Result {
	start := makefile.Command{Target: makefile.Target{Dir: "."}, Text: "sh " + strconv.Quote(name), Env: env}
	return p.RunJob(func(j Job) { j.Run(ctx, start) })
}

func (p *Project) interpret(nested nestedMake, commands func(*model)) Result {
	m := newModel(p, nested)
	commands(m)
	result := Result{Rules: m.rules(), Reached: m.reached}
	if p.Version != "" {
		result.Files = m.edits()
	}
	if m.guessed.Load() {
		other := newModel(p, nested)
		other.flips = true
		commands(other)
		result.Rules = m.agreed(result.Rules, other.rules())
		markDiffering(result.Files, other.edits())
	}
	for _, line := range slices.Sorted(maps.Keys(m.skipped)) {
		if reasons := m.skipped[line]; len(reasons) > 0 {
			result.Skipped = append(result.Skipped, Skipped{line, withoutCredentials(m.lines[line]), reasons})
		}
	}
	return result
}

// Makefile reads a Makefile, and interprets its $(shell …) calls.
func (p *Project) Makefile(ctx context.Context, call makefile.Call) (*makefile.Makefile, error) {
	return makefile.Reader{Files: p.Files, Shell: func(dir, command string) string {
		output := func() (string, error) { return p.output(ctx, dir, command), nil }
		printed, _ := p.printed.Get([2]string{dir, command}, output) // it cannot fail
		return printed
	}}.Read(call)
}

// output is what a command would print. The parts that cannot be known are markers.
func (p *Project) output(ctx context.Context, dir, command string) string {
	m := newModel(p, notFollowed)
	var printed strings.Builder
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	err := m.script(&invocation{ctx: ctx, dir: p.Files.Abs(dir), stdout: &printed}, "sh", command, nil)
	if isFatal(err) || m.guessed.Load() {
		return unknown.Value
	}
	return pieceMarker().ReplaceAllString(printed.String(), unknown.Value)
}
