package tree

import (
	"context"
	"path"
	"slices"
	"strings"
)

// inRepository reports whether the boundary is the top of a git checkout.
func (t *Tree) inRepository() bool {
	top, found := FindUp(t.boundary, ".git")
	return found && top == t.boundary
}

// Uncommitted returns those of the files whose content git does not have: they are changed
// and not staged, untracked or ignored. Without a repository that is all of them.
func (t *Tree) Uncommitted(ctx context.Context, names []string) ([]string, error) {
	if !t.inRepository() || len(names) == 0 {
		return names, nil
	}
	repo := repository{ctx: ctx, dir: t.boundary}
	tracked, err := repo.list("ls-files", "-z")
	if err != nil {
		return nil, err
	}
	modified, err := repo.list("ls-files", "-z", "--modified")
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		full := path.Join(t.prefix, name)
		return slices.Contains(tracked, full) && !slices.Contains(modified, full)
	}), nil
}

// NotCheckedOut lists the files that git tracks but a sparse checkout leaves off the disk,
// and the directories of submodules that are not checked out.
func (t *Tree) NotCheckedOut(ctx context.Context) ([]string, error) {
	if !t.inRepository() {
		return nil, nil
	}
	entries, err := repository{ctx: ctx, dir: t.boundary}.list("ls-files", "-z", "-t", "--stage")
	var names []string
	for _, entry := range entries {
		info, full, _ := strings.Cut(entry, "\t") // status, mode, object, stage
		name := t.Name(diskStore(t.boundary).abs(full))
		if strings.HasPrefix(info[1:], " "+submoduleMode) {
			if children, _ := t.List(name); len(children) == 0 {
				names = append(names, name)
			}
		} else if info[0] == 'S' && !t.IsFile(name) {
			names = append(names, name)
		}
	}
	return names, err
}
