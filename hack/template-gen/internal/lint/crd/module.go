package crd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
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

// module is what the go command says of one.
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

// Modules remembers where each module is, or why it cannot be had, for all loads of one run. The zero value is ready.
type Modules struct {
	dirs     memo.Map[config.Schema, string]
	problems []*finding.Finding
}

// Err has one finding for each module that cannot be had.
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

// moduleDir returns the directory of an entry's module, which it downloads if need be.
func (l Loader) moduleDir(ctx context.Context, entry config.Schema) (string, *finding.Finding) {
	name := entry.Module
	if strings.Contains(name, "@") {
		return l.download(ctx, name)
	}
	modfile := path.Clean(cmp.Or(entry.Modfile, "go.mod"))
	dir := l.Files.Abs(path.Dir(modfile))
	var lookups []func() (module, *finding.Finding)
	next := fmt.Sprintf("require the module in %s, or write %s@VERSION", modfile, name)
	file, err := l.Files.Read(modfile)
	if err == nil {
		lookups = append(lookups, func() (module, *finding.Finding) {
			return l.cached(fmt.Sprintf("%q %q %s", name, l.Files.Abs(modfile), file.Data), func() (module, *finding.Finding) {
				return l.askGo(ctx, dir, "off", name, next, "list", "-m", "-mod=readonly", "-modfile="+path.Base(modfile))
			})
		})
	}
	if workspace := workspaceOf(dir); workspace != "" && (err == nil || entry.Modfile == "") {
		// This answer depends on every module of the workspace, so it is not cached.
		lookups = append(lookups, func() (module, *finding.Finding) {
			return l.askGo(ctx, dir, workspace, name, next, "list", "-m", "-mod=readonly")
		})
		if entry.Modfile == "" { // the version that go build uses
			slices.Reverse(lookups)
		}
	}
	var first *finding.Finding
	for _, lookup := range lookups {
		found, problem := lookup()
		switch source := cmp.Or(found.Replace, &found); {
		case problem != nil:
			first = cmp.Or(first, problem)
		case found.Dir != "":
			return found.Dir, nil
		default:
			return l.download(ctx, source.Path+"@"+source.Version)
		}
	}
	if first == nil {
		first = finding.New("cannot read %s: %s", modfile, finding.Reason(err)).
			Then("set modfile to the go.mod that requires %[1]s, or write %[1]s@VERSION", name)
	}
	return "", first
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
	fetch := func() (module, *finding.Finding) { // outside the project, so that its go.sum is not written to
		return l.askGo(ctx, os.TempDir(), "off", name, "check the module's name and version", "mod", "download")
	}
	if !regexp.MustCompile(`@v\d+\.\d+\.\d+`).MatchString(name) { // a branch or "latest" may move
		found, problem := fetch()
		return found.Dir, problem
	}
	found, problem := l.cached(name, fetch)
	return found.Dir, problem
}

// cached returns an earlier answer of the go command, if its directory is still there.
func (l Loader) cached(question string, ask func() (module, *finding.Finding)) (module, *finding.Finding) {
	key := fmt.Sprintf("module %q", []string{question, os.Getenv("GOMODCACHE"), os.Getenv("GOPATH"), os.Getenv("GOFLAGS")})
	var found module
	if entry := l.Cache.Get(key, l.Files); entry != nil && !l.NoExec && json.Unmarshal(entry.Data, &found) == nil {
		if _, err := os.Stat(found.Dir); err == nil {
			return found, nil
		}
	}
	found, problem := ask()
	if data, err := json.Marshal(found); err == nil && problem == nil && found.Dir != "" {
		l.Cache.Put(key, &cache.Entry{Data: data})
	}
	return found, problem
}

// askGo runs a go command about one module. ifUnknown is the next step if go does not find the module.
func (l Loader) askGo(ctx context.Context, dir, workspace, name, ifUnknown string, args ...string) (module, *finding.Finding) {
	const longestAnswer = 1 << 20
	program := child.Program{
		Role: "looking up the module " + name, Command: []string{"go"}, Dir: dir, NoExec: l.NoExec,
		Env: []string{"GOWORK=" + workspace}, Install: "install Go, or name a directory of CRDs", QuotesStdout: true,
	}
	var found module
	answer, err := program.Output(ctx, nil, longestAnswer, append(args, "-json", name)...)
	if err == nil {
		err = json.Unmarshal(answer, &found)
	}
	if err == nil {
		return found, nil
	}
	problem := finding.All(err)[0]
	printed := strings.Join(slice.Map(problem.Notes, func(note finding.Note) string { return note.Text }), "\n")
	says := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(printed) }
	switch {
	case problem.Next != "":
	case says(`requires go >=|toolchain not available|downloading go1|download go1`):
		problem.Cause = fmt.Sprintf("looking up the module %s needs a newer Go than the one installed", name)
		problem.Next = "install the Go version that is named above, or name a directory of CRDs"
	case says(`not a known dependency|unknown revision|invalid version|[Nn]ot [Ff]ound`):
		problem.Next = ifUnknown
	default:
		problem.Next = "fix what go reports above, or name a directory of CRDs"
	}
	return found, problem
}
