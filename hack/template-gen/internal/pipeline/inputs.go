package pipeline

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// inputFiles are the files that a program reads, by the name under which it reads them.
type inputFiles map[string]*tree.File

// programInputs reads the files that the entry's reads match, and those that its command names.
func (r *Runner) programInputs(files *tree.Tree, entry *config.Entry) (inputFiles, error) {
	inputs := inputFiles{}
	for _, pattern := range entry.Reads {
		names := r.matchReads(files, entry, pattern)
		if len(names) == 0 && r.Plan.Commit == "" {
			return nil, finding.At(entry.Pos("reads"), "%s matches no file", pattern).Then("correct the glob; it is relative to the config")
		}
		for _, name := range names {
			file, err := files.Read(name)
			if err != nil {
				return nil, source.Unreadable(entry.Pos("reads"), name, err)
			}
			inputs[name] = file
		}
	}
	for _, name := range r.namedIn(files, entry.Run) {
		if r.isOutputOf(entry, name) {
			continue
		}
		if file, err := files.Read(name); err == nil {
			inputs[name] = file
		} else if !errors.Is(err, tree.ErrTooLarge) && !errors.Is(err, tree.ErrNotRegular) { // such as a downloaded program
			return nil, source.Unreadable(entry.Pos("run"), name, err)
		}
	}
	return inputs, nil
}

// namedIn lists the project's files that a command names, such as its script. A directory
// counts if it is clearly a path and holds no output, as in `go run ./hack/gen`.
func (r *Runner) namedIn(files *tree.Tree, command []string) (names []string) {
	for i, arg := range command {
		arg = arg[strings.Index(arg, "=")+1:] // as in --values=FILE
		name, isPath := path.Clean(arg), strings.Contains(arg, "/")
		switch {
		case i == 0 && !isPath:
		case files.IsFile(name):
			names = append(names, name)
		case isPath && files.IsDir(name) && path.Base(name) != ".." &&
			!slices.ContainsFunc(r.Plan.Outputs(), func(output string) bool { return tree.Within(name, output) }):
			names = slices.AppendSeq(names, files.Walk(name, hasNoLeadingDot))
		}
	}
	return names
}

func hasNoLeadingDot(dir string) bool { return !strings.HasPrefix(path.Base(dir), ".") }

// matchReads lists the files that one glob of reads matches. A directory stands for all files below it.
func (r *Runner) matchReads(files *tree.Tree, entry *config.Entry, pattern string) (names []string) {
	for _, name := range files.Glob(pattern) {
		if files.IsDir(name) {
			names = slices.AppendSeq(names, files.Walk(name, hasNoLeadingDot))
		} else {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name != pattern && r.isOutputOf(entry, name) })
}

func (r *Runner) isOutputOf(entry *config.Entry, name string) bool {
	producer := r.Plan.Producer(name)
	return producer != nil && producer.Entry.Pos() == entry.Pos() && slices.Equal(producer.Entry.Run, entry.Run)
}
