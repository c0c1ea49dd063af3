package tree

import (
	"errors"
	"io/fs"
	"path"
)

// outputStore lays files that are yet to be built, and their directories, over a store.
type outputStore struct {
	store
	files    map[string]bool
	children map[string][]string
}

func (o outputStore) add(full string) {
	o.files[full] = true
	for ; full != "."; full = path.Dir(full) {
		dir := path.Dir(full)
		known := o.children[dir] != nil
		o.children[dir] = append(o.children[dir], path.Base(full))
		if known {
			return
		}
	}
}

func (o outputStore) lstat(full string) (fs.FileMode, error) {
	if o.files[full] {
		return 0, nil
	}
	mode, err := o.store.lstat(full)
	if errors.Is(err, fs.ErrNotExist) && o.children[full] != nil {
		return fs.ModeDir, nil
	}
	return mode, err
}

func (o outputStore) list(full string) ([]string, error) {
	names, err := o.store.list(full)
	if errors.Is(err, fs.ErrNotExist) && o.children[full] != nil {
		err = nil
	}
	return append(names, o.children[full]...), err
}
