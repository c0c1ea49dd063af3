package split

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Write puts the directories into dir, a slash path from the working directory. It writes all
// files or none, and changes no file that exists. A file that already has the right
// content is no obstacle, so a run that was killed can be repeated.
func (r *Result) Write(ctx context.Context, dir string) error {
	errs := []error{ctx.Err()}
	for _, own := range r.Directories() {
		errs = append(errs, own.checkFree(path.Join(dir, own.Dir)))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return finding.In(dir, "cannot create the directory: %s", finding.Reason(err)).
			Then("check the path after --out")
	}
	out, err := output.Open(dir)
	if err != nil {
		return err
	}
	defer out.Close()
	problems := finding.All(out.WriteAll(r.paths()))
	for _, problem := range problems {
		problem.Pos.File = path.Join(dir, problem.Pos.File)
	}
	return finding.Join(problems)
}

func (d *Directory) checkFree(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return finding.In(dir, "cannot write the overlay here: %s", finding.Reason(err)).
			Then("move it away, or choose another --out")
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if want, ours := d.Files[entry.Name()]; ours && entry.Type().IsRegular() {
			if data, err := tree.ReadPath(filepath.Join(dir, entry.Name())); err == nil && bytes.Equal(data, want) {
				continue
			}
		}
		return finding.In(path.Join(dir, entry.Name()), "this file already exists, and split does not overwrite files").
			Then("move its directory away, or choose another --out")
	}
	return nil
}
