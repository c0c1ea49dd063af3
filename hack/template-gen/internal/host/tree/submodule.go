package tree

import (
	"fmt"
	"path/filepath"
	"strings"
)

const submoduleMode = "160000"

// openSubmodule reads the commit of the submodule that parentCommit has at a path. It looks in the
// submodule's checkout, or else in the repository that git keeps of one that was moved or removed.
func openSubmodule(parent repository, parentCommit, full, commit string) (*gitStore, error) {
	repo := repository{ctx: parent.ctx, dir: diskStore(parent.dir).abs(full)}
	if top, _ := FindUp(repo.dir, ".git"); top != repo.dir {
		// The directory stands in for the work tree, which git insists on.
		repo.dir = submoduleGitDir(parent, parentCommit, full)
		repo.env = []string{"GIT_DIR=" + repo.dir, "GIT_WORK_TREE=" + repo.dir}
	}
	if repo.dir != "" {
		if _, err := repo.commit(commit); err == nil {
			return openCommit(repo, commit)
		}
	}
	return nil, fmt.Errorf("%w: the submodule %s lacks its commit %.12s", ErrNoHistory, full, commit)
}

// submoduleGitDir returns .git/modules/NAME for the submodule that a commit has at a path, or "".
func submoduleGitDir(parent repository, commit, full string) string {
	// It fails if there are none.
	settings, _ := parent.list("config", "-z", "--blob", commit+":.gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	for _, setting := range settings {
		name, isThisOne := strings.CutSuffix(strings.TrimPrefix(setting, "submodule."), ".path\n"+full)
		if !isThisOne || !filepath.IsLocal(name) {
			continue
		}
		if dir, err := parent.ask("rev-parse", "--path-format=absolute", "--git-path", "modules/"+name); err == nil {
			return dir
		}
	}
	return ""
}
