package test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// A fault rewrites one line of a source, wherever it fits. In its text, MARK is a word of its own.
type fault struct {
	name, rule string
	line       *regexp.Regexp
	under      string // a pattern for the line's parent
	becomes    string
	below      int  // how many lines further down the finding belongs
	isSilent   bool // it leaves no mark in an output
}

var faults = []fault{
	{name: "reference renamed", rule: "dangling-ref", line: regexp.MustCompile(`^( +name: "?\$\{CLUSTER_NAME\})(.*)$`), under: `(infrastructure|controlPlane|config)Ref:`, becomes: "${1}-MARK$2"},
	{name: "class variable misspelt", rule: "clusterclass", line: regexp.MustCompile(`^(.*(?:\{\{-? (?:if )?\.|variable: ))([ac-z]\w+.*)$`), becomes: "${1}MARK$2"},
	{name: "target misspelt", rule: "dead-patch", line: regexp.MustCompile(`^( +(?:kind|group): \S+)$`), under: `target:`, becomes: "${1}MARK", isSilent: true},
	{name: "kustomization key repeated", rule: "duplicate-key", line: regexp.MustCompile(`^(namespace: .*|kind: Kustomization)$`), becomes: "$1\n$1", below: 1, isSilent: true},
	{name: "bad enum", rule: "schema", line: regexp.MustCompile(`^( +(?:cachingType|identity|strategy|encoding|format): [A-Za-z0-9]+)$`), becomes: "${1}MARK"},
	{name: "wrong type", rule: "schema", line: regexp.MustCompile(`^( +(?:diskSizeGB|lun|sizeGiB|enabled|overwrite)): \w+$`), becomes: "$1: MARK"},
	{name: "wrong default", rule: "schema", line: regexp.MustCompile(`^(  replicas): \S*\$\{.*$`), becomes: "$1: $${MARK_COUNT:=MARK}"},
	{name: "field misspelt", rule: "schema", line: regexp.MustCompile(`^( +(?:vmSize|location|osDisk|sshKeyName|nodeRegistration|permissions|clusterName|image))(:.*)$`), becomes: "${1}MARK$2"},
	{name: "shell default", rule: "variable", line: regexp.MustCompile(`^( +(?:version|sshKeyName|location|vmSize): \$\{\w+)\}$`), becomes: "${1}-MARK}"},
	{name: "script's variable", rule: "variable", line: regexp.MustCompile(`^( +)(- .*)$`), under: `KubeadmCommands:`, becomes: "${1}- for MARK in a b; do echo $${MARK}; done\n$1$2"},
	{name: "variable within a default", rule: "variable", line: regexp.MustCompile(`^( +(?:owner|subscriptionID|cloudName)): .*$`), becomes: "$1: $${MARK_A:=$${MARK_B}}"},
}

type seed struct {
	fault
	file, mark string
	line       int
}

// TestLintCatchesSeededFaults puts faults into the corpus at random, at most one in a
// file. One counts if the targets still build with it, and no later patch has undone it.
func TestLintCatchesSeededFaults(t *testing.T) {
	t.Parallel()
	seeded, caught := map[string]int{}, map[string]int{}
	all, allCaught := 0, 0
	for round, corpus := range []string{"capo", "capz"} {
		dir := lintCorpus(t, corpus)
		seeds := sow(t, dir, rand.New(rand.NewPCG(1, uint64(round))))
		report := lintJSON(t, dir)
		built, outputs := outputsThatBuild(t, dir)
		for _, s := range seeds {
			if s.isSilent && !built[path.Dir(s.file)] || !s.isSilent && !strings.Contains(outputs, s.mark) {
				continue
			}
			seeded[s.rule]++
			all++
			if slices.ContainsFunc(report.Findings, func(f lintFinding) bool { return f.Rule == s.rule && f.File == s.file && f.Line == s.line }) {
				caught[s.rule]++
				allCaught++
			} else {
				t.Logf("missed in %s: %s at %s:%d", corpus, s.name, s.file, s.line)
			}
		}
	}
	t.Logf("caught %d of %d: %v of %v", allCaught, all, caught, seeded)
	if all < 100 || allCaught*100 < all*95 || len(caught) < 8 {
		t.Error("want 95% of at least 100 faults, and some for each rule")
	}
}

// outputsThatBuild generates what it can, and returns those targets' directories and text.
func outputsThatBuild(t *testing.T, dir string) (built map[string]bool, outputs string) {
	failed := map[string]bool{}
	for _, problem := range generateErrors(t, dir) {
		for _, output := range problem.Targets {
			failed[output] = true
		}
	}
	built = map[string]bool{}
	for line := range strings.Lines(run(t, dir, "list").Want(t, 0).Stdout) {
		if fields := strings.Fields(line); !failed[fields[1]] && fields[0] != "GROUP" {
			built[fields[2]], outputs = true, outputs+testkit.Read(t, dir, fields[1])
		}
	}
	return built, outputs
}

func generateErrors(t *testing.T, dir string) []lintFinding {
	var report lintReport
	testkit.Must(t, json.Unmarshal([]byte(run(t, dir, "generate", "--format", "json").Stdout), &report))
	return report.Errors
}

func sow(t *testing.T, dir string, random *rand.Rand) (seeds []seed) {
	const ofEachFault = 10
	files := testkit.Snapshot(t, dir)
	maps.DeleteFunc(files, func(name, _ string) bool {
		return name == "template-gen.yaml" || strings.HasPrefix(path.Base(name), "cluster-template") && files[path.Dir(name)+"/kustomization.yaml"] == ""
	})
	names := slices.Sorted(maps.Keys(files))
	for _, f := range slices.Concat(faults, []fault{{name: "patch not listed", rule: "unused-file", isSilent: true}, {name: "list given anew", rule: "list-replaced"}}) {
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		sown := 0
		for _, name := range names {
			s := seed{fault: f, file: name, mark: fmt.Sprintf("seed%dx", len(seeds))}
			if text, isFree := files[name]; isFree && sown < ofEachFault && s.plant(t, dir, text, random) {
				delete(files, name)
				seeds, sown = append(seeds, s), sown+1
			}
		}
	}
	return seeds
}

var (
	listedPatch = regexp.MustCompile(`(?m)^ *- path: ((?:patches/)?[\w-]+\.yaml)\n( *- path|\S|\z)`)
	filesOfBase = regexp.MustCompile(`(?m)^ *- \.\./(\.\./\.\./flavors/)?(base|default)$`)
)

func (s *seed) plant(t *testing.T, dir, text string, random *rand.Rand) bool {
	write := func(name, text string) { testkit.Write(t, dir, testkit.Files{name: text}) }
	switch s.rule {
	case "unused-file": // a new version of a patch, which the kustomization was never told of
		match := listedPatch.FindStringSubmatch(text)
		if match != nil {
			patch := path.Join(path.Dir(s.file), match[1])
			s.file, s.line = strings.TrimSuffix(patch, ".yaml")+"-v2.yaml", 1
			write(s.file, testkit.Read(t, dir, patch))
		}
		return match != nil
	case "list-replaced":
		if !filesOfBase.MatchString(text) || !strings.Contains(text, "\npatches:\n- ") || !strings.Contains(s.file, "templates/") {
			return false
		}
		write(s.file, strings.Replace(text, "\npatches:\n", "\npatches:\n- {path: more-files.yaml, target: {kind: KubeadmControlPlane}}\n", 1))
		s.file, s.line = path.Join(path.Dir(s.file), "more-files.yaml"), 5
		write(s.file, "kind: KubeadmControlPlane\nmetadata: {name: any}\nspec:\n  kubeadmConfigSpec:\n    files: [{path: /"+s.mark+", content: x}]\n")
		return true
	}
	lines := strings.Split(text, "\n")
	for _, i := range random.Perm(len(lines)) {
		if !s.fault.line.MatchString(lines[i]) {
			continue
		}
		parent := parentLine(lines, i)
		if s.under != "" && !regexp.MustCompile(s.under).MatchString(lines[parent]) {
			continue
		}
		s.line = i + 1 + s.below
		lines[i] = s.fault.line.ReplaceAllString(lines[i], strings.ReplaceAll(s.becomes, "MARK", s.mark))
		write(s.file, strings.Join(lines, "\n"))
		return true
	}
	return false
}

func parentLine(lines []string, i int) int {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " -")) }
	parent := i
	for parent > 0 && depth(lines[parent]) >= depth(lines[i]) {
		parent--
	}
	return parent
}
