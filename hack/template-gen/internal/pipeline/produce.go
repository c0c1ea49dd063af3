package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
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

// produce makes a target's output: its source is built, and then finished.
func (r *Runner) produce(ctx context.Context, job *job) (result *Result) {
	result = &Result{Target: job.target}
	defer func() {
		if crash := recover(); crash != nil { // other targets wait for this one
			result.Data, result.Errors = nil, []*finding.Finding{finding.Crash(crash)}
		}
	}()
	err := r.buildSource(ctx, job, result)
	result.Untracked = cmp.Or(result.Untracked, unpinnedReason(result.Reads))
	if remote.IsUnavailable(err) && r.useCommittedOutput(result) {
		result.Untracked, err = oldRemoteGone+", so the committed output was used for that side", nil
	}
	if missing := r.checkHistory(result); missing != nil && err != nil {
		err = missing
	}
	for _, input := range job.inputs {
		result.inherit(input)
	}
	if err == nil {
		err = r.finish(ctx, result)
	} else if result.Private {
		err = r.withoutValues(ctx, job.target, err)
	}
	if err != nil {
		result.Data, result.Errors = nil, finding.All(err)
	}
	return result
}

// inherit takes over what makes another target's output private or untracked, for a target that has read it.
func (r *Result) inherit(input *Result) {
	if !r.Target.IsPage() { // its templates were built without the values
		r.Private = r.Private || input.Private
		r.privateSettings += input.privateSettings
	}
	if r.Untracked == "" && input.Untracked != "" {
		r.Untracked = fmt.Sprintf("it reads %s, whose sources are not all known", input.Target.Output)
	}
}

// useCommittedOutput is for a target of an earlier commit that cannot be built as it was then. The
// committed output is the best record of the past, unless it may hold secret values.
func (r *Runner) useCommittedOutput(result *Result) (used bool) {
	if r.Plan.Commit == "" || result.Target.Entry.UsesValues() {
		return false
	}
	old, err := r.Plan.Tree.Read(result.Target.Output)
	if err == nil {
		result.Built, result.isCommittedOutput = old.Data, true
	}
	return err == nil
}

// checkHistory looks at what a target of an earlier commit has read. It notes a
// git-ignored file, and returns an error for content that this clone does not have.
func (r *Runner) checkHistory(result *Result) error {
	if r.Plan.Commit == "" {
		return nil
	}
	if name, reason := result.Reads.WithoutHistory(); name != "" {
		return plan.NoHistory(name, reason)
	}
	for _, name := range result.Reads.Files() {
		if ignored := r.files.IgnoredSource(name); ignored != "" && result.Untracked == "" {
			const reason = "it reads %s, which git ignores, so today's copy was used for both sides"
			result.Untracked = fmt.Sprintf(reason, ignored)
		}
	}
	return nil
}

// readPrivate reports whether the job has read an output that must stay out of the cache.
func (j *job) readPrivate() bool {
	return slices.ContainsFunc(j.inputs, func(input *Result) bool { return input.Private })
}

// buildSource sets result.Built.
func (r *Runner) buildSource(ctx context.Context, job *job, result *Result) error {
	files, log := r.filesFor(ctx, job).Recording()
	defer func() { result.Reads = log.Accesses }()
	switch {
	case job.target.IsPage():
		return r.buildPage(ctx, job, files, log, result)
	case job.target.IsRun():
		return r.runProgram(ctx, job, files, result)
	case job.target.IsFile():
		file, err := readSourceFile(files, job.target, job.target.Sources[0])
		if err == nil {
			result.Built = file.Data
		}
		return err
	}
	if entry := job.target.Entry; entry.Remote && r.options.NoExec && r.options.Reference {
		return finding.At(entry.Pos("remote"),
			"under --reference, remote: true runs git and opens connections, which --no-exec forbids").
			Then("run without --no-exec if you trust this config")
	}
	options := BuildOptions(job.target)
	options.Reference = r.options.Reference
	key := fmt.Sprintf("%q %q %+v", job.target.Sources, job.target.Joined, options)
	if entry := r.options.Cache.Get(key, r.filesFor(ctx, job)); entry != nil {
		result.Built, log.Accesses, result.Warnings, result.Cached = entry.Data, entry.Reads, entry.Warnings, true
		return nil
	}
	options.NoExec = r.options.NoExec // it is no part of the key, because it changes no result
	hermetic, err := r.buildAndJoin(files, options, result)
	if err == nil && hermetic && !job.readPrivate() {
		r.options.Cache.Put(key, &cache.Entry{Reads: log.Accesses, Data: result.Built, Warnings: result.Warnings})
	}
	return err
}

// buildAndJoin builds the directories among a target's sources, and joins them with its files.
func (r *Runner) buildAndJoin(files *tree.Tree, options engine.Options, result *Result) (hermetic bool, err error) {
	hermetic = true
	var parts [][]byte
	for _, name := range result.Target.Sources {
		if result.Target.ReadsAsFile(name) {
			file, readErr := readSourceFile(files, result.Target, name)
			if readErr == nil {
				parts = append(parts, manifest.Clean(file.Data))
			}
			err = errors.Join(err, readErr)
			continue
		}
		built, buildErr := r.builder.Build(files, name, options)
		parts = append(parts, built.Data)
		result.Warnings = append(result.Warnings, built.Warnings...)
		err = errors.Join(err, buildErr)
		hermetic = hermetic && built.Hermetic
	}
	result.Built = manifest.Join(parts...)
	return hermetic, err
}

// finish makes result.Data of result.Built: replace, then the processor, then the header.
func (r *Runner) finish(ctx context.Context, result *Result) (err error) {
	if result.isCommittedOutput {
		result.Data = result.Built
		return nil
	}
	entry := result.Target.Entry
	result.Data, err = r.replace(result)
	if err == nil && entry.Processor != "" {
		result.Data, err = r.process(ctx, result)
	}
	if err != nil {
		return err
	}
	result.Data = withHeader(entry.HeaderLines(), result.Data)
	return nil
}

func withHeader(header string, data []byte) []byte {
	if header == "" {
		return data
	}
	if bytes.HasSuffix(data, []byte("\r\n")) {
		header = strings.ReplaceAll(header, "\n", "\r\n")
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF")) // a BOM is valid only at the start
	return append([]byte(header), data...)
}

func readSourceFile(files *tree.Tree, target *plan.Target, name string) (*tree.File, error) {
	pos := target.Entry.Pos("file")
	if target.IsKept() {
		pos = target.Entry.Pos("keep")
	} else if len(target.Joined) > 0 {
		pos = target.Entry.Pos("concat")
	}
	file, err := files.Read(name)
	if err != nil {
		return nil, source.Unreadable(pos, name, err)
	}
	return file, nil
}
