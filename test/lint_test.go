package test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/template-gen/template-gen/test/testkit"
)

type lintFinding struct {
	Rule, Severity, File string
	Line                 int
	Message, Next        string
	Notes                []struct{ Text string }
	Targets              []string
}

func (f lintFinding) String() string {
	return fmt.Sprintf("%s:%d: %s %s: %s. %s %v", f.File, f.Line, f.Severity, f.Rule, f.Message, f.Next, f.Notes)
}

type lintReport struct {
	Findings, Errors []lintFinding
	code             int
}

func lintJSON(t testing.TB, dir string, args ...string) (report lintReport) {
	t.Helper()
	result := run(t, dir, append([]string{"lint", "--format", "json"}, args...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("%v:\n%s", err, result.Output())
	}
	report.code = result.Code
	return report
}

var wantMark = regexp.MustCompile(`# want (error|warning) ([a-z-]+)(?:: (.*))?`)

// TestLintRules lints each project of testdata/lint. It must give a finding on each
// line with a comment "# want SEVERITY RULE: WORDS", and no other, however its files are saved.
func TestLintRules(t *testing.T) {
	t.Parallel()
	archives, err := filepath.Glob("testdata/lint/*.txtar")
	testkit.Must(t, err)
	savings := map[string]func(string) string{
		"clean":   func(text string) string { return text },
		"windows": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
	}
	for _, name := range archives {
		for saving, save := range savings {
			t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar")+"/"+saving, func(t *testing.T) {
				archive, err := txtar.ParseFile(name)
				testkit.Must(t, err)
				files, wanted := testkit.Files{}, map[string]string{}
				for _, file := range archive.Files {
					for i, line := range strings.Split(string(file.Data), "\n") {
						if mark := wantMark.FindStringSubmatch(line); mark != nil {
							wanted[fmt.Sprintf("%s:%d: %s %s:", file.Name, i+1, mark[1], mark[2])] = mark[3]
						}
					}
					files[file.Name] = save(wantMark.ReplaceAllString(string(file.Data), "# here"))
					if filepath.Ext(file.Name) == ".sh" { // kustomize would escape every character after a BOM
						files[file.Name] = strings.TrimPrefix(files[file.Name], "\uFEFF")
					}
				}
				checkMarks(t, lintJSON(t, testkit.Project(t, files)), wanted)
			})
		}
	}
}

func checkMarks(t *testing.T, report lintReport, wanted map[string]string) {
	for _, f := range append(report.Findings, report.Errors...) {
		key := fmt.Sprintf("%s:%d: %s %s:", f.File, f.Line, f.Severity, f.Rule)
		if words, isWanted := wanted[key]; !isWanted || !strings.Contains(f.String(), words) {
			t.Errorf("unexpected %s", f)
		}
		delete(wanted, key)
	}
	for key, words := range wanted {
		t.Errorf("missing %s %s", key, words)
	}
}

func schemasEntry(t testing.TB) string {
	return fmt.Sprintf("schemas: [%q]\n", testkit.Shared(t, "corpus/crds"))
}

func TestLintCases(t *testing.T) {
	t.Parallel()
	all := testkit.Cases[struct {
		Base  testkit.Files
		Cases []struct {
			Name, Rule, File string
			Files, Mended    testkit.Files
		}
	}](t, "lint.yaml")
	if len(all.Cases) == 0 {
		t.Fatal("there are no cases")
	}
	for _, c := range all.Cases {
		t.Run(c.Name, func(t *testing.T) {
			dir := testkit.Project(t, all.Base)
			testkit.Write(t, dir, c.Files)
			testkit.Write(t, dir, testkit.Files{"template-gen.yaml": "version: 1\ntargets: [{from: kustomize/*, to: 'out/{name}.yaml'}]\n" + schemasEntry(t)})
			report := lintJSON(t, dir, "--strict")
			if report.code != 1 || len(report.Findings) != 1 || report.Findings[0].Rule != c.Rule || report.Findings[0].File != c.File {
				t.Errorf("exit code %d and %v, want only %s in %s", report.code, report.Findings, c.Rule, c.File)
			}
			testkit.Write(t, dir, c.Mended)
			run(t, dir, "lint", "--strict").Want(t, 0, "no findings")
		})
	}
}

func TestLintMistakes(t *testing.T) { findsMistakes(t, "mistakes.yaml") }

func TestLintNodes(t *testing.T) { findsMistakes(t, "nodes.yaml") }

// findsMistakes expects a finding in each case of a file, and none in its mended twin.
func findsMistakes(t *testing.T, cases string) {
	t.Parallel()
	all := testkit.Cases[struct {
		CRDs  string `yaml:"crds"`
		Cases []struct {
			Name   string
			Files  testkit.Files
			Mended map[string]*string
		}
	}](t, cases)
	if len(all.Cases) == 0 {
		t.Fatal("there are no cases")
	}
	config := fmt.Sprintf("version: 1\ntargets: [{from: kustomize/*, to: 'templates/cluster-template-{name}.yaml'}]\nschemas: [crds.yaml, %q]\n", testkit.Shared(t, "corpus/crds/cluster-api"))
	for _, c := range all.Cases {
		t.Run(c.Name, func(t *testing.T) {
			dir := testkit.Project(t, c.Files)
			testkit.Write(t, dir, testkit.Files{"template-gen.yaml": config, "crds.yaml": all.CRDs})
			if report := lintJSON(t, dir, "--strict"); report.code != 1 {
				t.Errorf("exit code %d and the errors %v, want 1", report.code, report.Errors)
			}
			for name, text := range c.Mended {
				if text == nil {
					testkit.Must(t, os.Remove(filepath.Join(dir, name)))
				} else {
					testkit.Write(t, dir, testkit.Files{name: *text})
				}
			}
			run(t, dir, "lint", "--strict").Want(t, 0, "no findings")
		})
	}
}

// adoptedConfigs are configs for ../shared/repos, which have none.
var adoptedConfigs = map[string]string{
	"linode": `version: 1
targets:
- {from: "templates/flavors/{kubeadm,k3s,rke2}/*", to: "out/cluster-template-{parent}-{name}.yaml"}
- {from: templates/flavors/clusterclass-kubeadm, to: out/clusterclass-kubeadm.yaml}
- {file: templates/flavors/clusterclass-kubeadm/cluster-template.yaml, to: out/cluster-template-clusterclass-kubeadm.yaml}
- {from: config/default, to: out/infrastructure-components.yaml}
schemas: [config/crd/bases, %q]
`,
	"argocd": `version: 1
targets:
- {from: "manifests/*install*", to: "out/{name}.yaml"}
- {from: "manifests/ha/*install*", to: "out/ha-{name}.yaml"}
schemas: [manifests/crds, %q]
`,
}

// lintCorpus returns a copy of a real repository, with a config that has schemas.
func lintCorpus(t testing.TB, name string) string {
	if config, isAdopted := adoptedConfigs[name]; isAdopted {
		dir := testkit.Copy(t, testkit.Shared(t, "repos/"+name))
		testkit.Write(t, dir, testkit.Files{"template-gen.yaml": fmt.Sprintf(config, testkit.Shared(t, "corpus/crds/cluster-api"))})
		return dir
	}
	dir := testkit.Corpus(t, name)
	testkit.Write(t, dir, testkit.Files{"template-gen.yaml": testkit.Read(t, dir, "template-gen.yaml") + schemasEntry(t)})
	return dir
}

// TestLintCorpus expects the findings that were read, one by one, and found true.
func TestLintCorpus(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"argocd":    "",
		"linode":    "2 dangling-ref error, 12 dead-patch error, 4 default-drift warning, 1 fixed-name warning, 6 list-replaced warning, 10 schema error, 1 unused-file warning, 2 variable warning",
		"capo":      "2 variable warning",
		"capo-2022": "10 node-flag warning, 3 schema error",
		"capz":      "5 clusterclass error, 2 dead-patch error, 1 resource-set warning, 3 schema error, 6 schema warning, 12 unused-file warning, 2 variable warning",
	} {
		t.Run(name, func(t *testing.T) {
			report, counts := lintJSON(t, lintCorpus(t, name)), map[string]int{}
			for _, f := range report.Findings {
				counts[f.Rule+" "+f.Severity]++
			}
			var got []string
			for _, key := range slices.Sorted(maps.Keys(counts)) {
				got = append(got, fmt.Sprintf("%d %s", counts[key], key))
			}
			if strings.Join(got, ", ") != want || len(report.Errors) > 0 {
				t.Errorf("got %q and the errors %v, want %q", strings.Join(got, ", "), report.Errors, want)
			}
			if name == "capz" {
				checkLiveFaults(t, report)
			}
		})
	}
}

func checkLiveFaults(t *testing.T, report lintReport) {
	for _, fault := range [][3]string{
		{"dead-patch", "templates/test/dev/custom-builds-load-dra/kustomization.yaml", "kind: KubeadmConfig"},
		{"dead-patch", "templates/test/ci/prow-ci-version-dual-stack/kustomization.yaml", ".*-win.*"},
		{"clusterclass", "templates/flavors/clusterclass-rke2/clusterclass.yaml", "does not declare"},
		{"unused-file", "templates/test/ci/prow-windows/mhc-windows.yaml", ""},
	} {
		if !slices.ContainsFunc(report.Findings, func(f lintFinding) bool {
			return f.Rule == fault[0] && f.File == fault[1] && strings.Contains(f.Message, fault[2])
		}) {
			t.Errorf("no finding for %v", fault)
		}
	}
}
