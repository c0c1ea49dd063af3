package crd

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/cache"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Loader finds the CRDs that a config's schemas name.
type Loader struct {
	Config *config.Config
	Files  *tree.Tree
	NoExec bool // refuse modules, since finding one runs go

	// Cache keeps the directories of modules, so that go runs only once for each. It may be nil.
	Cache *cache.Cache

	// Modules collects the modules that cannot be fetched, and Load skips their entries. If it is nil, Load fails.
	Modules *Modules

	// Earlier is the project at another commit, or nil. A path that exists there is read from there.
	Earlier *tree.Tree
}

// Load reads every entry of schemas. One that gives no CRD is an error.
func (l Loader) Load(ctx context.Context) (*Set, error) {
	if l.Modules == nil {
		l.Modules = &Modules{}
		set, err := l.Load(ctx)
		return set, errors.Join(l.Modules.Err(), err)
	}
	set := &Set{}
	var problems []*finding.Finding
	for i, entry := range l.Config.Schemas {
		pos := l.Config.Pos("schemas", strconv.Itoa(i))
		if problem := l.load(ctx, set, entry, pos); problem != nil {
			if problem.Pos.File == "" {
				problem.Pos = pos
			}
			problems = append(problems, problem)
		}
	}
	return set, finding.Join(problems)
}

func (l Loader) load(ctx context.Context, set *Set, entry config.Schema, pos finding.Pos) *finding.Finding {
	name := path.Clean(filepath.ToSlash(entry.Path))
	switch {
	case entry.Module != "":
		if problem := checkModuleEntry(entry, name); problem != nil {
			return problem
		}
		dir := l.findModule(ctx, entry, pos)
		if dir == "" {
			return nil
		}
		return set.addFromDisk(filepath.Join(dir, name), name+" in "+entry.Module)
	case entry.Modfile != "":
		return finding.New("this entry of schemas has a modfile but no module").Then("add module, or remove modfile")
	case entry.Path == "":
		return finding.New("this entry of schemas is empty").Then("add a path or a module")
	case filepath.IsAbs(entry.Path):
		return set.addFromDisk(entry.Path, name)
	}
	if _, err := l.Files.Stat(name); errors.Is(err, tree.ErrOutside) { // such as a checkout beside this one
		return set.addFromDisk(l.Files.Abs(name), name)
	}
	if l.Earlier != nil {
		if problem := set.addFrom(l.Earlier, name, name, path.Clean); problem == nil {
			return nil
		}
	}
	return set.addFrom(l.Files, name, name, path.Clean)
}

func (s *Set) addFromDisk(osPath, shown string) *finding.Finding {
	resolved, err := filepath.EvalSymlinks(osPath)
	if err != nil {
		return unreadable(shown, err)
	}
	files, err := tree.OnDisk(filepath.Dir(resolved))
	if err != nil {
		return unreadable(shown, err)
	}
	absolute := func(name string) string { return filepath.ToSlash(files.Abs(name)) }
	return s.addFrom(files, filepath.Base(resolved), shown, absolute)
}

// addFrom adds a file, or all files below a directory. In messages, shown stands for name, and display names each file.
func (s *Set) addFrom(files *tree.Tree, name, shown string, display func(string) string) *finding.Finding {
	entry, err := files.Stat(name)
	if err != nil {
		return unreadable(shown, err)
	}
	names := []string{name}
	if entry.IsDir {
		s.addPatched(files, entry.Path)
		names = manifestsBelow(files, entry.Path)
	}
	hasCRD, listed := false, listings{}
	for _, each := range names {
		read, err := files.Read(each)
		if err != nil {
			return unreadable(display(each), err)
		}
		isLeftOut := listed.leavesOut(files, read.Path)
		if s.add(&file{name: display(read.Path), data: read.Data, isLeftOut: isLeftOut}) {
			hasCRD = true
		}
	}
	if !hasCRD {
		return finding.New("%s holds no %s", shown, Kind).Then("name a file or a directory of CRDs")
	}
	return nil
}

func manifestsBelow(files *tree.Tree, dir string) []string {
	isVisible := func(name string) bool { return !strings.HasPrefix(path.Base(name), ".") }
	var found []string
	for name := range files.Walk(dir, isVisible) {
		if isVisible(name) && (manifest.IsYAMLName(name) || path.Ext(name) == ".json") {
			found = append(found, name)
		}
	}
	return found
}

func unreadable(shown string, err error) *finding.Finding {
	if errors.Is(err, fs.ErrNotExist) {
		return finding.New("%s does not exist", shown).Then("correct the path in schemas")
	}
	return finding.New("cannot read %s: %s", shown, finding.Reason(err)).Then("name a file or a directory of CRDs")
}
