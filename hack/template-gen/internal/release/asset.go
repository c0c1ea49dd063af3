package release

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/unfilled"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// asset is one file of a release, or one part of a components file that has several sources.
type asset struct {
	name   string // within the release
	source string // the file or directory of the project that it comes from
	mode   fs.FileMode
	data   []byte
	large  string // instead of data, the path on disk of a file too large for memory

	isComponents bool
	isBuilt      bool // from a directory, so its line numbers belong to no file
	isKustomized bool // built, or the output of a target that is built

	// withPlaceholders is set for an output that holds values from --set or --values.
	// It is the same output without them, so a report may quote the lines that it has.
	withPlaceholders []byte

	trace func() (*trace.Template, error) // of a built asset
}

func (a *asset) isText() bool {
	return a.large == "" && (a.isYAML() || utf8.Valid(a.data)) && !bytes.Contains(a.data, []byte{0})
}

func (a *asset) isYAML() bool { return a.isComponents || manifest.IsYAMLName(a.name) }

func (a *asset) copyTo(ctx context.Context, out io.Writer) error {
	if a.large == "" {
		_, err := out.Write(a.data)
		return err
	}
	return copyFile(ctx, out, a.large)
}

// copyFile copies in pieces, so that an interrupt need not wait for a disk image.
func copyFile(ctx context.Context, out io.Writer, osPath string) error {
	file, err := os.Open(osPath)
	if err != nil {
		return err
	}
	defer file.Close()
	for ctx.Err() == nil {
		_, err := io.CopyN(out, file, 4<<20)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// locate points findings about the asset's text at its source.
func (a *asset) locate(problems []*finding.Finding) []*finding.Finding {
	for _, problem := range problems {
		a.hideValues(problem, a.data)
		problem.Pos.File = a.source
		for _, pos := range problem.Places() {
			if a.isBuilt && pos.Line > 0 {
				*pos = a.sourceOfLine(pos.Line)
			}
		}
	}
	return problems
}

// hideValues removes the details of a finding about text, unless its line holds no value from --set or --values.
func (a *asset) hideValues(problem *finding.Finding, text []byte) {
	if a.withPlaceholders == nil {
		return
	}
	problem.HideLine = true
	lines, public := strings.Split(string(text), "\n"), strings.Split(string(a.withPlaceholders), "\n")
	if n := problem.Pos.Line; n < 1 || n > len(lines) || !slices.Contains(public, lines[n-1]) {
		problem.Cause = "there is a problem here, whose cause is hidden because " +
			"it may quote a value from --set or --values"
		problem.Notes = nil
		problem.Then("run again with --show-secrets to see the cause")
	}
}

// sourceOfLine finds where the value on a line of a built asset is written. Filling
// in moves lines, so it goes by the value's path and not by the line itself.
func (a *asset) sourceOfLine(line int) finding.Pos {
	documents, err := unfilled.Decode(a.source, a.data)
	built, traceErr := a.trace()
	if err != nil || traceErr != nil {
		return finding.Pos{File: a.source}
	}
	current := trace.OfFile(a.source, trace.ObjectsOf(documents))
	object, at := current.At(line)
	if object == nil || len(current.Objects) != len(built.Objects) {
		return finding.Pos{File: a.source}
	}
	write, text := built.Objects[slices.Index(current.Objects, object)].LastWrite(at), at.In(object.Node)
	if text.Style&yaml.LiteralStyle != 0 && write.Source != nil && write.Source.Style&yaml.LiteralStyle != 0 {
		write.Pos.Line = write.Source.Line + line - text.Line
	}
	return write.Pos
}

// join returns the parts as one YAML stream.
func join(parts []*asset) []byte {
	return manifest.Join(slice.Map(parts, func(part *asset) []byte { return part.data })...)
}

// write puts the assets into a new directory.
func (p *provider) write(ctx context.Context, dir string) error {
	for _, parts := range slice.GroupBy(p.assets, func(a *asset) string { return a.name }) {
		file := *parts[0]
		file.data = join(parts)
		if err := file.write(ctx, dir); err != nil {
			return finding.In(file.source, "cannot be copied into the release: %s", finding.Reason(err)).
				Then("check the permissions and the free space")
		}
	}
	return nil
}

func (a *asset) write(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // nothing is buffered in a directory handle
	if err := root.MkdirAll(path.Dir(a.name), 0o777); err != nil {
		return err
	}
	file, err := root.OpenFile(a.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return cmp.Or(a.copyTo(ctx, file), file.Chmod(a.mode), file.Close())
}
