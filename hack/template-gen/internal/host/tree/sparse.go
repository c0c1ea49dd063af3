package tree

import (
	"context"
	"strings"
)

// Complete returns the working tree together with the files that a sparse checkout leaves
// off the disk, which is t itself if there are none. It also lists the submodules that
// are not checked out, whose files cannot be had. Cancel ctx when done.
func (t *Tree) Complete(ctx context.Context) (complete *Tree, absentSubmodules []string, err error) {
	disk := diskStore(t.boundary)
	if !mayBeIncomplete(disk) {
		return t, nil, nil
	}
	repo := t.repository(ctx)
	entries, err := repo.list("ls-files", "-z", "-t", "--stage")
	if err != nil {
		return nil, nil, err
	}
	sparse, blobs := newOverlay(t.store), newBlobReader(repo)
	for _, entry := range entries {
		header, full, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(header) // status, mode, id, stage
		if fields[1] == submoduleMode {
			if names, _ := disk.list(full); len(names) == 0 {
				absentSubmodules = append(absentSubmodules, t.Name(disk.abs(full)))
			}
		} else if fields[0] == "S" {
			if _, err := disk.lstat(full); err != nil {
				object := newGitObject(fields[1], fields[2])
				sparse.add(full, &laidFile{object.mode, func() ([]byte, error) { return blobs.read(object.id) }})
			}
		}
	}
	if len(sparse.files) == 0 {
		return t, absentSubmodules, nil
	}
	return t.over(sparse), absentSubmodules, nil
}

// mayBeIncomplete spares a plain checkout the need for git.
func mayBeIncomplete(disk diskStore) bool {
	exists := func(name string) bool {
		_, err := disk.lstat(name)
		return err == nil
	}
	gitDir, err := disk.lstat(".git")
	return err == nil && (!gitDir.IsDir() || exists(".git/info/sparse-checkout") || exists(".gitmodules"))
}
