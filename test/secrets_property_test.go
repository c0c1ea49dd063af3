package test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/test/testkit"
)

// marker stands in every position that a secret can have.
const marker = "hunter2hunter2"

var markedProject = testkit.Files{
	"template-gen.yaml": "targets:\n- {from: app, to: out.yaml, loadRestrictor: none}\n",
	"app/kustomization.yaml": `resources:
- objects.yaml
secretGenerator:
- name: block
  options:
    disableNameSuffixHash: true
  literals:
  - password=MARK
  - "quoted=MARK"
  - |
    lines=first
    MARK
  files:
  - cloud.yaml=../shared/cloud.yaml
  envs:
  - vars.env
- {name: flow, literals: [password=MARK], type: Opaque}
generators:
- generator.yaml
patches:
- path: ../shared/dummy.yaml
  target:
    kind: Secret
- path: operations.yaml
  target: {kind: Secret, name: plain}
- target: {kind: Secret|Other}
  patch: |
    kind: ConfigMap
    metadata: {name: any}
    data: {inline: MARK}
- {target: {name: plain}, patch: '{kind: Any, metadata: {name: any}, data: {named: MARK}}'}
replacements:
- path: replacement.yaml
- sourceValue: MARK
  targets:
  - select: {kind: Secret, name: plain}
    fieldPaths: [data.one]
`,
	"app/objects.yaml": `apiVersion: v1
kind: Secret
metadata:
  name: plain
data:
  one: MARK
  two: MARK
stringData:
  default: ${PASSWORD:=MARK}
  script: |
    for d in MARK; do echo ${d} MARK; done
---
{data: {flow: MARK}, apiVersion: v1, kind: Secret, metadata: {name: other}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: addon}
data:
  addon.yaml: |
    apiVersion: v1
    kind: Secret
    metadata: {name: nested}
    data:
      password: ${NESTED:=MARK}
`,
	"app/generator.yaml":   "apiVersion: builtin\nkind: SecretGenerator\nmetadata: {name: plugin}\nliterals:\n- password=MARK\n",
	"app/operations.yaml":  "- {op: add, path: /data/flow, value: MARK}\n- value: MARK\n  op: replace\n  path: /data/one\n",
	"app/replacement.yaml": "- sourceValue: MARK\n  targets:\n  - select:\n      kind: Secret\n      name: plain\n    fieldPaths:\n    - data.two\n",
	"app/vars.env":         "A=MARK\nMARK\nMARK1=\nMARK2==\n",
	"shared/dummy.yaml":    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: dummy}\ndata: {dummy: MARK, again: '${DUMMY:=MARK} ${DUMMY:=other}'}\n",
	"shared/cloud.yaml":    "apiVersion: example.io/v1\nkind: Widget\nmetadata: {name: cloud}\npassword: MARK\n",
}

var (
	anyKey    = regexp.MustCompile(`(\w+)\w:`)
	anyValue  = regexp.MustCompile(`(: \w+)\w\b`)
	sourceKey = regexp.MustCompile(`literals|files|envs`)
)

// mistakes each change one line, as a slip of the hand does.
var mistakes = map[string]func(line string) string{
	"delete":         func(string) string { return "" },
	"repeat":         func(line string) string { return line + line },
	"indent":         func(line string) string { return "  " + line },
	"indent by one":  func(line string) string { return " " + line },
	"outdent":        func(line string) string { return strings.TrimPrefix(line, "  ") },
	"tab":            func(line string) string { return "\t" + line },
	"join":           func(line string) string { return strings.TrimSuffix(line, "\n") + " " },
	"misspell keys":  func(line string) string { return anyKey.ReplaceAllString(line, "${1}q:") },
	"misspell value": func(line string) string { return anyValue.ReplaceAllString(line, "${1}q") },
	"as files":       func(line string) string { return sourceKey.ReplaceAllString(line, "files") },
	"as envs":        func(line string) string { return sourceKey.ReplaceAllString(line, "envs") },
	"no colon":       func(line string) string { return strings.Replace(line, ":", "", 1) },
	"no dash":        func(line string) string { return strings.Replace(line, "- ", "  ", 1) },
	"add a dash": func(line string) string {
		return strings.Replace(line, strings.TrimSpace(line), "- "+strings.TrimSpace(line), 1)
	},
	"no brackets":  func(line string) string { return strings.NewReplacer("[", "", "]", "").Replace(line) },
	"colon for =":  func(line string) string { return strings.Replace(line, "=", ": ", 1) },
	"open a quote": func(line string) string { return strings.Replace(line, ": ", ": '", 1) },
}

var reportFormats = []string{"text", "json", "github", "markdown"}

// reportingCommands are run besides lint, which quotes the most.
var reportingCommands = [][]string{
	{"verify"}, {"generate"}, {"deps"}, {"graph"}, {"vars", "app"}, {"diff", "out.yaml", "old.yaml"},
	{"explain", "app", "Secret/plain", "data"}, {"explain", "app", "Secret/block", "data"},
	{"lint", "--fix"}, {"lint", "--reference"},
}

func withMarkers(files testkit.Files) testkit.Files {
	marked := testkit.Files{}
	for name, text := range files {
		marked[name] = strings.ReplaceAll(text, "MARK", marker)
	}
	return marked
}

// showsMarker also finds the marker within base64, at each of the three alignments.
func showsMarker(text string) bool {
	return strings.Contains(text, marker[:7]) || slices.ContainsFunc([]int{0, 1, 2}, func(skip int) bool {
		return strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(marker[skip:skip+9])))
	})
}

var secretData = regexp.MustCompile(`(?m)^ *(data|stringData):\n( +.*\n|\n)*`)

// publishesMarker reports whether a mistake has moved the marker into a part of the template that is no secret.
func publishesMarker(template string) bool {
	return slices.ContainsFunc(strings.Split(template, "\n---\n"), func(object string) bool {
		if strings.Contains(object, "kind: Secret\n") {
			object = secretData.ReplaceAllString(object+"\n", "")
		}
		return showsMarker(object)
	})
}

func TestNoReportOfABrokenProjectShowsASecret(t *testing.T) {
	whole := withMarkers(markedProject)
	template := run(t, testkit.Project(t, whole), "generate", "--stdout").Want(t, 0).Stdout
	if !showsMarker(template) || publishesMarker(template) {
		t.Fatalf("the marker must be in the template's secrets, and only there:\n%s", template)
	}
	type place struct {
		file string
		line int
	}
	var places []place
	for _, name := range slices.Sorted(maps.Keys(whole)) {
		for line := range strings.Count(whole[name], "\n") {
			places = append(places, place{name, line})
		}
	}
	checks := "60"
	if testing.Short() {
		checks = "15"
	}
	testkit.Property(t, checks, func(drawing *rapid.T) {
		files := maps.Clone(whole)
		files["out.yaml"], files["old.yaml"] = template, strings.ReplaceAll(template, marker, marker+"old")
		for { // until a mistake changes its line
			at := rapid.Permutation(places).Draw(drawing, "places")[0]
			mistake := rapid.Permutation(slices.Sorted(maps.Keys(mistakes))).Draw(drawing, "mistakes")[0]
			lines := strings.SplitAfter(files[at.file], "\n")
			lines[at.line] = mistakes[mistake](lines[at.line])
			if broken := strings.Join(lines, ""); broken != files[at.file] {
				files[at.file] = broken
				drawing.Logf("%s, line %d of %s:\n%s", mistake, at.line+1, at.file, broken)
				break
			}
		}
		dir := testkit.Project(t, files)
		defer os.RemoveAll(dir)
		if publishesMarker(run(t, dir, "generate", "--stdout").Stdout) {
			return
		}
		commands := [][]string{
			{"lint"},
			{"lint", "--format", rapid.SampledFrom(append(reportFormats[1:], "sarif")).Draw(drawing, "lint's format")},
			slices.Concat(rapid.SampledFrom(reportingCommands).Draw(drawing, "command"), []string{"--format", rapid.SampledFrom(reportFormats).Draw(drawing, "format")}),
		}
		for _, args := range commands {
			if output := run(t, dir, args...).Output(); showsMarker(output) {
				drawing.Fatalf("%s shows the secret:\n%s", args, output)
			}
		}
	})
}

// kustomize makes a key of a line of an env file that holds only a password.
func TestNoReportShowsABareLineOfAnEnvFile(t *testing.T) {
	t.Parallel()
	const generator = "secretGenerator: [{name: s, options: {disableNameSuffixHash: true}, "
	for _, lines := range []string{"MARK", "MARK=", "MARK==", "MARK/and+more", "MARK\nMARK"} {
		dir := testkit.Project(t, withMarkers(testkit.Files{
			"template-gen.yaml":       "targets: [{from: app, to: out.yaml}]\n",
			"base/kustomization.yaml": generator + "literals: [user=admin]}]\n",
			"app/kustomization.yaml":  "resources: [../base]\n" + generator + "behavior: merge, envs: [vars.env]}]\n",
			"app/vars.env":            "",
		}))
		run(t, dir, "generate").Want(t, 0)
		testkit.Commit(t, dir)
		testkit.Write(t, dir, withMarkers(testkit.Files{"app/vars.env": lines + "\n"}))
		wantNoMarker(t, dir, "verify", "diff --since HEAD", "diff --since HEAD --impact", "lint", "generate",
			"explain app", "explain app Secret data", "explain app Secret data.hunt", "explain out.yaml:3")
		if !strings.Contains(lines, "\n") {
			run(t, dir, "explain", "app", "Secret", "data").Want(t, 0, "user: (hidden)")
			run(t, dir, "explain", "out.yaml:3", "--show-secrets").Want(t, 0, marker)
		}
	}
}

// No target here has remote: true, so nothing is contacted.
func TestNoReportShowsThePasswordOfAMalformedAddress(t *testing.T) {
	t.Parallel()
	addresses := []string{
		"me:MARK@host.invalid:org/repo", "me:MARK@host.invalid/org/repo", "me:MARK@host.invalid", "me:a/MARK@host.invalid:repo",
		"me:MARK@x@host.invalid:repo", "me:MARK and more@host.invalid:repo", "git@me:MARK@host.invalid:org/repo",
		"git::me:MARK@host.invalid:repo", "https:/me:MARK@host.invalid/repo", "https//me:MARK@host.invalid/repo",
		"git::https://me:MARK/a@host.invalid/org/repo", "host.invalid/file.yaml?token=MARK",
	}
	fields := []string{
		"resources: ['%s']", "components: ['%s']", "patches: [{path: '%s'}]", "transformers: ['%s']",
		"configMapGenerator: [{name: c, envs: ['%s']}]", "helmCharts: [{name: c, repo: '%s'}]",
	}
	files := testkit.Files{"template-gen.yaml": "targets: [{from: '*', helm: true}]\n"}
	for i, address := range addresses {
		for j, field := range fields {
			files[fmt.Sprintf("%d-%d/kustomization.yaml", i, j)] = fmt.Sprintf(field, address)
		}
	}
	// Another mistake on the same line quotes it too.
	files["other/kustomization.yaml"] = "resources: [absent.yaml, 'me:MARK@host.invalid:org/repo']"
	dir := testkit.Project(t, withMarkers(files))
	run(t, dir, "verify").Want(t, 2, "0-0/kustomization.yaml:1: error: host.invalid:org/repo is no path, and no URL")
	wantNoMarker(t, dir, "verify", "lint", "deps", "convert kustomize --dry-run")
}

func wantNoMarker(t *testing.T, dir string, commands ...string) {
	t.Helper()
	for _, command := range commands {
		for _, format := range []string{"text", "json"} {
			output := run(t, dir, append(strings.Fields(command), "--format", format)...).Output()
			if showsMarker(output) || strings.Contains(output, "flag provided but not defined") {
				t.Errorf("%s shows the secret as %s, or did not run:\n%s", command, format, output)
			}
		}
	}
}
