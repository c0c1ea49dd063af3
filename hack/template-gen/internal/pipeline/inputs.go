package pipeline

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/child"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// inputFiles are the files that a program reads.
type inputFiles struct {
	byName    map[string]inputFile // by the name under which the program reads them
	tooLarge  []string             // those that its command names, such as a downloaded program
	untracked string               // why the program may read more, if it may
}

type inputFile struct {
	*tree.File
	isExecutable bool
}

// programInputs reads the files that the entry's reads match, and those that its command names.
func (r *Runner) programInputs(files *tree.Tree, entry *config.Entry) (inputFiles, error) {
	inputs, search := inputFiles{byName: map[string]inputFile{}}, files.Search()
	read := func(name string) error {
		file, err := files.Read(name)
		if err == nil {
			inputs.byName[name] = inputFile{file, r.Plan.Tree.IsExecutable(name)}
		}
		return err
	}
	for _, pattern := range entry.Reads {
		names := r.matchReads(search, entry, pattern)
		if len(names) == 0 && r.Plan.Commit == "" {
			return inputs, finding.At(entry.Pos("reads"), "%s matches no file", pattern).
				Then("correct the glob; it is relative to the config")
		}
		for _, name := range names {
			if err := read(name); err != nil {
				return inputs, source.Unreadable(entry.Pos("reads"), name, err)
			}
		}
	}
	for _, name := range r.namedIn(files, search, entry.Run) {
		if r.isOutputOf(entry, name) {
			continue
		}
		switch err := read(name); {
		case errors.Is(err, tree.ErrTooLarge):
			inputs.tooLarge = append(inputs.tooLarge, name)
		case err != nil && !errors.Is(err, tree.ErrNotRegular):
			return inputs, source.Unreadable(entry.Pos("run"), name, err)
		}
	}
	switch unseen := search.Unseen; {
	case len(entry.Reads) == 0:
		inputs.untracked = "its program has no `reads:` list, so its inputs are unknown"
	case unseen != nil:
		inputs.untracked = fmt.Sprintf("its program may read %s, which cannot be followed: %v", unseen.Path, unseen.Err)
	}
	return inputs, nil
}

// programKey is the cache key of one output of a program. An installed program, and a file that
// is too large to read, count by their size, time and mode.
func (r *Runner) programKey(program child.Program, target *plan.Target, inputs inputFiles) string {
	var key strings.Builder
	fmt.Fprintf(&key, "run %q %q", program.Command, target.RunFile)
	stamp := func(osPath string) {
		if info, err := os.Stat(osPath); err == nil {
			fmt.Fprint(&key, " ", info.Size(), info.ModTime().UnixNano(), info.Mode())
		}
	}
	_, isInput := inputs.byName[path.Clean(program.Command[0])]
	isOnPath := !strings.Contains(program.Command[0], "/")
	if !isInput || isOnPath {
		executable, _ := program.Find() // the run itself reports one that is missing
		stamp(executable)
	}
	for _, name := range inputs.tooLarge {
		stamp(r.disk.Abs(name))
	}
	for _, name := range slices.Sorted(maps.Keys(inputs.byName)) {
		input := inputs.byName[name]
		fmt.Fprintf(&key, " %q %x %t", name, input.Digest, input.isExecutable)
	}
	return key.String()
}

// namedIn lists the project's files that a command names, such as its script. A directory
// counts if it is clearly a path and holds no output, as in `go run ./hack/gen`.
func (r *Runner) namedIn(files *tree.Tree, search *tree.Search, command []string) (names []string) {
	for i, arg := range command {
		arg = arg[strings.Index(arg, "=")+1:] // as in --values=FILE
		name, isPath := path.Clean(arg), strings.Contains(arg, "/")
		switch {
		case i == 0 && !isPath:
		case files.IsFile(name):
			names = append(names, name)
		case isPath && files.IsDir(name) && path.Base(name) != ".." && !r.holdsOutput(name):
			names = append(names, search.Files(name)...)
		}
	}
	return names
}

func (r *Runner) holdsOutput(dir string) bool {
	return slices.ContainsFunc(r.Plan.Outputs(), func(output string) bool { return tree.Within(dir, output) })
}

// matchReads lists the files that one glob of reads matches. A directory stands for all files below it.
func (r *Runner) matchReads(search *tree.Search, entry *config.Entry, pattern string) []string {
	names := slice.FlatMap(search.Glob(pattern), search.Files)
	isOwnOutput := func(name string) bool { return name != pattern && r.isOutputOf(entry, r.files.Resolved(name)) }
	return slice.Without(names, isOwnOutput)
}

func (r *Runner) isOutputOf(entry *config.Entry, name string) bool {
	producer := r.Plan.Producer(name)
	return producer != nil && producer.Entry.Pos() == entry.Pos() && slices.Equal(producer.Entry.Run, entry.Run)
}
