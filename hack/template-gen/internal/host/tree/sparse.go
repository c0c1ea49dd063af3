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
		isSubmodule, isSkipped := fields[1] == submoduleMode, fields[0] == "S"
		switch {
		case isSubmodule && disk.isEmpty(full):
			absentSubmodules = append(absentSubmodules, t.Name(disk.abs(full)))
		case !isSubmodule && isSkipped && !disk.has(full):
			object := newGitObject(fields[1], fields[2])
			sparse.add(full, &laidFile{object.mode, func() ([]byte, error) { return blobs.read(object.id) }})
		}
	}
	if len(sparse.files) == 0 {
		return t, absentSubmodules, nil
	}
	return t.over(sparse), absentSubmodules, nil
}

// mayBeIncomplete spares a plain checkout the need for git.
func mayBeIncomplete(disk diskStore) bool {
	gitDir, err := disk.lstat(".git")
	return err == nil && (!gitDir.IsDir() || disk.has(".git/info/sparse-checkout") || disk.has(".gitmodules"))
}
