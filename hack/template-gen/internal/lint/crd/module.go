package crd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/child"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// module is what the go command says of one.
type module struct {
	Path, Version, Dir string
	Replace            *module
}

// moduleName leaves no room for a flag or a pattern of the go command.
var moduleName = regexp.MustCompile(`^\w[\w~-]*([./][\w~-]+)*(@[\w.+/-]+)?$`)

// moduleDir returns the directory of an entry's module, which it downloads if need be.
func (l Loader) moduleDir(ctx context.Context, entry config.Schema) (string, *finding.Finding) {
	wanted, hasVersion := entry.Module, strings.Contains(entry.Module, "@")
	switch {
	case !moduleName.MatchString(wanted):
		return "", finding.New("%.200q is not a Go module", wanted).Then("write NAME or NAME@VERSION")
	case hasVersion && entry.Modfile != "":
		return "", finding.New("%s has a version and a modfile", wanted).Then("remove one of them")
	case !hasVersion:
		modfile := path.Clean(cmp.Or(entry.Modfile, "go.mod"))
		if _, err := l.Files.Read(modfile); err != nil {
			return "", finding.New("cannot read %s: %s", modfile, finding.Reason(err)).
				Then("name the go.mod that requires %[1]s with modfile, or write %[1]s@VERSION", wanted)
		}
		next := fmt.Sprintf("require it in %s, or write %s@VERSION", modfile, wanted)
		pinned, problem := l.askGo(ctx, l.Files.Abs(path.Dir(modfile)), wanted, next, "list", "-m", "-mod=readonly", "-modfile="+path.Base(modfile))
		if problem != nil || pinned.Dir != "" {
			return pinned.Dir, problem
		}
		pinned = *cmp.Or(pinned.Replace, &pinned)
		wanted = pinned.Path + "@" + pinned.Version
	}
	// Outside the project, so that its go.sum is not written to.
	fetched, problem := l.askGo(ctx, os.TempDir(), wanted, "check its name and version", "mod", "download")
	return fetched.Dir, problem
}

// askGo runs a go command about one module. next is what to do if that fails.
func (l Loader) askGo(ctx context.Context, dir, name, next string, args ...string) (found module, problem *finding.Finding) {
	const longestAnswer = 1 << 20
	program := child.Program{
		Role: "looking up the module " + name, Command: []string{"go"}, Dir: dir, NoExec: l.NoExec,
		Env:     []string{"GOWORK=off"}, // the modfile alone pins the version
		Install: "install Go, or name a directory of CRDs",
	}
	answer, err := program.Output(ctx, nil, longestAnswer, append(args, "-json", name)...)
	if err == nil {
		err = json.Unmarshal(answer, &found)
	}
	if err != nil {
		problem = finding.All(err)[0]
		problem.Next = cmp.Or(problem.Next, next)
	}
	return found, problem
}
