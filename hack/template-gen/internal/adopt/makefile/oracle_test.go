package makefile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/test/testkit"
)

// generator draws Makefiles. A variable refers only to earlier ones, and a target only to later ones.
type generator struct {
	*rapid.T
	hasShell bool // it may use values that the reader cannot know
	recipes  int
}

var (
	drawnVariables    = []string{"A", "B", "C"}
	appendingOverride = regexp.MustCompile(`: override \w \+=`)
	drawnTargets      = []string{"all", "one", "two", "t-a.yaml", "out/t-b.yaml"}
)

func (g *generator) pick(choices ...string) string {
	return rapid.SampledFrom(choices).Draw(g.T, "choice")
}

func (g *generator) below(limit int) int { return rapid.IntRange(0, limit-1).Draw(g.T, "number") }

func (g *generator) value(variables []string) string {
	atoms := []string{"a", "b", "a b", "", "$(NONE)"}
	for _, name := range variables {
		atoms = append(atoms, "$("+name+")", "$("+name+")")
	}
	if g.hasShell {
		atoms = append(atoms, "$(shell echo a)", "$(shell true)")
	}
	shape := g.pick("1", "1", "1", "1/2", "$(if 1,2,c)", "$(or 1,2)", "$(filter a,1)", "$(filter-out 1,2)", "$(strip 1 2)",
		"$(addprefix p,1)", "$(subst a,1,2)", "$(firstword 1 2)", "$(foreach w,1,x$(w))", "$(findstring a,1)")
	return strings.NewReplacer("1", g.pick(atoms...), "2", g.pick(atoms...)).Replace(shape)
}

func (g *generator) assignment() string {
	i := g.below(len(drawnVariables))
	return g.pick("", "", "", "override ", "export ") + drawnVariables[i] + g.pick(" = ", " := ", " ?= ", " += ") + g.value(drawnVariables[:i]) + "\n"
}

func (g *generator) recipe() string {
	g.recipes++
	return fmt.Sprintf("\techo %d $@ [$<] [$(A)] [$(B)] [$(C)]\n", g.recipes)
}

func (g *generator) statement(depth int) string {
	switch kind := g.below(10); {
	case kind < 3:
		return g.assignment()
	case kind < 5:
		return g.pick(append([]string{"%.yaml", "t-%.yaml", "out/%"}, drawnTargets...)...) + ": " + g.assignment()
	case kind < 7:
		i := g.below(len(drawnTargets) - 1)
		return drawnTargets[i] + ": " + g.pick(drawnTargets[i+1:]...) + "\n" + g.pick("", g.recipe())
	case kind < 8 || depth == 0:
		return g.pick("%.yaml", "t-%.yaml", "out/t-%.yaml") + ": " + g.pick("", "k/%", "none/%", "k/t-%") + "\n" + g.recipe()
	}
	test := g.pick("ifdef "+g.pick(drawnVariables...), "ifndef "+g.pick(drawnVariables...),
		"ifeq ("+g.value(drawnVariables)+","+g.pick("", "a")+")", `ifneq "`+g.value(drawnVariables)+`" "a"`)
	return test + "\n" + g.statement(depth-1) + g.pick("", "else\n"+g.statement(depth-1), "else ifdef A\n"+g.statement(depth-1)) + "endif\n"
}

func (g *generator) makefile() string {
	text := "all: one two out/t-b.yaml\none: t-a.yaml\n" + g.recipe() + "two:\n" + g.recipe() + "%.yaml:\n" + g.recipe()
	for range 2 + g.below(8) {
		text += g.statement(2)
	}
	return text
}

// Each command that the reader is sure of is one that make runs. It may be unsure only
// of a Makefile with $(shell …), or where make itself is erratic: a target's variable
// that the command line sets too, or that appends under override.
func TestGeneratedMakefilesGiveWhatMakeGives(t *testing.T) {
	dir := testkit.Project(t, testkit.Files{"k/a": "", "k/t-b": "", "k/b": ""})
	compared := 0
	testkit.Property(t, "400", func(r *rapid.T) {
		g := &generator{T: r, hasShell: rapid.Bool().Draw(r, "shell")}
		text, args := g.makefile(), strings.Fields(g.pick("all", "all", "two all", "all B=given"))
		testkit.Write(t, dir, testkit.Files{"Makefile": text})
		printed, err := realMake(dir, args...)
		if err != nil {
			return
		}
		compared++
		files, err := tree.OnDisk(dir)
		testkit.Must(t, err)
		m, err := read(files, args...)
		testkit.Must(t, err)
		var got, want []string
		for line := range strings.Lines(printed) {
			if strings.HasPrefix(line, "echo") {
				want = append(want, strings.TrimSpace(line))
			}
		}
		for _, command := range m.Make(m.Goals()...).Commands {
			if !command.Unsure && !unknown.IsOpen(command.Text) {
				got = append(got, unknown.WithoutUnset(command.Text))
			}
		}
		isWrong := slices.ContainsFunc(got, func(command string) bool { return !slices.Contains(want, command) })
		mayBeUnsure := g.hasShell || slices.Contains(args, "B=given") || appendingOverride.MatchString(text)
		if isWrong || !mayBeUnsure && !slices.Equal(got, want) {
			r.Fatalf("make %v of\n%s\ngives\n%s\nwant\n%s", args, text, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	})
	if compared < 300 {
		t.Errorf("make accepted only %d of the Makefiles", compared)
	}
}
