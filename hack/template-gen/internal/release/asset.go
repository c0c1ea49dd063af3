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
	"unicode/utf8"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// asset is one file of a release.
type asset struct {
	name   string // within the release
	source string // the file or directory of the project that it comes from
	mode   fs.FileMode
	data   []byte
	large  string // instead of data, the path on disk of a file too large to hold

	isComponents bool
	isBuilt      bool // from a directory, so that its lines are no file's
	isKustomized bool // built, or the output of a target that is
}

func (a *asset) isText() bool {
	return a.large == "" && (manifest.IsYAMLName(a.name) || utf8.Valid(a.data)) && !bytes.Contains(a.data, []byte{0})
}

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
	for err == nil {
		if err = ctx.Err(); err == nil {
			_, err = io.CopyN(out, file, 4<<20)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// explain moves the lines that count in a directory's build out of the positions, where they would mislead.
func (a *asset) explain(err error) []*finding.Finding {
	problems := finding.All(err)
	for _, problem := range problems {
		if a.isBuilt && problem.Pos.Line > 0 {
			problem.Noting(finding.Pos{}, "at line %d of what it builds", problem.Pos.Line).Pos = finding.Pos{File: a.source}
		}
	}
	return problems
}

// write puts the assets into an empty directory.
func (c *content) write(ctx context.Context, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return cannotWrite(dir, err)
	}
	defer root.Close() //nolint:errcheck // nothing is buffered in a directory handle
	for _, a := range c.assets {
		if err := a.write(ctx, root); err != nil {
			return finding.In(a.source, "cannot be copied into the release: %s", finding.Reason(err)).Then("check the permissions and the free space")
		}
	}
	return nil
}

func (a *asset) write(ctx context.Context, root *os.Root) error {
	if err := root.MkdirAll(path.Dir(a.name), 0o777); err != nil {
		return err
	}
	file, err := root.OpenFile(a.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return cmp.Or(a.copyTo(ctx, file), file.Chmod(a.mode), file.Close())
}
