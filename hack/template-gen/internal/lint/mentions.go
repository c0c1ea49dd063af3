package lint

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
)

var (
	// foreignDirs hold what others wrote, or what was built.
	foreignDirs = []string{"vendor", "node_modules", "bin", "_artifacts", ".cache", ".venv"}
	// dataEndings are of files that name no source, or only as a saved report does.
	dataEndings = []string{".log", ".out", ".sum", ".png", ".jpg", ".gif", ".svg", ".pdf", ".gz", ".tgz", ".zip", ".tar", ".exe"}

	pathBefore   = regexp.MustCompile(`[\pL\pN_.@+/-]*$`)
	nameContinue = regexp.MustCompile(`^\.?[\pL\pN_]`)
	ownReport    = []byte(unusedCause)
)

// dropMentioned removes the files that another file of the project names: a
// Makefile, a script, a test, a page or a kustomization that is no target.
func dropMentioned(p *project, candidates map[string]bool) {
	files := p.plan.Tree
	for name := range files.Walk(".", func(dir string) bool { return !slices.Contains(foreignDirs, path.Base(dir)) }) {
		if len(candidates) == 0 || p.ctx.Err() != nil {
			return
		}
		if slices.Contains(dataEndings, path.Ext(name)) || p.plan.Producer(name) != nil {
			continue
		}
		file, err := files.Read(name)
		if err != nil || bytes.IndexByte(file.Data, 0) >= 0 || bytes.Contains(file.Data, ownReport) {
			continue
		}
		for candidate := range candidates {
			if candidate != name && mentions(files, name, file.Data, candidate) {
				delete(candidates, candidate)
			}
		}
	}
}

func mentions(files *tree.Tree, from string, text []byte, candidate string) bool {
	const longestPath = 512
	base := path.Base(candidate)
	for end := 0; ; {
		i := bytes.Index(text[end:], []byte(base))
		if i < 0 {
			return false
		}
		start := end + i
		end = start + len(base)
		written := string(pathBefore.Find(text[max(0, start-longestPath):start])) + base
		if path.Base(written) == base && !nameContinue.Match(text[end:min(len(text), end+8)]) && mayMean(files, from, written, candidate) {
			return true
		}
	}
}

// mayMean reports whether a path that is written in a file may lead to candidate.
// Many overlays have files of one name, so the name alone is not enough.
func mayMean(files *tree.Tree, from, written, candidate string) bool {
	relative := path.Join(path.Dir(from), written)
	switch {
	case relative == candidate:
		return true
	case files.IsFile(relative):
		return false
	case source.IsKustomizationName(path.Base(from)) && !strings.Contains(candidate, " "):
		return false
	}
	// What stood before it may be a variable, or a URL of the repository.
	ending := strings.TrimPrefix(path.Clean("/"+written), "/")
	return strings.HasSuffix("/"+candidate, "/"+ending) || strings.HasSuffix(ending, "/"+candidate)
}
