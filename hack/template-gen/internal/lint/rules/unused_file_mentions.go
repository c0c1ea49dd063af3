package rules

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

var (
	// foreignDirs hold what others wrote, or what was built.
	foreignDirs = []string{"vendor", "node_modules", "bin", "_artifacts", ".cache", ".venv"}
	// dataEndings are those of binary files and of saved output, in which a name is no use of a file.
	dataEndings = []string{".log", ".out", ".sum", ".png", ".jpg", ".gif", ".svg", ".pdf", ".gz", ".tgz", ".zip",
		".tar", ".exe"}

	pathBefore     = memo.Regexp(`[\pL\pN_.@+/-]*$`)
	nameContinue   = memo.Regexp(`^\.?[\pL\pN_]`)
	scriptVariable = memo.Regexp(`\$+(\{[^{}]*\}|\([^()]*\)|\w+|[*@])`)
	ownReport      = []byte(unusedCause)
)

// ownFiles lists the files of the project, apart from what others wrote.
func ownFiles(p *project.Project) []string {
	return slices.Collect(p.Plan.Tree.Walk(".", func(dir string) bool {
		return !slices.Contains(foreignDirs, path.Base(dir))
	}))
}

// dropMentioned removes the files that another file of the project names: a
// Makefile, a script, a test, a page or a kustomization that is no target.
func dropMentioned(p *project.Project, candidates map[string]bool) {
	if len(candidates) == 0 {
		return
	}
	files, byEnding := p.Plan.Tree, map[string][]string{}
	for candidate := range candidates {
		byEnding[path.Ext(candidate)] = append(byEnding[path.Ext(candidate)], candidate)
	}
	// The only error is that the context has ended, which the caller sees too.
	mentioned, _ := pipeline.Each(p.Ctx, p.Runner.Jobs(), ownFiles(p), func(name string) (found []string) {
		if slices.Contains(dataEndings, path.Ext(name)) || p.Plan.Producer(name) != nil {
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
	for end := 0; ; {
		i := bytes.Index(text[end:], []byte(ending))
		if i < 0 {
			return found
		}
		end += i + len(ending)
		pattern := pathPattern(text[max(0, end-longestPath):end])
		for _, candidate := range candidates {
			fitsPattern := pattern != nil && pattern.MatchString("/"+candidate)
			written := pathEndingAt(text, end, path.Base(candidate))
			if fitsPattern || written != "" && candidate != from && mayMean(files, from, written, candidate) {
				found = append(found, candidate)
			}
		}
	}
}

const longestPath = 512

// pathEndingAt returns the path that ends at an offset of a text, if the path's last element is base, or else "".
func pathEndingAt(text []byte, end int, base string) string {
	before, after := text[:end], text[end:min(len(text), end+8)]
	if !bytes.HasSuffix(before, []byte(base)) || nameContinue().Match(after) {
		return ""
	}
	start := end - len(base)
	written := string(pathBefore().Find(text[max(0, start-longestPath):start])) + base
	if path.Base(written) != base {
		return ""
	}
	return written
}

// pathPattern takes a text that ends in a path. If the path has a script's variable, as dir/${x}-app/file.yaml
// has, it returns the files that it may name. It returns nil if there is no variable, or nothing else to go by.
func pathPattern(text []byte) *regexp.Regexp {
	text = text[bytes.LastIndexAny(text, " \t\n'=`")+1:]
	if !bytes.ContainsRune(text, '$') {
		return nil
	}
	literals := scriptVariable().Split(strings.ReplaceAll(string(text), `"`, ""), -1)
	ending := literals[len(literals)-1]
	fixed := strings.TrimSuffix(strings.Join(literals, ""), path.Ext(ending))
	if len(literals) == 1 || strings.Trim(fixed, "./-_") == "" {
		return nil
	}
	literals[0] = "/" + strings.TrimLeft(literals[0], "./")
	if literals[0] == "/" { // the variable may be the project's root
		literals[0] = ""
	}
	pattern := "$"
	for i, literal := range slices.Backward(literals) {
		pattern = regexp.QuoteMeta(strings.ToValidUTF8(literal, "")) + pattern
		switch {
		case i == 0:
		case strings.Contains(strings.Join(literals[i:], ""), "/"):
			pattern = ".*" + pattern
		default: // the variable is part of the file's own name
			pattern = "[^/]*" + pattern
		}
	}
	return regexp.MustCompile(pattern)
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
