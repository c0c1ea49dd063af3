package crd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/child"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/cache"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// module is the go command's answer about a module.
type module struct {
	Path, Version, Dir string
	Replace            *module
}

// moduleName leaves no room for a flag or a pattern of the go command.
var moduleName = memo.Regexp(`^\w[\w~-]*([./][\w~-]+)*(@[\w.+/-]+)?$`)

// checkModuleEntry finds a mistake in an entry of schemas that names a module. dir is its path.
func checkModuleEntry(entry config.Schema, dir string) *finding.Finding {
	switch {
	case !filepath.IsLocal(dir):
		return finding.New("%s does not lie within the module", entry.Path).
			Then("write path relative to the module's top directory")
	case !moduleName().MatchString(entry.Module):
		return finding.New("%.200q is not a Go module", entry.Module).Then("write NAME or NAME@VERSION")
	case strings.Contains(entry.Module, "@") && entry.Modfile != "":
		return finding.New("%s has both a version and a modfile", entry.Module).Then("remove one of the two")
	}
	return nil
}

// Modules remembers where each module is, or why it cannot be fetched, for one run. The zero value is ready.
type Modules struct {
	dirs     memo.Map[config.Schema, string]
	problems []*finding.Finding
}

// Err has one finding for each module that cannot be fetched.
func (m *Modules) Err() error { return finding.Join(m.problems) }

// findModule returns the directory of an entry's module, or "". pos is that of the entry.
func (l Loader) findModule(ctx context.Context, entry config.Schema, pos finding.Pos) string {
	entry.Path = ""
	dir, _ := l.Modules.dirs.Get(entry, func() (string, error) {
		dir, problem := l.moduleDir(ctx, entry)
		if problem != nil {
			dir, problem.Pos = "", pos
			l.Modules.problems = append(l.Modules.problems, problem)
		}
		return dir, nil
	})
	return dir
}

// question is a go command about one module.
type question struct {
	module    string
	args      []string
	dir       string
	workspace string // the value of GOWORK
	cacheKey  string // what the answer depends on; empty if it must not be cached
	ifUnknown string // the next step if go does not find the module
}

// moduleDir returns the directory of an entry's module, which it downloads if need be.
func (l Loader) moduleDir(ctx context.Context, entry config.Schema) (string, *finding.Finding) {
	if strings.Contains(entry.Module, "@") {
		return l.download(ctx, entry.Module)
	}
	questions, first := l.versionQuestions(entry)
	for _, q := range questions {
		found, problem := l.ask(ctx, q)
		switch {
		case problem != nil:
			first = cmp.Or(first, problem)
		case found.Dir != "":
			return found.Dir, nil
		default:
			source := cmp.Or(found.Replace, &found)
			return l.download(ctx, source.Path+"@"+source.Version)
		}
	}
	return "", first
}

// versionQuestions returns the ways to learn which version of a module the project requires, the best first.
// It fails if there is neither a go.mod nor a go.work to ask.
func (l Loader) versionQuestions(entry config.Schema) (questions []question, _ *finding.Finding) {
	modfile := path.Clean(cmp.Or(entry.Modfile, "go.mod"))
	list := question{
		module:    entry.Module,
		args:      []string{"list", "-m", "-mod=readonly"},
		dir:       l.Files.Abs(path.Dir(modfile)),
		ifUnknown: fmt.Sprintf("require the module in %s, or write %s@VERSION", modfile, entry.Module),
	}
	file, err := l.Files.Read(modfile)
	if err == nil {
		inModfile := list
		inModfile.workspace = "off"
		inModfile.args = append(slices.Clone(list.args), "-modfile="+path.Base(modfile))
		inModfile.cacheKey = fmt.Sprintf("%q %q %s", entry.Module, l.Files.Abs(modfile), file.Data)
		questions = append(questions, inModfile)
	}
	// A workspace's answer depends on all of its modules, so it is not cached.
	list.workspace = workspaceOf(list.dir)
	switch {
	case list.workspace != "" && entry.Modfile == "": // go build uses this version
		return slices.Insert(questions, 0, list), nil
	case err != nil:
		return nil, finding.New("cannot read %s: %s", modfile, finding.Reason(err)).
			Then("set modfile to the go.mod that requires %[1]s, or write %[1]s@VERSION", entry.Module)
	case list.workspace != "":
		return append(questions, list), nil
	}
	return questions, nil
}

// workspaceOf returns the go.work that the go command uses in a directory, or "".
func workspaceOf(dir string) string {
	switch chosen := os.Getenv("GOWORK"); chosen {
	case "off":
		return ""
	case "", "auto":
	default:
		return chosen
	}
	if top, found := tree.FindUp(dir, "go.work"); found {
		return filepath.Join(top, "go.work")
	}
	return ""
}

func (l Loader) download(ctx context.Context, name string) (string, *finding.Finding) {
	q := question{
		module:    name,
		args:      []string{"mod", "download"},
		dir:       os.TempDir(), // outside the project, so that go does not write to its go.sum
		workspace: "off",
		ifUnknown: "check the module's name and version",
	}
	if fixedVersion().MatchString(name) { // a branch or "latest" may move
		q.cacheKey = name
	}
	found, problem := l.ask(ctx, q)
	return found.Dir, problem
}

var fixedVersion = memo.Regexp(`@v\d+\.\d+\.\d+`)

// ask returns the cached answer to a question if its directory is still there, and else runs go.
func (l Loader) ask(ctx context.Context, q question) (module, *finding.Finding) {
	if q.cacheKey == "" {
		return l.runGo(ctx, q)
	}
	environment := slice.Map([]string{"GOMODCACHE", "GOPATH", "GOFLAGS"}, os.Getenv)
	key := fmt.Sprintf("module %q %q", q.cacheKey, environment)
	if found, isCached := l.cachedAnswer(key); isCached && !l.NoExec {
		return found, nil
	}
	found, problem := l.runGo(ctx, q)
	if problem == nil && found.Dir != "" {
		data, _ := json.Marshal(found) // it holds only texts
		l.Cache.Put(key, &cache.Entry{Data: data})
	}
	return found, problem
}

func (l Loader) cachedAnswer(key string) (found module, isCached bool) {
	entry := l.Cache.Get(key, l.Files)
	if entry == nil {
		return found, false
	}
	err := json.Unmarshal(entry.Data, &found)
	if err == nil {
		_, err = os.Stat(found.Dir)
	}
	return found, err == nil
}

func (l Loader) runGo(ctx context.Context, q question) (found module, _ *finding.Finding) {
	const longestAnswer = 1 << 20
	program := child.Program{
		Role: "looking up the module " + q.module, Command: []string{"go"}, Dir: q.dir, NoExec: l.NoExec,
		Env: []string{"GOWORK=" + q.workspace}, Install: "install Go, or name a directory of CRDs", QuotesStdout: true,
	}
	answer, err := program.Output(ctx, nil, longestAnswer, slices.Concat(q.args, []string{"-json", q.module})...)
	if err == nil {
		err = json.Unmarshal(answer, &found)
	}
	if err != nil {
		return found, q.withAdvice(finding.All(err)[0])
	}
	return found, nil
}

var needsNewerGo = memo.Regexp(`requires go >=|toolchain not available|downloading go1|download go1`)

var lacksModule = memo.Regexp(`not a known dependency|unknown revision|invalid version|[Nn]ot [Ff]ound`)

// withAdvice chooses the next step by what go printed.
func (q question) withAdvice(problem *finding.Finding) *finding.Finding {
	printed := strings.Join(slice.Map(problem.Notes, func(note finding.Note) string { return note.Text }), "\n")
	switch {
	case problem.Next != "":
	case needsNewerGo().MatchString(printed):
		problem.Cause = fmt.Sprintf("looking up the module %s needs a newer Go than the one installed", q.module)
		problem.Next = "install the Go version that is named above, or name a directory of CRDs"
	case lacksModule().MatchString(printed):
		problem.Next = q.ifUnknown
	default:
		problem.Next = "fix what go reports above, or name a directory of CRDs"
	}
	return problem
}
