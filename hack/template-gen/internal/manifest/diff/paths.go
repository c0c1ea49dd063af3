package diff

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// File is the difference between two versions of one file.
type File struct {
	Path string
	Kind Kind // Added, Removed, or Changed if both sides have the file
	*Result
}

// Differs reports whether the file came, went or changed its objects.
func (f File) Differs() bool { return f.Kind != Changed || f.Result.Differs() }

// Paths compares two files, or the YAML files of two directories by their
// relative paths. read reads one file. Every pair is returned, equal ones too.
func Paths(from, to string, read func(path string) ([]byte, error)) ([]File, error) {
	if tree.IsDirPath(from) != tree.IsDirPath(to) {
		for _, side := range []string{from, to} {
			if _, err := os.Stat(side); err != nil {
				return nil, finding.In(filepath.ToSlash(side), "cannot be read: %s", finding.Reason(err)).
					Then("check the path")
			}
		}
		return nil, finding.New("one of %s and %s is a directory, and the other is not", from, to).
			Then("give two files or two directories")
	}
	if !tree.IsDirPath(from) {
		file, err := compareFiles(filepath.ToSlash(to), from, to, read)
		return []File{file}, err
	}
	before, fromErr := yamlUnder(from)
	after, toErr := yamlUnder(to)
	errs := []error{fromErr, toErr}
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	var files []File
	for _, name := range slice.Unique(names) {
		file, err := compareFiles(name, before[name], after[name], read)
		files = append(files, file)
		errs = append(errs, err)
	}
	return files, errors.Join(errs...)
}

// yamlUnder maps the relative name of each YAML file under dir to its path.
func yamlUnder(dir string) (map[string]string, error) {
	found := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		switch {
		case err != nil:
			return finding.In(filepath.ToSlash(path), "cannot be read: %s", finding.Reason(err)).
				Then("check that it exists, and its permissions")
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() || !manifest.IsYAMLName(name):
			return nil
		}
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return finding.In(filepath.ToSlash(path), "cannot be read: %v", tree.ErrNotRegular).
				Then("move it out of the directory")
		}
		found[name] = path
		return nil
	})
	return found, err
}

// compareFiles takes "" for a side that lacks the file.
func compareFiles(name, from, to string, read func(string) ([]byte, error)) (File, error) {
	load := func(path string) (stream, error) {
		if path == "" {
			return stream{}, nil
		}
		data, err := read(path)
		if err != nil {
			return stream{}, err
		}
		return parse(filepath.ToSlash(path), data)
	}
	before, fromErr := load(from)
	after, toErr := load(to)
	file := File{Path: name, Kind: Changed, Result: compareStreams(name, before, after, Options{})}
	if from == "" {
		file.Kind = Added
	} else if to == "" {
		file.Kind = Removed
	}
	return file, errors.Join(fromErr, toErr)
}
