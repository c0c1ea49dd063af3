package shell

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

const beforePath = "(?m)(^|[\\s\"'`=>])"

var absolutePath = memo.Regexp(beforePath + `(/[\w.@+/-]+)`)

// Relocate rewrites commands that were printed in another checkout of the project,
// as in a container, so that their absolute paths lead into this one.
func (p *Project) Relocate(text string) string {
	root := filepath.ToSlash(p.Files.Root())
	if rootPattern(root).MatchString(text) {
		return text
	}
	other := p.otherRoot(text)
	if other == "" {
		return text
	}
	return rootPattern(other).ReplaceAllString(text, "${1}"+strings.ReplaceAll(root, "$", "$$")+"${2}")
}

func rootPattern(root string) *regexp.Regexp {
	return regexp.MustCompile(beforePath + regexp.QuoteMeta(strings.ToValidUTF8(root, "?")) + `([/\s"';]|$)`)
}

// otherRoot is the directory below which most of the absolute paths go on as this project's do.
func (p *Project) otherRoot(text string) (best string) {
	votes := map[string]int{}
	for _, found := range absolutePath().FindAllStringSubmatch(text, -1) {
		elements := strings.Split(path.Clean(found[2]), "/")
		isMakeDir := strings.Contains(text, "Entering directory '"+found[2]+"'")
		for i := 2; i <= len(elements); i++ {
			rest := elements[i:]
			isSubdirectory := len(rest) > 1 && p.Files.IsDir(path.Join(rest[:2]...))
			if isSubdirectory || isMakeDir && p.Files.IsFile(path.Join(path.Join(rest...), "Makefile")) {
				other := strings.Join(elements[:i], "/")
				votes[other]++
				if votes[other] > votes[best] {
					best = other
				}
				break
			}
		}
	}
	return best
}
