package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/child"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/cache"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// defaultRunTimeout allows for a `go run` that has to compile first.
const defaultRunTimeout = 5 * time.Minute

// programRun is what one run of an entry's program gave, by Target.RunFile.
type programRun map[string][]byte

// runProgram sets result.Built for a run target. The targets of one entry share one run.
func (r *Runner) runProgram(ctx context.Context, job *job, files *tree.Tree, result *Result) error {
	target, entry := job.target, job.target.Entry
	program := child.Program{
		Role: "the target", Command: entry.Run, Dir: files.Root(), Pos: entry.Pos("run"),
		Timeout: cmp.Or(entry.Timeout, defaultRunTimeout), NoExec: r.options.NoExec,
	}
	if r.options.NoExec { // whatever the cache holds
		_, err := program.Find()
		return err
	}
	inputs, err := r.programInputs(files, entry)
	if err != nil {
		return err
	}
	key := ""
	result.Untracked = inputs.untracked
	if len(entry.Reads) == 0 && r.useCommittedOutput(result) {
		return nil
	}
	if inputs.untracked == "" && !job.readPrivate() {
		key = r.programKey(program, target, inputs)
		if cached := r.options.Cache.Get(key, files); cached != nil {
			result.Built, result.Cached = cached.Data, true
			return nil
		}
	}
	run, err := r.runs.Get(entry, func() (programRun, error) {
		return child.InScratch(func(scratch string) (programRun, error) {
			return r.execute(ctx, scratch, program, entry, inputs)
		})
	})
	if err != nil {
		return err
	}
	result.Built = run[target.RunFile]
	if key != "" {
		r.options.Cache.Put(key, &cache.Entry{Data: result.Built})
	}
	return nil
}

func (r *Runner) execute(ctx context.Context, scratch string, program child.Program, entry *config.Entry,
	inputs inputFiles) (programRun, error) {
	outDir := filepath.Join(scratch, "out")
	err := os.Mkdir(outDir, 0o700)
	if err == nil {
		program.Dir, err = r.workDir(filepath.Join(scratch, "tree"), entry, inputs)
	}
	if err != nil {
		return nil, finding.At(program.Pos, "cannot prepare a directory for the program: %s", finding.Reason(err)).
			Then("check TMPDIR")
	}
	fillIn := strings.NewReplacer(config.OutDir, outDir)
	program.Command = slice.Map(program.Command, fillIn.Replace)
	printed, err := program.Output(ctx, nil, tree.MaxFileSize)
	switch {
	case err != nil:
		return nil, err
	case len(entry.Outputs) > 0:
		return collectOutputs(outDir, entry)
	case len(printed) == 0:
		return nil, finding.At(program.Pos, "%s printed nothing", entry.Run[0]).
			Then(`if it writes files, pass it "{out}" and list the files under outputs`)
	}
	return programRun{"": printed}, nil
}

// collectOutputs reads all the files that a program should have written, or none.
func collectOutputs(outDir string, entry *config.Entry) (programRun, error) {
	written, err := tree.OnDisk(outDir)
	if err != nil {
		return nil, err
	}
	run := programRun{}
	for _, name := range entry.Outputs {
		file, err := written.Read(name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, notWritten(entry, name, written)
		}
		if err != nil {
			return nil, source.Unreadable(entry.Pos("outputs"), config.OutDir+"/"+name, err)
		}
		run[name] = file.Data
	}
	return run, nil
}

func notWritten(entry *config.Entry, name string, outDir *tree.Tree) error {
	problem := finding.At(entry.Pos("outputs"), "%s did not write %s into {out}", entry.Run[0], name).Marking(name).
		Then("correct the list of outputs, or the program's arguments")
	others := slices.Collect(outDir.Walk(".", func(string) bool { return true }))
	if len(others) > 0 {
		problem.Noting(finding.Pos{}, "it wrote: %.300s", strings.Join(others, ", "))
	}
	return problem
}
