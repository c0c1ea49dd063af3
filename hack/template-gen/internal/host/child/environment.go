package child

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// repositoryVariables tie git to one repository, whatever its working directory. git exports
// some of them to its hooks. They are those of `git rev-parse --local-env-vars` and a push's
// quarantine, without the two that carry settings, such as credentials and mirrors.
var repositoryVariables = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_DIR", "GIT_GRAFT_FILE",
	"GIT_IMPLICIT_WORK_TREE", indexVariable, "GIT_INTERNAL_SUPER_PREFIX", "GIT_NO_REPLACE_OBJECTS",
	"GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_QUARANTINE_PATH", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE",
	"GIT_WORK_TREE",
}

const indexVariable = "GIT_INDEX_FILE"

// callersRepository takes the repository variables out of the environment, and keeps them for Git.
var callersRepository = sync.OnceValue(func() map[string]string {
	taken := map[string]string{}
	for _, name := range repositoryVariables {
		if value, isSet := os.LookupEnv(name); isSet {
			taken[name] = value
			_ = os.Unsetenv(name) // it fails only for an invalid name
		}
	}
	return taken
})

// CleanEnvironment keeps every program that is started from now on out of the repository
// of a git hook. It changes the environment of the process itself, because kustomize's
// code starts git and helm too.
func CleanEnvironment() { callersRepository() }

// Git prepares a git command that only asks about the checkout whose top is dir. In a
// hook of that checkout, it sees the index of the commit that is being made.
func Git(ctx context.Context, dir string, args ...string) *exec.Cmd {
	taken := callersRepository()
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Env = cmd.Environ()
	gitDir, isCheckout := gitDirOf(dir)
	for name, value := range taken {
		// Without a .git, only the variables can say where the repository is.
		if !isCheckout || name == indexVariable && isIn(gitDir, value) {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}

// gitDirOf follows the .git of a checkout, which is a file in a linked worktree or a submodule.
func gitDirOf(top string) (gitDir string, found bool) {
	gitDir = filepath.Join(top, ".git")
	info, err := os.Stat(gitDir)
	if err != nil || !info.Mode().IsRegular() {
		return gitDir, err == nil
	}
	text, _ := os.ReadFile(gitDir) // git reports one that cannot be read
	gitDir = strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:"))
	if !filepath.IsAbs(gitDir) {
		gitDir = filepath.Join(top, gitDir)
	}
	return gitDir, true
}

// isIn is false for a relative path, which git exports only for the usual index.
func isIn(dir, file string) bool {
	wanted, errDir := os.Stat(dir)
	parent, errParent := os.Stat(filepath.Dir(file))
	return filepath.IsAbs(file) && errDir == nil && errParent == nil && os.SameFile(wanted, parent)
}
