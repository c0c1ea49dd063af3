package output

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// WritePath is Write for a file that the user named on the command line. It may
// lie anywhere, and may be a link, a pipe or a device such as /dev/stdout.
func WritePath(osPath string, data []byte, perm fs.FileMode) error {
	abs, err := filepath.Abs(osPath)
	if err != nil {
		return failure(osPath, "write", err)
	}
	name := filepath.ToSlash(abs)
	if info, err := os.Stat(abs); err == nil && !info.Mode().IsRegular() {
		if err := os.WriteFile(abs, data, perm); err != nil {
			return failure(name, "write", err)
		}
		return nil
	}
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		abs = resolved
	}
	if err := os.MkdirAll(filepath.Dir(abs), 0o777); err != nil {
		return failure(name, "write", err)
	}
	dir, err := Open(filepath.Dir(abs))
	if err != nil {
		return err
	}
	defer dir.Close()
	dir.Sweep(filepath.Base(abs))
	err = dir.Write(filepath.Base(abs), data, perm)
	for _, problem := range finding.All(err) {
		problem.Pos.File = name
	}
	return err
}
