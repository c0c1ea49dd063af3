package test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// ruled is a repository without outputs, for rules to work on.
func ruled(more testkit.Files) testkit.Files {
	files := layout{"examples/plain.yaml": namespaceText, "out/.keep": ""}
	files.overlay("k/default", "${ONE}")
	files.overlay("k/ha", "token_placeholder")
	files.overlay("other/ha", "three")
	maps.Copy(files, more)
	return testkit.Files(files)
}

// idioms are the ways in which repositories call kustomize. Each runs in bash too.
var idioms = map[string]struct {
	rules string
	files testkit.Files
	holds []string // parts of the config
}{
	"a line for each flavor": {
		rules: "kustomize build k/default > out/cluster-template.yaml\nkustomize build ./k/ha/ >out/cluster-template-ha.yaml",
		holds: []string{"from: k/*\n    to: out/cluster-template-{name}.yaml"},
	},
	"flags in any place and spelling": {
		rules: `"kustomize" --load-restrictor LoadRestrictionsNone build --reorder=none k/ha -o out/ha.yaml` + "\n" +
			`kustomize build k/default --load-restrictor=LoadRestrictionsNone --reorder none --output=out/one.yaml`,
		holds: []string{"defaults:\n  loadRestrictor: none\n  order: source"},
	},
	"cd, subshells and continued lines": {
		rules: "(cd k/ha && kustomize build . > ../../out/ha.yaml)\n(cd other; \\\n kustomize build ha) > out/other.yaml",
		holds: []string{"from: k/ha, to: out/ha.yaml", "from: other/ha, to: out/other.yaml"},
	},
	"a cd that lasts": {
		rules: "cd k\nkustomize build ha > ../out/ha.yaml",
		holds: []string{"from: k/ha, to: out/ha.yaml"},
	},
	"a loop over a glob": {
		rules: `for dir in k/*/; do name=$(basename "$dir"); kustomize build "$dir" > "out/t-${name}.yaml"; done`,
		holds: []string{"from: k/*", `defaultFlavor: ""`},
	},
	"a glob that ends in a file's name": {
		rules: `for file in k/*/kustomization.yaml; do dir=$(dirname $file); kustomize build $dir > out/${dir#k/}.yaml; done`,
		holds: []string{"from: k/*\n    to: out/{name}.yaml"},
	},
	"a loop that reads what find prints": {
		rules: "while read -r file; do\n  dir=${file%/*}; : $(uname)\n  kustomize build $dir > out/${dir##*/}.yaml\ndone < <(find k -name kustomization.yaml | sort)",
		holds: []string{"to: out/{name}.yaml"},
	},
	"a script with xargs": {
		rules: "bash hack/flavors.sh out",
		files: testkit.Files{"hack/flavors.sh": "#!/bin/bash\nset -euo pipefail\ntop=$(dirname \"${BASH_SOURCE[0]}\")/..\n" +
			"command -v kustomize >/dev/null || exit 1\n" +
			`find "$top"/k/* -maxdepth 0 -type d -print0 | xargs -0 -I {} basename {} | grep -vE '^(base|patches)$' |` + "\n" +
			`  xargs -I {} sh -c "kustomize build $top/k/{} > $top/$1/cluster-template-{}.yaml"` + "\n" +
			`mv "$top/$1/cluster-template-default.yaml" "$top/$1/cluster-template.yaml"` + "\n"},
		holds: []string{"from: k/*\n    to: out/cluster-template-{name}.yaml"},
	},
	"a script with arrays, a function and sed -i": {
		rules: "bash hack/gen.sh",
		files: testkit.Files{
			"hack/lib.sh": "top=\"$(cd \"$(dirname \"${BASH_SOURCE[0]}\")/..\" && pwd -P)\"\n",
			"hack/gen.sh": "source \"$(dirname \"$0\")/lib.sh\"\ndeclare -A values=([default]=/etc/a [ha]=/etc/b)\n" +
				"build() {\n  local to=\"$top/out/$1.yaml\"\n  kustomize build \"$top/k/$1\" > \"$to\"\n" +
				"  if grep -Fq ONE \"$to\"; then sed -i -e \"s|\\${ONE}|${values[$1]}|g; s|absent|x|\" \"$to\"; fi\n}\nfor name in default ha; do build $name; done\n",
		},
		holds: []string{"from: k/*", "replace:\n      ${ONE}: /etc/a\n"},
	},
	"a header": {
		rules: "echo '# DO NOT EDIT' > out/a.yaml\nkustomize build k/ha >> out/a.yaml\n" +
			"kustomize build k/default | bash hack/header.sh > out/b.yaml\nkustomize build other/ha | sed '1i # DO NOT EDIT' | tee out/c.yaml",
		files: testkit.Files{"hack/header.sh": "echo '# DO NOT EDIT'\ncat\n"},
		holds: []string{"defaults:\n  header: \"# DO NOT EDIT\""},
	},
	"a header of several lines from a file": {
		rules: "{ cat hack/licence.txt; echo; kustomize build k/ha; } > out/a.yaml",
		files: testkit.Files{"hack/licence.txt": "# one\n# two\n"},
		holds: []string{`header: "# one\n# two\n\n"`},
	},
	"joined builds": {
		rules: "kustomize build k/ha > out/all.yaml\necho \"---\" >> out/all.yaml\nkustomize build k/default >> out/all.yaml",
		holds: []string{"concat: [k/ha, k/default]"},
	},
	"joined through temporary files": {
		rules: "d=$(mktemp -d); kustomize build k/ha > $d/a.yaml; kustomize build k/default > out/part.yaml\n" +
			"(cat $d/a.yaml; printf -- '---\\n'; cat out/part.yaml) > out/all.yaml; rm -r out/part.yaml $d",
		holds: []string{"concat: [k/ha, k/default]"},
	},
	"copies": {
		rules: "cp examples/*.yaml out/\nkustomize build k/ha > out/a.yaml\ncp -f out/a.yaml out/b.yaml\ncat examples/plain.yaml > out/c.yaml",
		holds: []string{"file: examples/plain.yaml, to: out/plain.yaml", "from: k/ha, to: out/b.yaml", "file: examples/plain.yaml, to: out/c.yaml"},
	},
	"a build that reads a copy": {
		rules: "cp examples/plain.yaml k/chained/copy.yaml\nkustomize build k/chained > out/a.yaml",
		files: testkit.Files{"k/chained/kustomization.yaml": "resources: [copy.yaml]\n"},
		holds: []string{"to: k/chained/copy.yaml", "from: k/chained"},
	},
	"sed with a pattern": {
		rules: `kustomize build other/ha | sed -E 's@(value): .*@\1: new@' | sed 's/new/newer/;s/demo/&-2/g' > out/a.yaml`,
		holds: []string{`"value: three": "value: newer"`, "demo: demo-2"},
	},
	"a credential from the environment": {
		rules: `kustomize build k/ha | sed "s/token_placeholder/$(echo -n "$DEMO_TOKEN" | base64 | tr -d '\n')/" > out/a.yaml`,
		holds: []string{"<< .DEMO_TOKEN | b64enc >>"},
	},
	"a program that writes into a directory": {
		rules: "mkdir made; awk -f hack/gen.awk -- --output-dir made\ncp made/a.yaml k/chained/copy.yaml\ncp made/b.yaml out/\n" +
			"kustomize build $NO_FLAGS k/chained > out/a.yaml",
		files: testkit.Files{
			"k/chained/kustomization.yaml": "resources: [copy.yaml]\n",
			"hack/gen.awk":                 `BEGIN { o = "{apiVersion: v1, kind: Namespace, metadata: {name: a}}"; print o > (ARGV[2] "/a.yaml"); print o > (ARGV[2] "/b.yaml") }`,
		},
		holds: []string{`--output-dir, "{out}"]`, "outputs: [a.yaml, b.yaml]", "file: made/a.yaml, to: k/chained/copy.yaml"},
	},
	"a program that prints the output": {
		rules: "seq -f 'secret.name%g: true' 2 > out/a.yaml",
		holds: []string{`run: [seq, -f, "secret.name%g: true", "2"]`},
	},
}

type initReport struct {
	Outputs, Stale, Reformatted, Inferred, Unchecked, Kept, Suggestions, Unsourced []string
	Unexpressed                                                                    []struct {
		Line    int
		Text    string
		Reasons []string
	}
}

// adopt runs init, with rules on stdin if there are any, and returns its report and the config.
func adopt(t *testing.T, dir, rules string, flags ...string) (report initReport, config string) {
	t.Helper()
	if rules != "" {
		flags = append(flags, "--rules", "-")
	}
	cmd := testkit.Command(dir, binary, append([]string{"init", "--format", "json"}, flags...)...)
	cmd.Stdin = strings.NewReader(rules)
	testkit.Must(t, json.Unmarshal([]byte(testkit.Run(t, cmd).Want(t, 0).Stdout), &report))
	return report, testkit.Read(t, dir, "template-gen.yaml")
}

func wantParts(t *testing.T, config string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(config, part) {
			t.Errorf("the config lacks %q:\n%s", part, config)
		}
	}
}

func TestInitReadsRules(t *testing.T) {
	for name, idiom := range idioms {
		t.Run(name, func(t *testing.T) {
			files := ruled(idiom.files)
			dir := testkit.Project(t, files)
			report, config := adopt(t, dir, idiom.rules)
			wantParts(t, config, idiom.holds...)
			if len(report.Unexpressed) > 0 {
				t.Errorf("lines were not expressed: %+v", report.Unexpressed)
			}
			if files["template-gen.yaml"] = config; !maps.Equal(testkit.Snapshot(t, dir), files) {
				t.Error("init changed a file other than the config")
			}
		})
	}
}

func TestInitRulesGiveWhatBashGives(t *testing.T) {
	path := filepath.Dir(testkit.Tool(t, "kustomize")) + string(filepath.ListSeparator) + os.Getenv("PATH")
	for name, idiom := range idioms {
		t.Run(name, func(t *testing.T) {
			byBash, adopted := testkit.Project(t, ruled(idiom.files)), testkit.Project(t, ruled(idiom.files))
			bash := testkit.Command(byBash, "bash", "-ec", idiom.rules)
			bash.Env = append(bash.Env, "PATH="+path)
			testkit.Run(t, bash).Want(t, 0)
			_, config := adopt(t, adopted, idiom.rules)
			run(t, adopted, "generate").Want(t, 0)
			want := testkit.Snapshot(t, byBash)
			if want["template-gen.yaml"] = config; !maps.Equal(testkit.Snapshot(t, adopted), want) {
				t.Errorf("generate gives\n%q\nwant\n%q", testkit.Snapshot(t, adopted), want)
			}
		})
	}
}

func TestInitKnowsKustomizeByAnyName(t *testing.T) {
	var rules, want []string
	for i, command := range []string{
		"hack/tools/bin/kustomize-v5.3.0 build", `"/opt/bin/kustomize_v4.5.7" build --load_restrictor none`, "$KUSTOMIZE build",
		"go run sigs.k8s.io/kustomize/kustomize/v5@v5.4.1 build", "go tool -modfile=tools/go.mod kustomize build",
		"GOFLAGS=-mod=mod go run -tags tools sigs.k8s.io/kustomize/kustomize/v4 build", "kubectl kustomize --enable-helm",
		"$(go env GOPATH)/bin/kustomize build", "time env A=b kustomize build", "$(go tool -n kustomize) build",
	} {
		want = append(want, "out/"+string(rune('a'+i))+".yaml")
		rules = append(rules, command+" k/ha > "+want[i])
	}
	report, config := adopt(t, testkit.Project(t, ruled(nil)), strings.Join(rules, "\n"))
	if !slices.Equal(report.Outputs, want) || strings.Count(config, "from: k/ha,") != len(want) || len(report.Unexpressed) > 0 {
		t.Errorf("%+v from:\n%s", report, config)
	}
	wantParts(t, config, "to: out/b.yaml, loadRestrictor: none}")
}

func TestInitListsWhatItCannotExpress(t *testing.T) {
	lines := []struct{ rule, reason string }{
		{"cd other", ""}, // make starts a new shell for each line
		{"kustomize build k/ha > out/good.yaml", ""},
		{"mkdir -p out && echo building && go install example.test/tool@v1", ""},
		{"Let's see: this is what $(info) prints", "cannot be parsed as a shell command"},
		{"kustomize build k/default | yq 'del(.status)' > out/yq.yaml", "`yq`"},
		{"kustomize build k/default | sed '/value/d' > out/sed.yaml", "sed does more"},
		{"kustomize build k/default | grep -v value > out/grep.yaml", "`grep`"},
		{"kustomize build k/default > out/edited.yaml; yq -i '.a=1' out/edited.yaml", "`yq`"},
		{"kustomize build k/default > out/$FLAVOR.yaml", "$FLAVOR, which is not set"},
		{"kustomize build k/$(./pick) > out/picked.yaml", "another program"},
		{"kustomize build k/gone > out/gone.yaml", "k/gone has no kustomization"},
		{"cd gone; kustomize build k/ha > lost.yaml", "gone/k/ha has no kustomization"},
		{"kustomize build k/default > ../outside.yaml", "outside the project"},
		{"kustomize build k/default | kubectl apply -f -", "`kubectl`"},
		{"cd other/ha && kustomize edit set image a=b", "changes a kustomization"},
		{"kustomize build k/ha > out/two.yaml; kustomize build k/default >> out/two.yaml", "not joined"},
		{"kustomize build k/ha -o out", "one file for each object"},
		{"go run ./generator --output-dir out", "`go`"},
		{"./tool --token hunter2 > out/tool.yaml", "`tool`"},
		{"sed -i s/three/four/ other/ha/objects.yaml", "edited in place"},
		{"kustomize build k/default > out/fixed.yaml; python3 fix.py --file=out/fixed.yaml", "`python3`"},
		{"until false; do sleep 1; done", "seem to loop forever"},
		{"for ((;;)); do waiting=1; done", "seem to loop forever"},
		{"(log=a; while true; do log=$log$log; done)", "seem to loop forever"},
		{"echo a > log; while true; do cat log log > next; mv next log; done", "seem to loop forever"},
		{`kustomize build k/ha | sed "s/demo/$(git describe)/" > out/version.yaml`, "another program"},
	}
	var rules []string
	for _, line := range lines {
		rules = append(rules, line.rule)
	}
	files := ruled(testkit.Files{"pick": "\x7fELF"})
	dir := testkit.Project(t, files)
	report, config := adopt(t, dir, strings.Join(rules, "\n"))
	if !slices.Equal(report.Outputs, []string{"out/good.yaml"}) {
		t.Errorf("the outputs are %v", report.Outputs)
	}
	reasons := map[int]string{}
	for _, line := range report.Unexpressed {
		if reasons[line.Line] = strings.Join(line.Reasons, "; "); strings.Contains(line.Text, "hunter2") {
			t.Errorf("the report shows a credential: %s", line.Text)
		}
	}
	for i, line := range lines {
		if got := reasons[i+1]; !strings.Contains(got, line.reason) || line.reason == "" && got != "" {
			t.Errorf("%s: the reason is %q, want %q", line.rule, got, line.reason)
		}
	}
	if files["template-gen.yaml"] = config; !maps.Equal(testkit.Snapshot(t, dir), files) {
		t.Error("init changed a file other than the config")
	}
}

func TestInitRunsProgramsFromTheRoot(t *testing.T) {
	files := ruled(testkit.Files{
		"gen/main.go": `package main; var files = []string{"made.yaml"}`, "made/made.yaml": namespaceText, "made/mine.yaml": namespaceText,
		"test/values.yaml": "a: b\n",
	})
	for rules, want := range map[string]string{
		"cd test && helm template cni repo/cni -f values.yaml > cni.yaml": "run: [helm, template, cni, repo/cni, -f, ./test/values.yaml], to: test/cni.yaml",
		"go run ./gen --output-dir made":                                  `run: [go, run, ./gen, --output-dir, "{out}"], outputs: [made.yaml],`,
		"cd gen; go build -o tool ./\ngen/tool --output-dir made":         `run: [go, -C, gen, run, ./, --output-dir, "{out}"], outputs: [made.yaml],`,
	} {
		_, config := adopt(t, testkit.Project(t, files), rules)
		wantParts(t, config, want)
	}
}

func TestInitWritesNoCredential(t *testing.T) {
	dir := testkit.Project(t, ruled(nil))
	_, config := adopt(t, dir, "kustomize build k/ha | sed 's/token_placeholder/aHVudGVyMg==/' > out/a.yaml\n"+
		"ONE=1 envsubst '${ONE}' < k/default/objects.yaml > out/b.yaml\nkustomize build k/default | ONE=2 bin/envsubst-v2.0.0 > out/c.yaml\n"+
		`kustomize build k/ha | sed "s/token_placeholder/$(base64 -w0 < ~/.ssh/id)/" > out/d.yaml`)
	if strings.Contains(config, "aHVudGVyMg") {
		t.Errorf("the config holds the credential:\n%s", config)
	}
	run(t, dir, "generate", "--set", "token_placeholder=given").Want(t, 0)
	for name, want := range map[string]string{"a": sortedOutput("given"), "b": unsortedOutput("1"), "c": sortedOutput("2"), "d": sortedOutput("given")} {
		if got := testkit.Read(t, dir, "out", name+".yaml"); got != want {
			t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
		}
	}
}

// makefiles use what the Makefiles of providers use. init reads them itself, and through make -n.
var makefiles = testkit.Files{
	"common.mk": "TOOLS := $(abspath hack/tools/bin)\nKUSTOMIZE = $(TOOLS)/kustomize-$(KUSTOMIZE_VERSION)\n",
	"Makefile": `TOP := $(shell dirname $(realpath $(firstword $(MAKEFILE_LIST))))
include common.mk
KUSTOMIZE_VERSION ?= v5.0.0 # a comment
OUT := $(TOP)/out
FLAVORS := $(filter-out default,$(notdir $(wildcard k/*)))
ifeq ($(SORTED),true)
ORDER := legacy
else
ORDER := none
endif
define build
cd $(1) && $(KUSTOMIZE) build . > $(OUT)/$(2).yaml
endef

templates: $(OUT)/cluster-template.yaml $(FLAVORS:%=$(OUT)/cluster-template-%.yaml) ## the flavors
	@$(call build,other/ha,clusterclass-ha)
	$(MAKE) -C test templates

$(OUT)/cluster-template.yaml: k/default
	$(KUSTOMIZE) build --reorder $(ORDER) "$<" > "$@"

$(OUT)/cluster-template-%.yaml: k/%
	$(KUSTOMIZE) build --reorder $(ORDER) "$<" > "$@"

other-templates:
	$(KUSTOMIZE) build other/ha > $(OUT)/cluster-template-ha.yaml

deploy:
	$(KUSTOMIZE) build k/ha > $(OUT)/cluster-template-$(WHO).yaml
`,
	"test/Makefile": "templates:\n\t$(foreach name,default ha,\\\n\t\tkustomize build ../k/$(name) > cluster-template-$(name).yaml &&) true\n",
}

func TestInitReadsMakefiles(t *testing.T) {
	want := map[string]string{
		"gen/cluster-template.yaml": "k/default", "gen/cluster-template-ha.yaml": "k/ha", "gen/clusterclass-ha.yaml": "other/ha",
		"test/cluster-template-default.yaml": "k/default", "test/cluster-template-ha.yaml": "k/ha",
	}
	files := ruled(makefiles)
	files["Makefile"] = strings.Replace(files["Makefile"], "$(TOP)/out", "$(TOP)/gen", 1)
	check := func(t *testing.T, dir, config string) {
		t.Helper()
		if got := sourcesByOutput(t, dir); !maps.Equal(got, want) {
			t.Errorf("the targets are %v, want %v, from:\n%s", got, want, config)
		}
		wantParts(t, config, "to: gen/cluster-template-{name}.yaml\n    order: source")
		run(t, dir, "generate", "--profile", "other-templates").Want(t, 0)
		if got := testkit.Read(t, dir, "gen/cluster-template-ha.yaml"); got != sortedOutput("three") {
			t.Errorf("the profile gives:\n%s", got)
		}
	}
	t.Run("without make", func(t *testing.T) {
		dir := testkit.Project(t, files)
		_, config := adopt(t, dir, "")
		check(t, dir, config)
	})
	t.Run("from make -n in another checkout", func(t *testing.T) {
		dir, other := testkit.Project(t, files), testkit.Project(t, files)
		dryRun := func(target string) string {
			return testkit.Run(t, testkit.Command(other, "make", "-nw", target)).Want(t, 0).Stdout
		}
		adopt(t, dir, dryRun("templates"))
		_, config := adopt(t, dir, strings.ReplaceAll(dryRun("other-templates"), other, dir), "--update", "--profile", "other-templates")
		check(t, dir, config)
	})
}

func TestInitPutsOverwrittenOutputsInAProfile(t *testing.T) {
	dir := testkit.Project(t, ruled(nil))
	_, config := adopt(t, dir, "kustomize build k/ha > out/a.yaml\nkustomize build other/ha > out/a.yaml\n")
	wantParts(t, config, "{group: out, from: other/ha, to: out/a.yaml}", "profile: earlier, from: k/ha, to: out/a.yaml}")
}
