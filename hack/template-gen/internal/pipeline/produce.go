package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/cache"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// BuildOptions are the options with which a target's directories are built.
func BuildOptions(target *plan.Target) engine.Options {
	entry := target.Entry
	return engine.Options{
		Options:    source.Options{Unrestricted: entry.Unrestricted(), Remote: entry.Remote, Helm: entry.Helm},
		KeepOrder:  entry.KeepsOrder(),
		KeepQuotes: entry.KeepsQuotes(),
	}
}

func (r *Runner) produce(ctx context.Context, target *plan.Target, files *tree.Tree) (result *Result) {
	result = &Result{Target: target}
	defer func() {
		if crash := recover(); crash != nil { // other targets wait for this one
			result.Data, result.Errors = nil, []*finding.Finding{finding.Crash(crash)}
		}
	}()
	err := r.checkExec(target)
	if err == nil {
		err = r.buildInto(result, files)
	}
	if err == nil && target.Entry.Processor != "" {
		result.Data, err = r.process(ctx, target, result.Data)
	}
	if err != nil {
		result.Data, result.Errors = nil, finding.All(err)
	}
	return result
}

func (r *Runner) checkExec(target *plan.Target) error {
	key, program := "helm", "helm"
	if target.Entry.Remote {
		key, program = "remote", "git and opens connections"
	}
	if r.options.NoExec && !target.IsFile() && (target.Entry.Helm || target.Entry.Remote) {
		return finding.At(target.Entry.Pos(key), "%s: true runs %s, which --no-exec forbids", key, program).Then("drop the flag if you trust this config")
	}
	return nil
}

func (r *Runner) buildInto(result *Result, files *tree.Tree) error {
	target := result.Target
	recording, log := files.Recording()
	if target.IsFile() {
		file, err := readSourceFile(recording, target)
		if result.Reads = log.Accesses; err == nil {
			result.Data = file.Data
		}
		return err
	}

	options := BuildOptions(target)
	options.Reference = r.options.Reference
	key := fmt.Sprintf("%q %+v", target.Sources, options)
	if entry := r.options.Cache.Get(key, files); entry != nil {
		result.Data, result.Reads, result.Warnings, result.Cached = entry.Data, entry.Reads, entry.Warnings, true
		return nil
	}
	var errs []error
	hermetic := true
	for i, dir := range target.Sources {
		built, err := r.builder.Build(recording, dir, options)
		if i > 0 {
			result.Data = Separate(result.Data)
		}
		result.Data = append(result.Data, built.Data...)
		result.Warnings = append(result.Warnings, built.Warnings...)
		errs, hermetic = append(errs, err), hermetic && built.Hermetic
	}
	result.Reads = log.Accesses
	err := errors.Join(errs...)
	if err == nil && hermetic {
		r.options.Cache.Put(key, &cache.Entry{Reads: result.Reads, Data: result.Data, Warnings: result.Warnings})
	}
	return err
}

// Separate ends a stream with a --- line, so that another can follow it.
func Separate(stream []byte) []byte {
	if len(stream) > 0 && stream[len(stream)-1] != '\n' {
		stream = append(stream, '\n')
	}
	return append(stream, "---\n"...)
}

func readSourceFile(files *tree.Tree, target *plan.Target) (*tree.File, error) {
	file, err := files.Read(target.Entry.File)
	if err != nil {
		return nil, source.Unreadable(target.Entry.Pos("file"), target.Entry.File, err)
	}
	return file, nil
}
