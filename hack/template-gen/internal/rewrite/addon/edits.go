package addon

import (
	"cmp"
	"errors"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const undoOrSkipUpstream = "undo that edit, or migrate without --upstream"

// editsAsPatch returns the strategic-merge patches that turn upstream's files into the user's
// flat file, and checks them with a build. It returns none if the user changed nothing.
func editsAsPatch(dir string, upstream []File, flat File) ([]byte, error) {
	unedited, upstreamErr := readObjects(upstream)
	edited, err := patch.Read(flat.Origin, flat.Data)
	if err := errors.Join(upstreamErr, err); err != nil {
		return nil, err
	}
	known := slice.Map(upstream, func(file File) []byte { return file.Data }) // with comments not to repeat
	pairing := patch.Match(unedited, patch.WithoutCommentsIn(edited.Objects, known...))
	var documents [][]byte
	var errs []error
	for _, object := range pairing.Added {
		errs = append(errs, finding.At(object.Pos(), "upstream has no %s, and a patch cannot add an object", object.ID).
			Then("move the object into an addon of its own, or check that --upstream is the version that %s came from",
				path.Base(flat.Origin)))
	}
	comments := patch.MissingComments(edited.LooseComments, known...)
	for _, pair := range pairing.Kept {
		text, err := objectPatch(pair)
		own := patch.MissingComments(pair.To.Comments, text)
		if text != nil {
			documents = append(documents, append(own, text...))
		} else if own != nil {
			comments = append(append(comments, patch.Heading(pair.To.ID.String())...), own...)
		}
		errs = append(errs, err)
	}
	for _, object := range pairing.Removed {
		documents = append(documents, patch.Deletion(object))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}

	edits := slices.Concat(comments, patch.Join(documents...))
	want, flatErr := buildOf(dir, []File{flat}, nil, engine.Options{})
	got, err := buildOf(dir, upstream, []File{{editsPatchName, flat.Origin, edits}}, engine.Options{})
	if err := cmp.Or(flatErr, err); err != nil {
		return nil, err
	}
	return edits, patch.Mismatch(edited.Objects, patch.WithoutNulls(want), patch.WithoutNulls(got))
}

func objectPatch(pair patch.Pair) ([]byte, error) {
	switch {
	case patch.Same(pair.From.Node, pair.To.Node):
		return nil, nil
	case pair.From.APIVersion != pair.To.APIVersion || pair.From.ID != pair.To.ID:
		return nil, finding.At(pair.To.Pos(),
			"%s has another apiVersion or namespace than upstream's, which a merge patch cannot change", pair.To.ID).
			Noting(pair.From.Pos(), "upstream's version").Then(undoOrSkipUpstream)
	}
	text, err := patch.MergeBetween(pair)
	for _, problem := range finding.All(err) {
		problem.Next = "no merge patch can make this change: " + undoOrSkipUpstream
	}
	return text, err
}
