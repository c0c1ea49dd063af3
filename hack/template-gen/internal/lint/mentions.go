package lint

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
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

// ownFiles lists the files of the project, apart from what others wrote.
func (p *project) ownFiles() []string {
	return slices.Collect(p.plan.Tree.Walk(".", func(dir string) bool { return !slices.Contains(foreignDirs, path.Base(dir)) }))
}

// listedOutsideTargets returns the paths that are listed by the kustomizations that no target reads, each with one such place.
func (p *project) listedOutsideTargets() map[string]finding.Pos {
	listed := map[string]finding.Pos{}
	for _, name := range p.ownFiles() {
		if !source.IsKustomizationName(path.Base(name)) || len(p.readers().byFile[name]) > 0 {
			continue
		}
		if t, err := p.readFile(name); err == nil && len(t.objects) > 0 {
			manifest.Walk(t.objects[0].Node, func(_ manifest.Path, node *yaml.Node) {
				if node.Value != "" {
					listed[path.Join(path.Dir(name), node.Value)] = manifest.PosOf(name, node)
				}
			})
		}
	}
	return listed
}

// dropMentioned removes the files that another file of the project names: a
// Makefile, a script, a test, a page or a kustomization that is no target.
func dropMentioned(p *project, candidates map[string]bool) {
	if len(candidates) == 0 {
		return
	}
	files, byEnding := p.plan.Tree, map[string][]string{}
	for candidate := range candidates {
		byEnding[path.Ext(candidate)] = append(byEnding[path.Ext(candidate)], candidate)
	}
	mentioned, _ := pipeline.Each(p.ctx, p.runner.Jobs(), p.ownFiles(), func(name string) (found []string) { // check sees that ctx ended
		if slices.Contains(dataEndings, path.Ext(name)) || p.plan.Producer(name) != nil {
			return nil
		}
		file, err := files.Read(name)
		if err != nil || bytes.IndexByte(file.Data, 0) >= 0 {
			return nil
		}
		for ending, candidates := range byEnding {
			found = append(found, mentionedIn(files, name, file.Data, ending, candidates)...)
		}
		if len(found) > 0 && bytes.Contains(file.Data, ownReport) {
			return nil
		}
		return found
	})
	for _, candidate := range slices.Concat(mentioned...) {
		delete(candidates, candidate)
	}
}

// mentionedIn returns the candidates that a text names. It goes through the text once, by the ending that they share.
func mentionedIn(files *tree.Tree, from string, text []byte, ending string, candidates []string) (found []string) {
	const longestPath = 512
	for end := 0; ; {
		i := bytes.Index(text[end:], []byte(ending))
		if i < 0 {
			return found
		}
		end += i + len(ending)
		for _, candidate := range candidates {
			base := path.Base(candidate)
			start := end - len(base)
			if start < 0 || string(text[start:end]) != base || candidate == from || nameContinue.Match(text[end:min(len(text), end+8)]) {
				continue
			}
			written := string(pathBefore.Find(text[max(0, start-longestPath):start])) + base
			if path.Base(written) == base && mayMean(files, from, written, candidate) {
				found = append(found, candidate)
			}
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
