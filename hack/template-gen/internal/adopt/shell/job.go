package shell

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
)

// This file is for the steps of a CI job, which pass values and files on to each other.

const (
	// EnvFile is where a step of a GitHub workflow leaves variables for later steps.
	EnvFile = scratchDir + "/env"
	// OutputFile is where it leaves its outputs.
	OutputFile = scratchDir + "/output"
	// AssetsDir stands for the assets of a GitHub release. To upload a file is to copy it there.
	AssetsDir = scratchDir + "/assets"
)

// Job is a series of commands that work on the same files.
type Job struct{ model *model }

// RunJob returns what a job's steps do. It calls steps twice if they have a condition that cannot be decided.
func (p *Project) RunJob(steps func(Job)) Result {
	return p.interpret(followed, func(m *model) { steps(Job{m}) })
}

// Run interprets some commands of the job.
func (j Job) Run(ctx context.Context, commands ...makefile.Command) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	j.model.runMake(&invocation{ctx: ctx}, makefile.Run{Commands: commands})
}

// Checkout starts another job: it undoes the edits of the project's own files.
func (j Job) Checkout() {
	m := j.model
	m.recipeLines.Store(0)
	maps.DeleteFunc(m.written, func(abs string, _ *writtenFile) bool { return m.Files.IsFile(m.anyName(abs)) })
}

// TakeValues returns the NAME=VALUE lines that were written to EnvFile or OutputFile, and empties the file.
func (j Job) TakeValues(file string) map[string]string {
	written, _ := j.model.lookUp(file)
	if written == nil {
		return nil
	}
	j.model.remove(file)
	values := map[string]string{}
	for line := range strings.Lines(written.text) {
		name, value, found := strings.Cut(strings.TrimSpace(line), "=")
		if written.unsure { // the step may not run
			value = unknown.Value
		}
		if found {
			values[name] = pieceMarker().ReplaceAllString(value, unknown.Value)
		}
	}
	return values
}

// goReleaser follows `goreleaser release`.
func (m *model) goReleaser(in *invocation, args []string) error {
	flags, words := options(args, "-f", "--config", "--release-notes", "--skip", "--timeout")
	if len(words) > 0 && words[0] != "release" || has(flags, "--snapshot") {
		return errNoModel
	}
	given := cmp.Or(flags["-f"], flags["--config"])
	if given != "" {
		given = m.anyName(resolve(in.dir, given))
	}
	_, commands := m.GoReleaser(given)
	return m.script(in, "sh", commands, nil)
}

// gh follows `gh release create TAG FILE…` and `gh release upload TAG FILE…`.
func (m *model) gh(in *invocation, args []string) error {
	_, words := options(args, "-t", "--title", "-n", "--notes", "-F", "--notes-file", "-R", "--repo", "--target")
	if len(words) < 3 || words[0] != "release" || words[1] != "create" && words[1] != "upload" {
		return errNoModel
	}
	for _, word := range words[3:] {
		name, _, _ := strings.Cut(word, "#")          // a label follows
		_ = m.cp(in, []string{name, AssetsDir + "/"}) // the word may be an unset variable
	}
	return nil
}
