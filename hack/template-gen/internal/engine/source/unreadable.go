package source

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func (w *walk) missing(ref Ref, name string) error {
	if strings.Contains(ref.Value, "://") || evadesMasking(ref.Value) {
		return notFetched(ref.Pos, ref.Value)
	}
	problem := finding.At(ref.Pos, "%.200s does not exist", ref.Value).Marking(ref.Value).
		Then("correct the path, or remove it from %s", ref.Field[0])
	siblings, _ := w.tree.List(path.Dir(name))
	if slices.Contains(siblings, path.Base(name)) {
		return finding.At(ref.Pos, "%.200s is a symbolic link to a path that does not exist", ref.Value).
			Marking(ref.Value).Then("correct the link, or remove it from %s", ref.Field[0])
	}
	const plausibleTypo = 3
	if nearest := finding.NearestWithin(plausibleTypo, path.Base(name), siblings); nearest != "" {
		return problem.Noting(finding.Pos{}, "the nearest is %s", path.Join(path.Dir(ref.Value), nearest))
	}
	return problem
}

// Unreadable explains a failed read. One that has an explanation already, such as
// another target's failure or a limit, keeps it.
func Unreadable(pos finding.Pos, what string, err error) error {
	if explained, ok := errors.AsType[*finding.Finding](err); ok {
		if explained.Pos.File == "" {
			placed := *explained
			placed.Pos = pos
			return &placed
		}
		return explained
	}
	next := "name a regular file that can be read"
	switch {
	case tree.IsRemote(pos.File):
		next = "correct it where it is published; a remote source reads nothing outside itself"
	case errors.Is(err, tree.ErrOutside):
		next = "move it into the repository; without git, that is the config's directory, or else the working directory"
	case errors.Is(err, tree.ErrGitDir):
		next = "move it into the repository"
	case errors.Is(err, tree.ErrTooLarge):
		next = "split the file"
	}
	return finding.At(pos, "cannot read %s: %s", what, finding.Reason(err)).Then("%s", next)
}

func restricted(pos finding.Pos, dir, what string) error {
	if tree.IsRemote(dir) {
		return finding.At(pos, "%s lies outside the kustomization's directory, "+
			"which kustomize always forbids in a remote source", what).
			Then("correct it where it is published, or copy the source into the repository")
	}
	return finding.At(pos, "%s lies outside the kustomization's directory, which kustomize forbids by default", what).
		Then("set loadRestrictor: none on the target, or move the file")
}

// namesNoFile is asked of a ref that may be a Secret's literal under files, envs or resources.
// That is taken for a path, and the errors for a path would quote it.
func (w *walk) namesNoFile(k *Kustomization, ref Ref) bool {
	if w.isRemote(k, ref) {
		return !w.options.Remote
	}
	entry, err := w.tree.Stat(w.name(k, ref.Value))
	return err != nil || entry.IsDir
}

func misplacedLiteral(ref Ref) error {
	return finding.At(ref.Pos,
		"this entry names no local file, and is not quoted here because it may be a Secret's literal").
		Then("correct the path, or move the entry under literals")
}
