package split

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Write puts the flavors into dir, a slash path from the working directory. It
// overwrites nothing. Files that are there already, byte for byte, are no obstacle,
// so a run that was killed can be repeated. One that fails takes its files back.
func (r *Result) Write(ctx context.Context, dir string) (err error) {
	var errs []error
	for _, flavor := range r.Flavors {
		errs = append(errs, flavor.checkFree(path.Join(dir, flavor.Name)))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return finding.In(dir, "cannot create the directory: %s", finding.Reason(err)).Then("check the path after --out")
	}
	out, err := output.Open(dir)
	if err != nil {
		return err
	}
	defer out.Close()

	var created []string
	defer func() {
		if err == nil {
			return
		}
		for _, name := range slices.Backward(created) {
			_ = os.Remove(filepath.Join(dir, name)) // the first error is the one to report
		}
		for _, problem := range finding.All(err) {
			problem.Pos.File = path.Join(dir, problem.Pos.File)
		}
	}()
	for _, flavor := range r.Flavors {
		out.Sweep(flavor.Name)
		if _, err := os.Lstat(filepath.Join(dir, flavor.Name)); err != nil {
			created = append(created, flavor.Name)
		}
		// Until its kustomization is there, a directory is no source for any command.
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(flavor.Files)), func(name string) bool { return name == kustomizationFile })
		for _, name := range append(names, kustomizationFile) {
			full := path.Join(flavor.Name, name)
			if _, err := os.Lstat(filepath.Join(dir, full)); err == nil {
				continue
			}
			created = append(created, full)
			if err := errors.Join(out.Write(full, flavor.Files[name], 0o666), ctx.Err()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *Flavor) checkFree(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return finding.In(dir, "cannot write the overlay here: %s", finding.Reason(err)).Then("move it away, or choose another --out")
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if want, ours := f.Files[entry.Name()]; ours && entry.Type().IsRegular() {
			if data, err := tree.ReadPath(filepath.Join(dir, entry.Name())); err == nil && bytes.Equal(data, want) {
				continue
			}
		}
		return finding.In(path.Join(dir, entry.Name()), "this file already exists, and split does not overwrite files").Then("move its directory away, or choose another --out")
	}
	return nil
}
