package modernize

import (
	"bytes"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// build is one directory that a target or an overlay builds.
type build struct {
	graph   *source.Graph // without the edits
	options engine.Options

	wasTried bool
	works    bool
	want     []byte // its bytes without the edits
}

func (b *build) dir() string { return b.graph.Root.Dir }

// draft holds the new text of each edited file, or nil for a deleted one. It is never changed in place.
type draft map[string][]byte

func (d draft) with(edits draft) draft {
	all := maps.Clone(d)
	maps.Copy(all, edits)
	return all
}

// original is a file's text without the edits, or nil.
func (c *conversion) original(file string) []byte {
	read, err := c.files.Read(file)
	if err != nil {
		return nil
	}
	return read.Data
}

// text is a file's text with the edits that were kept.
func (c *conversion) text(file string) []byte {
	if text, isEdited := c.draft[file]; isEdited {
		return text
	}
	return c.original(file)
}

func (c *conversion) changes() (changes []edit.Change) {
	for _, file := range slices.Sorted(maps.Keys(c.draft)) {
		changes = append(changes, edit.Change{Name: file, Old: c.original(file), New: c.draft[file]})
	}
	return changes
}

// buildsReading returns the builds that read one of the files, and that work without the edits.
func (c *conversion) buildsReading(files ...string) []*build {
	return slice.Filter(c.builds, func(b *build) bool {
		if !slices.ContainsFunc(files, b.graph.HasRead) {
			return false
		}
		if !b.wasTried {
			built, err := c.builder.Build(c.files, b.dir(), b.options)
			b.wasTried, b.works, b.want = true, err == nil, built.Data
		}
		return b.works
	})
}

// try keeps edits if they change no build. Otherwise it says what went wrong.
func (c *conversion) try(edits draft) *finding.Note {
	trial := c.draft.with(edits)
	for _, b := range c.buildsReading(slices.Collect(maps.Keys(edits))...) {
		if harm := c.harm(b, trial); harm != nil {
			return harm
		}
	}
	c.draft = trial
	return nil
}

// harm says how a draft changes a build, or is nil if the build keeps its bytes.
func (c *conversion) harm(b *build, trial draft) *finding.Note {
	if err := c.ctx.Err(); err != nil {
		return &finding.Note{Text: err.Error()}
	}
	built, err := c.builder.Build(c.files.WithEdits(trial), b.dir(), b.options)
	switch {
	case err != nil:
		return b.failure(err)
	case !bytes.Equal(built.Data, b.want):
		return noteOn(b.dir(), "the output of this directory would change")
	}
	return nil
}

func (b *build) failure(err error) *finding.Note {
	return noteOn(b.dir(), "this directory would not build: "+finding.All(err)[0].Cause)
}

func noteOn(file, text string) *finding.Note {
	return &finding.Note{Pos: finding.Pos{File: file}, Text: text}
}

// steps builds with a draft, and keeps every version of each object.
func (c *conversion) steps(b *build, trial draft) (*source.Graph, *loop.Result, error) {
	graph, err := c.builder.Load(c.files.WithEdits(trial), b.dir(), b.options)
	if err != nil {
		return nil, nil, err
	}
	result, err := c.builder.Steps(graph, b.options)
	return graph, result, err
}

// tryMove is try for a move within one kustomization.
func (c *conversion) tryMove(file string, m move) *finding.Note {
	text, err := m.apply(file, c.text(file))
	if err != nil {
		return &finding.Note{Text: finding.All(err)[0].Cause}
	}
	return c.try(draft{file: text})
}

func noting(problem *finding.Finding, note *finding.Note) *finding.Finding {
	if note == nil {
		return problem
	}
	return problem.Noting(note.Pos, "%s", note.Text)
}
