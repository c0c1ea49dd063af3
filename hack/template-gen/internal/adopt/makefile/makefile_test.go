package makefile

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/test/testkit"
)

// read knows what no $(shell …) prints.
func read(files *tree.Tree, args ...string) (*Makefile, error) {
	return Reader{Files: files, Shell: func(_, command string) string {
		if name, isListing := strings.CutPrefix(command, "ls -d "); isListing {
			return strings.Join(files.Glob(name), "\n")
		}
		return unknown.Value
	}}.Read(Call{Dir: ".", Args: args})
}

// realMake is what make would run in an empty environment.
func realMake(dir string, args ...string) (string, error) {
	cmd := exec.Command("make", append([]string{"-nBr", "--no-print-directory"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin"}
	printed, err := cmd.Output()
	return string(printed), err
}

const someVariables = "A = $(B) a\nB ?= b\nB ?= c\nC := x/1.yaml y/z/2.yml # comment\nC += w\nD = one \\\n   two\n" +
	"ifdef B\nE = set\nelse ifeq \"a\" 'a'\nE = other\nendif\nifneq (,$(findstring q,$(D)))\nE = no\nendif\n" +
	"define F\n$(2)-$(1)\nendef\nall:\n\t@echo "

func TestCommandsAreWhatMakePrints(t *testing.T) {
	for name, text := range map[string]string{
		"references":              someVariables + "$(A) ${D} $E $$HOME $@ [$(C)]",
		"paths":                   someVariables + "$(dir $(C)) $(notdir $(C)) $(basename $(C)) $(abspath x/../y) $(CURDIR) $(wildcard k/* none)",
		"patterns":                someVariables + "$(C:.yaml=.txt) $(patsubst x/%,%.o,$(C)) $(filter %.yaml w,$(C)) $(filter-out %.yaml,$(C))",
		"affixes":                 someVariables + "$(addprefix p/,$(D) $(NONE)) $(addsuffix .s,$(D)) $(subst o,0,$(D),o)",
		"loops":                   someVariables + "$(foreach n,$(D) $(NONE),[$(n),$(call F,$(n),k)]) a \\\n\t  b",
		"choices":                 someVariables + "$(if $(NONE),yes,no) $(or $(NONE),,$(B)) $(and a,b) $(sort b a b) $(firstword $(D)) $(lastword $(D))",
		"eval":                    "define RULE\n$(1)-x:\n\techo $$@ $(1)\nendef\nall: a-x\n$(foreach n,a b,$(eval $(call RULE,$(n))))\n",
		"eval in a recipe":        "all:\n\t$(eval X := $(word 2,a b))\n\techo $(X)\n",
		"a target's own":          "X = a\nall: X = b\nall: X += c\nall:\n\techo $(X)\n",
		"inherited":               "X = a\nall: X = b\nall: one\none: X += c\none:\n\techo $(X)\n",
		"a pattern's own":         "X = a\nall: t-a.yaml\nt-%.yaml: X = long\n%.yaml: X = short\n%.yaml:\n\techo $(X)\n",
		"override":                "override X = a\nX = b\nX += c\nall:\n\techo $(X)\n",
		"a second recipe":         "all: k/a\n\techo one $<\nall: k/b\n\techo two $^\n",
		"two colons":              "all::\n\techo one\nall:: ; echo two\n",
		"unset in a condition":    "X := $(NONE)\nifeq ($(X),)\nX = a\nendif\nall:\n\techo $(X)\n",
		"a blank in a condition":  "X = a # so it is not a\nifeq ($(X),a)\nY = b\nendif\nall:\n\techo y$(Y)\n",
		"in any directory":        "all: d/t-a.yaml\nt-%.yaml:\n\techo $* $@\n",
		"the shortest stem":       "all: t-a.yaml\n%.yaml:\n\techo long $*\nt-%.yaml:\n\techo short $*\n",
		"a missing prerequisite":  "all: t-a.yaml\nt-%.yaml: none/%\n\techo $<\nt-%.yaml: k/%\n\techo $<\n",
		"a chain of patterns":     ".PRECIOUS: %.raw\nall: a.yaml\n%.yaml: %.raw\n\techo $<\n%.raw: k/%\n\techo $<\n",
		"a static pattern":        "all: a.x b.x\na.x b.x: %.x: k/% | first\n\techo $* $^\nfirst:\n\techo first\n",
		"a file that is included": "include k/a\nall:\n\techo $(FROM_A) $(MAKEFILE_LIST)\n",
	} {
		dir := testkit.Project(t, testkit.Files{"Makefile": text, "k/a": "FROM_A = a\n", "k/b": ""})
		files, err := tree.OnDisk(dir)
		testkit.Must(t, err)
		want, err := realMake(dir)
		testkit.Must(t, err)
		m, err := read(files)
		testkit.Must(t, err)
		got := ""
		for _, command := range m.Make(m.Goals()...).Commands {
			if !command.Unsure {
				got += unknown.WithoutUnset(command.Text) + "\n"
			}
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
}

func TestEndlessMakefilesEnd(t *testing.T) {
	for name, text := range map[string]string{
		"includes":  strings.Repeat("include Makefile\n", 8),
		"subst":     "A := aaaaaaaaaa\n" + strings.Repeat("A := $(subst a,$(A),$(A))\n", 8),
		"doubling":  "A := a b\n" + strings.Repeat("A += $(A)\n", 60),
		"recursion": "A = $(A)$(A)\n",
		"eval":      "A = $(eval $$(A)$$(A))\n$(A)\n",
		"foreach":   "B := 0 1 2 3 4 5 6 7 8 9\nB := $(foreach a,$(B),$(foreach b,$(B),$(B)))\nA := $(foreach a,$(B),$(foreach b,$(B),$(B)))\n",
	} {
		m, err := read(tree.InMemory(map[string][]byte{"Makefile": []byte(text + "all:\n\techo $(A)\n")}))
		if err != nil {
			continue
		}
		for _, command := range m.Make(m.Goals()...).Commands {
			if !unknown.IsOpen(command.Text) {
				t.Errorf("%s gives %.40q", name, command.Text)
			}
		}
	}
}

func TestAnyMakefileCanBeRead(t *testing.T) {
	token := rapid.SampledFrom([]string{
		"\n", "\n\t", " ", "$", "$(", ")", "${", "}", ",", ":", ":=", "=", "+=", "%", "A", "$(A)", "$(A)$(A)", "\\", "#", "\nA = ", "\na: ",
		"\nifeq ", "\nelse", "\nendif", "\ndefine A", "\nendef", "\ninclude Makefile", "$(foreach ", "$(call A", "$(subst ", "$(if ", "$(lastword ",
		"$(eval ", "\nexport ", "\noverride ", ";", "|", "\"",
	})
	testkit.Property(t, "500", func(r *rapid.T) {
		text := strings.Join(rapid.SliceOfN(token, 0, 30).Draw(r, "tokens"), "")
		m, err := read(tree.InMemory(map[string][]byte{"Makefile": []byte(text)}))
		if err != nil {
			return
		}
		for _, target := range m.Targets() {
			for _, command := range m.Recipe(target).Commands {
				if command.Target.Name != target || strings.TrimSpace(command.Text) == "" {
					r.Fatalf("%s has the command %+v", target, command)
				}
			}
		}
	})
}
