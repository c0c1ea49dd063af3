package config

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// entryCheck finds keys of one entry that are wrong, or do not go together.
type entryCheck struct {
	*Entry
	written  *yaml.Node // the entry without the defaults
	problems []*finding.Finding
}

func (e *Entry) check(written *yaml.Node) []*finding.Finding {
	c := &entryCheck{Entry: e, written: written}
	c.checkGlobs()
	if e.IsKeepOnly() && c.sourceCount() == 0 {
		c.checkKeepOnly()
		return c.problems
	}
	c.checkSourceAndOutput()
	c.checkPage()
	c.checkRun()
	c.checkReplace()
	c.checkHeader()
	return c.problems
}

// fail records a problem, to which the caller adds the next step.
func (c *entryCheck) fail(pos finding.Pos, format string, args ...any) *finding.Finding {
	problem := finding.At(pos, format, args...)
	c.problems = append(c.problems, problem)
	return problem
}

// writes reports whether the entry itself has a key, and does not only inherit it.
func (c *entryCheck) writes(key string) bool { return manifest.Get(c.written, key) != nil }

func (c *entryCheck) sourceCount() int {
	sources := []bool{c.From != "", len(c.Concat) > 0, c.File != "", len(c.Run) > 0, c.IsPage()}
	return slice.Count(sources, func(isGiven bool) bool { return isGiven })
}

func (c *entryCheck) checkGlobs() {
	globs := map[string][]string{"from": {c.From}, "exclude": c.Exclude, "keep": c.Keep, "reads": c.Reads}
	for _, key := range slices.Sorted(maps.Keys(globs)) {
		for _, pattern := range globs[key] {
			if !doublestar.ValidatePattern(pattern) {
				c.fail(c.Pos(key), "%q is not a valid glob", pattern).
					Then("close its brackets, or put a backslash before them")
			}
		}
	}
}

func (c *entryCheck) checkKeepOnly() {
	for key := range manifest.Fields(c.written) {
		if !slices.Contains(keepOnlyKeys, key.Value) {
			c.fail(c.Pos(key.Value), "%s has no effect here, because an entry with keep and no source builds nothing",
				key.Value).
				Then("remove the key, or add a source and a `to:` path")
		}
	}
}

var placeholder = memo.Regexp(`\{[^{}]*\}`)

func (c *entryCheck) checkSourceAndOutput() {
	if count := c.sourceCount(); count != 1 {
		c.fail(c.Pos(),
			"a target needs exactly one of `from`, `concat`, `file`, `run` and `describe`, and this one has %d", count).
			Then("name its source with one of these keys")
	}
	if slices.Contains(c.Concat, "") {
		c.fail(c.Pos("concat"), "concat has an empty item").Then("remove it")
	}
	if c.To == "" && c.From == "" {
		c.fail(c.Pos(), "the target has no output").Then("add a `to:` path; only an entry with `from` needs none")
	}
	for _, name := range placeholder().FindAllString(c.To, -1) {
		if !slices.Contains([]string{"{name}", "{parent}", "{path}"}, name) {
			c.fail(c.Pos("to"), "`to` has the unknown placeholder %s", name).Marking(name).
				Then("use {name}, {parent} or {path}")
		}
	}
}

func (c *entryCheck) checkRun() {
	if len(c.Run) == 0 {
		for _, key := range slice.Filter(runKeys, c.writes) {
			c.fail(c.Pos(key), "%s applies only to an entry with `run`", key).Then("remove the key")
		}
		return
	}
	hasOutDir := slices.ContainsFunc(c.Run, func(arg string) bool { return strings.Contains(arg, OutDir) })
	switch {
	case hasOutDir && len(c.Outputs) == 0:
		c.fail(c.Pos("run"), "`run` uses {out}, but the entry does not say which files the program writes there").
			Then("list them under outputs")
	case !hasOutDir && len(c.Outputs) > 0:
		c.fail(c.Pos("outputs"), "`outputs` lists files in the directory {out}, but no argument of `run` has {out}").
			Then(`pass "{out}" to the program, or remove outputs to use what it prints`)
	case !hasOutDir && placeholder().MatchString(c.To):
		c.fail(c.Pos("to"), "`to` cannot have a placeholder here, "+
			"because a program that prints its output has no {name} or {parent}").
			Then("write the output's whole path")
	}
	for _, file := range c.Outputs {
		if !filepath.IsLocal(filepath.FromSlash(file)) || file == "." {
			c.fail(c.Pos("outputs"), "%q is not a file within {out}", file).Then("write its path relative to {out}")
		} else if path.Dir(file) == "." && strings.Contains(c.To, "{parent}") {
			c.fail(c.Pos("to"), "%s has no {parent}, because it lies directly in {out}", file).Then("use {name}")
		}
	}
	if c.Timeout < 0 {
		c.fail(c.Pos("timeout"), "timeout cannot be negative").Then("write a duration such as 30s")
	}
}

func (c *entryCheck) checkReplace() {
	if c.writes("values") && c.Processor == "" && len(c.Replace) == 0 {
		c.fail(c.Pos("values"), "nothing uses these values, because the entry has no processor and no replace").
			Then("add `processor: envsubst`, or remove the values")
	}
	for old, replacement := range manifest.Fields(manifest.Get(c.node, "replace")) {
		if old.Value == "" || manifest.IsNull(old) {
			c.fail(manifest.PosOf(c.file, old), "the text to replace is empty or null").
				Then("write it in quotes, or remove this pair")
		} else if manifest.IsNull(replacement) {
			c.fail(manifest.PosOf(c.file, old), "%.60q has no replacement", old.Value).
				Then(`write the new text in quotes; "" deletes the old text`)
		}
	}
}

func (c *entryCheck) checkHeader() {
	if node := manifest.Get(c.node, "header"); node != nil && manifest.IsNull(node) {
		c.fail(c.Pos("header"), "header has no text").
			Then(`put the text in quotes, or YAML reads a # as a comment; "" means no header`)
	}
	if c.Header == "" || !manifest.IsYAMLName(c.To) {
		return
	}
	documents, err := manifest.Decode(c.file, []byte(c.Header))
	if err != nil || !slice.All(documents, manifest.IsMap) {
		c.fail(c.Pos("header"), "this header would make the output invalid YAML").Then("start each of its lines with #")
	}
}
