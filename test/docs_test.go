//go:build unix

package test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)([^\n]*)\n(.*?)^```$")
	toolUse     = regexp.MustCompile(`(?m)(?:^\$ (?:.*[|&;(] ?)?(?:\w+=\S+ )*|--processor |processor: )(kustomize|clusterctl|ytt|cue|helm)\s`)
	docLink     = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func docPages(t *testing.T) []string {
	t.Helper()
	pages, err := filepath.Glob("../docs/*.md")
	testkit.Must(t, err)
	return append(pages, "../README.md")
}

// Each page runs from top to bottom in an empty directory. A block marked
// file=PATH writes that file. In a console block each "$ " line is run, and must
// print the lines under it, of which "…" stands for any.
func TestTheDocsExamplesRun(t *testing.T) {
	for _, page := range docPages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir, home := t.TempDir(), t.TempDir()
			path := filepath.Dir(binary)
			for _, use := range toolUse.FindAllStringSubmatch(testkit.Read(t, page), -1) {
				path += ":" + filepath.Dir(testkit.Tool(t, use[1]))
			}
			env := append([]string{"PATH=" + path + ":" + os.Getenv("PATH"), "HOME=" + home, "CHECKOUT=" + testkit.Root(t)}, testkit.GitEnv...)
			if filepath.Base(page) == "README.md" {
				copyThisProject(t, dir)
				env = append(append(os.Environ(), env...), "HOME="+os.Getenv("HOME")) // go finds the schemas in its module cache
			}
			for _, block := range fencedBlock.FindAllStringSubmatch(testkit.Read(t, page), -1) {
				if name, isFile := strings.CutPrefix(block[2], " file="); isFile {
					testkit.Write(t, dir, testkit.Files{name: block[3]})
				} else if block[1] == "console" {
					runSession(t, dir, env, block[3])
				}
			}
		})
	}
}

// copyThisProject commits this project's config, overlays and templates in dir.
func copyThisProject(t *testing.T, dir string) {
	t.Helper()
	for _, name := range []string{"kustomize", "templates", "test/e2e"} {
		testkit.Must(t, os.CopyFS(filepath.Join(dir, name), os.DirFS("../"+name)))
	}
	for _, name := range []string{"template-gen.yaml", "metadata.yaml", "tools/go.mod", "tools/go.sum", "docs/flavors.md"} {
		testkit.Write(t, dir, testkit.Files{name: testkit.Read(t, "..", name)})
	}
	testkit.Commit(t, dir)
}

func runSession(t *testing.T, dir string, env []string, session string) {
	t.Helper()
	for _, exchange := range strings.Split("\n"+strings.TrimSuffix(session, "\n"), "\n$ ")[1:] {
		line, want, _ := strings.Cut(exchange+"\n", "\n")
		cmd := testkit.Command(dir, "sh", "-c", "exec 2>&1\n"+line)
		cmd.Env = env
		got := testkit.Run(t, cmd).Stdout
		pattern := regexp.MustCompile(`(?m)^…\n`).ReplaceAllLiteralString(regexp.QuoteMeta(want), `(?:.*\n)*`)
		if !regexp.MustCompile(`\A` + pattern + `\z`).MatchString(got) {
			t.Errorf("$ %s\ngot:\n%s\nthe page says:\n%s", line, got, want)
		}
	}
}

func TestTheDocsLinksLeadSomewhere(t *testing.T) {
	readme := testkit.Read(t, "../README.md")
	for _, page := range docPages(t) {
		if name := strings.TrimPrefix(page, "../"); name != "README.md" && !strings.Contains(readme, "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, link := range docLink.FindAllStringSubmatch(prose(t, page), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, link[1])
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s links to #%s, but %s has no such heading", page, anchor, target)
			}
		}
	}
}

// prose is a page without its fenced blocks.
func prose(t *testing.T, page string) string {
	t.Helper()
	return fencedBlock.ReplaceAllString(testkit.Read(t, page), "")
}

// anchors are the names that GitHub gives to the headings of a page.
func anchors(t *testing.T, page string) (names []string) {
	t.Helper()
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}
