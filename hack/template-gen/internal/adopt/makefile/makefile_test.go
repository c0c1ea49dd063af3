package makefile

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/test/testkit"
)

func recipes(files *tree.Tree) []Recipe {
	return Reader{Files: files, Shell: func(string) string { return "" }, Unset: func(string) string { return "" }}.Read("Makefile").Recipes
}

func TestRecipesAreWhatMakePrints(t *testing.T) {
	const variables = "A = $(B) a\nB ?= b\nB ?= c\nC := x/1.yaml y/z/2.yml # comment\nC += w\nD = one \\\n   two\n" +
		"ifdef B\nE = set\nelse ifeq \"a\" \"a\"\nE = other\nendif\nifneq (,$(findstring q,$(D)))\nE = no\nendif\n" +
		"define F\n$(2)-$(1)\nendef\nall: X = 1\n"
	for _, text := range []string{
		"$(A) ${D} $E $$HOME $@", "$(dir $(C)) $(notdir $(C)) $(basename $(C))", "$(C:.yaml=.txt) $(patsubst x/%,%.o,$(C))",
		"$(addprefix p/,$(D)) $(addsuffix .s,$(D)) $(subst o,0,$(D))", "$(filter %.yaml w,$(C)) $(filter-out %.yaml,$(C))",
		"$(foreach n,$(D),[$(n),$(call F,$(n),k)])", "$(if $(NONE),yes,no) $(or $(NONE),$(B)) $(sort b a b) $(firstword $(D)) $(lastword $(D))",
		"a \\\n\t  b $(abspath x/../y) $(CURDIR)",
	} {
		dir := testkit.Project(t, testkit.Files{"Makefile": variables + "all:\n\t@echo " + text + "\n"})
		files, err := tree.OnDisk(dir)
		testkit.Must(t, err)
		want, err := exec.Command("make", "-n", "--no-print-directory", "-C", dir).Output()
		testkit.Must(t, err)
		if got := recipes(files); len(got) != 1 || got[0].Text != string(want) {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

func TestFirstRecipeIsWhatMakePrints(t *testing.T) {
	for name, text := range map[string]string{
		"eval":                "define RULE\n$(1)-x:\n\techo $$@ $(1)\nendef\nall: a-x\n$(foreach n,a b,$(eval $(call RULE,$(n))))\n",
		"eval in a recipe":    "all:\n\t$(eval X := $(word 2,a b))\n\techo $(X)\n",
		"a target's own":      "X = a\nall: X = b\nall: X += c\nall:\n\techo $(X)\n",
		"in any directory":    "all: d/t-a.yaml\nt-%.yaml:\n\techo $* $@\n",
		"a nested make":       "X = a\nall:\n\t$(MAKE) one X=b\n\t$(MAKE) two-c\none:\n\techo $(X)\ntwo-%:\n\techo $* $(X)\n",
		"the shortest stem":   "all: t-a.yaml\n%.yaml:\n\techo long $*\nt-%.yaml:\n\techo short $*\n",
		"what a recipe edits": "all: raw\n\tsed -i s/a/b/ file\nraw:\n\techo a > file\n",
	} {
		dir := testkit.Project(t, testkit.Files{"Makefile": text})
		files, err := tree.OnDisk(dir)
		testkit.Must(t, err)
		want, err := exec.Command("make", "-n", "--no-print-directory", "-C", dir).Output()
		testkit.Must(t, err)
		if got := recipes(files); len(got) == 0 || strings.TrimSpace(got[0].Text) != strings.TrimSpace(string(want)) {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
}

func TestAnyMakefileCanBeRead(t *testing.T) {
	token := rapid.SampledFrom([]string{
		"\n", "\n\t", " ", "$", "$(", ")", "${", "}", ",", ":", ":=", "=", "+=", "%", "A", "$(A)", "$(A)$(A)", "\\", "#", "\nA = ", "\na: ",
		"\nifeq ", "\nelse", "\nendif", "\ndefine A", "\nendef", "\ninclude Makefile", "$(foreach ", "$(call A", "$(subst ", "$(if ", "$(lastword ",
		"$(eval ", "\nexport ", "\n\tmake a",
	})
	testkit.Property(t, "500", func(r *rapid.T) {
		text := strings.Join(rapid.SliceOfN(token, 0, 30).Draw(r, "tokens"), "")
		for _, recipe := range recipes(tree.InMemory(map[string][]byte{"Makefile": []byte(text)})) {
			if recipe.Text != "" && !strings.HasSuffix(recipe.Text, "\n") {
				r.Fatalf("the recipe %q is not whole lines", recipe.Text)
			}
		}
	})
}
