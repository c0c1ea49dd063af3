//go:build unix

package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/template-gen/template-gen/test/testkit"
)

const depsMakefile = `all:
include templates.d
all: $(TEMPLATE_GEN_OUTPUTS)
$(TEMPLATE_GEN_OUTPUTS):
	@echo 'built $@'
	@$(TOOL) generate '$@' > /dev/null && touch '$@'
`

func TestMakeRunsOnlyWhatTheDepfileSaysHasChanged(t *testing.T) {
	for _, odd := range []string{"plain", "a b", "a$b", "$(shell false)x", "a#b", "a:b", "a%b", "a=b", "a*b", "a[b]", "a|b", "ä"} {
		t.Run(odd, func(t *testing.T) {
			flavor := odd
			if strings.ContainsAny(odd, "%*[|") { // which a source may have, and no output
				flavor = "flavor"
			}
			source, output := "kustomize/"+flavor+"/"+odd+".yaml", "templates/cluster-template-"+flavor+".yaml"
			dir := testkit.Project(t, testkit.Files{
				"Makefile": depsMakefile,
				"kustomize/" + flavor + "/kustomization.yaml": "resources: ['./" + odd + ".yaml']",
				source:                                 widget("w", "1"),
				"kustomize/" + flavor + "/unread.yaml": widget("w", "1"),
				"kustomize/other/kustomization.yaml":   "resources: []",
			})
			testkit.Write(t, dir, testkit.Files{"templates.d": run(t, dir, "deps").Want(t, 0).Stdout})
			wantBuilt := func(want ...string) {
				t.Helper()
				printed := testkit.Run(t, testkit.Command(dir, "make", "--silent", "TOOL="+binary)).Want(t, 0).Output()
				for _, name := range want {
					line := "built " + name + "\n"
					if !strings.Contains(printed, line) {
						t.Fatalf("make did not build %s:\n%s", name, printed)
					}
					printed = strings.Replace(printed, line, "", 1)
				}
				if printed != "" {
					t.Fatalf("make did more than build %q:\n%s", want, printed)
				}
			}
			// touch makes one file the newest, without a wait for the clock.
			touch := func(touched string) {
				for name := range testkit.Snapshot(t, dir) {
					when := time.Unix(1e9, 0)
					if name == touched {
						when = when.Add(time.Minute)
					}
					testkit.Must(t, os.Chtimes(filepath.Join(dir, name), when, when))
				}
			}
			wantBuilt(output, "templates/cluster-template-other.yaml")
			wantBuilt()
			touch("kustomize/" + flavor + "/unread.yaml")
			wantBuilt()
			touch(source)
			wantBuilt(output)
			wantBuilt()
			testkit.Must(t, os.Remove(filepath.Join(dir, source)))
			testkit.Write(t, dir, testkit.Files{"kustomize/" + flavor + "/kustomization.yaml": "resources: []"})
			wantBuilt(output)
		})
	}
}

func TestDepsRefusesAPathThatMakeCannotSpell(t *testing.T) {
	dir := testkit.Project(t, testkit.Files{"kustomize/a; touch x/kustomization.yaml": "resources: []"})
	if result := run(t, dir, "deps").Want(t, 2, "cannot be written in a Makefile"); result.Stdout != "" {
		t.Errorf("half a depfile was printed:\n%s", result.Stdout)
	}
	run(t, dir, "deps", "--format", "json").Want(t, 0, `"kustomize/a; touch x/kustomization.yaml"`)
}
