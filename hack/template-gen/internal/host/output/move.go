package output

import (
	"context"
	"errors"
	"path"
)

// MakeDir creates a directory and its parents, unless they are there.
func (d *Dir) MakeDir(name string) error {
	if err := d.root.MkdirAll(name, 0o777); err != nil {
		return failure(name, "create", err)
	}
	return nil
}

// Move renames a file atomically, over any file of the new name. Like WriteAll, it heeds Interrupt.
func (d *Dir) Move(from, to string) error {
	if err := errors.Join(d.Check(from), d.Check(to)); err != nil {
		return err
	}
	if err := d.MakeDir(path.Dir(to)); err != nil {
		return err
	}
	if !passPointOfNoReturn() {
		return context.Canceled
	}
	if err := d.root.Rename(from, to); err != nil {
		return failure(from, "move", err)
	}
	return nil
}
