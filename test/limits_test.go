//go:build unix

package test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// refuses checks that a command ends with a short error, in little memory.
func refuses(t *testing.T, dir string, args []string, words ...string) {
	t.Helper()
	cmd := testkit.Command(dir, binary, args...)
	if result := testkit.Run(t, cmd).Want(t, 2, words...); len(result.Stderr) > 1000 {
		t.Errorf("the error has %d bytes:\n%.1000s", len(result.Stderr), result.Stderr)
	}
	if peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; runtime.GOOS == "linux" && peak>>10 > 500 {
		t.Errorf("the refusal took %d MB", peak>>10)
	}
}

func aliasBomb() string {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	return bomb
}

func TestYAMLPastALimitIsRefusedWhereverItStands(t *testing.T) {
	const header = "apiVersion: example.test/v1\nkind: Widget\nmetadata: {name: w}\n"
	for name, hostile := range map[string]struct{ yaml, cause string }{
		"alias bomb":    {aliasBomb(), "aliases expand"},
		"text bomb":     {"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 100) + "]\n", "aliases expand"},
		"self alias":    {"spec: &a {b: *a}\n", "refers to itself"},
		"self merge":    {"spec: &a {<<: *a}\n", "refers to itself"},
		"deep":          {"spec: " + strings.Repeat("[", 1001) + strings.Repeat("]", 1001) + "\n", "nested deeper"},
		"very deep":     {"spec: " + strings.Repeat("[", 1<<20) + "\n", "nested deeper"},
		"repeated key":  {"spec:\n" + strings.Repeat("  a: 1\n", 5000), "is given more than"},
		"before a typo": {"spec: &a {b: *a}\n...\n]\n", "refers to itself"},
	} {
		text := header + hostile.yaml
		inline := "|\n    " + strings.ReplaceAll(text, "\n", "\n    ")
		for place, files := range map[string]testkit.Files{
			"resource":        {"kustomization.yaml": "resources: [x.yaml]", "x.yaml": text},
			"second document": {"kustomization.yaml": "resources: [x.yaml]", "x.yaml": "a: [\n---\n" + text},
			"patch":           {"kustomization.yaml": "patches: [{path: x.yaml}]", "x.yaml": text},
			"inline patch":    {"kustomization.yaml": "patches:\n- patch: " + inline},
			"old patch":       {"kustomization.yaml": "patchesStrategicMerge:\n- " + inline},
			"plugin's patch":  {"kustomization.yaml": "transformers: [x.yaml]", "x.yaml": "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npatch: " + inline},
			"kustomization":   {"kustomization.yaml": hostile.yaml},
		} {
			t.Run(name+" in a "+place, func(t *testing.T) {
				files["template-gen.yaml"] = "targets: [{from: ., to: out/x.yaml}]"
				refuses(t, testkit.Project(t, files), []string{"generate"}, hostile.cause)
			})
		}
		t.Run(name+" elsewhere", func(t *testing.T) {
			dir := testkit.Project(t, testkit.Files{"template-gen.yaml": hostile.yaml, "x.yaml": text})
			refuses(t, dir, []string{"list"}, "template-gen.yaml", hostile.cause)
			refuses(t, dir, []string{"diff", "x.yaml", os.DevNull}, "x.yaml:", hostile.cause)
		})
	}
}

func TestNestingWithinTheLimitBuilds(t *testing.T) {
	dir := testkit.Project(t, testkit.Files{
		"kustomize/a/kustomization.yaml": "resources: [w.yaml]",
		"kustomize/a/w.yaml":             widget("w", strings.Repeat("[", 998)+"x"+strings.Repeat("]", 998)),
	})
	if run(t, dir, "generate", "--stdout").Want(t, 0).Stdout != testkit.Kustomize(t, dir, "kustomize/a").Want(t, 0).Stdout {
		t.Error("the output differs from kustomize's")
	}
}

func TestOverlaysPastALimitAreRefused(t *testing.T) {
	stacked := func(layers int, kustomization string) string {
		files := testkit.Files{"template-gen.yaml": "targets: [{from: d0, to: out.yaml}]", fmt.Sprintf("d%d/kustomization.yaml", layers): "resources: []"}
		for i := range layers {
			files[fmt.Sprintf("d%d/kustomization.yaml", i)] = strings.ReplaceAll(kustomization, "NEXT", fmt.Sprint("../d", i+1))
		}
		return testkit.Project(t, files)
	}
	run(t, stacked(99, "resources: [NEXT]"), "generate").Want(t, 0)
	refuses(t, stacked(150, "resources: [NEXT]"), []string{"generate"}, "stacked deeper")
	refuses(t, stacked(40, "resources: [NEXT, NEXT]"), []string{"generate"}, "more often than the limit")
	ring := stacked(3, "resources: [NEXT]")
	testkit.Write(t, ring, testkit.Files{"d3/kustomization.yaml": "resources: [../d1]"})
	refuses(t, ring, []string{"generate"}, "d3/kustomization.yaml:1: error: ../d1 makes a cycle")
}

func TestWhatIsNoRegularFileIsAnErrorAndNoHang(t *testing.T) {
	for cause, create := range map[string]func(path string) error{
		"not a regular file": func(path string) error { return syscall.Mkfifo(path, 0o666) },
		"form a loop":        func(path string) error { return os.Symlink(filepath.Base(path), path) },
		"outside":            func(path string) error { return os.Symlink("/dev/zero", path) },
		"larger than": func(path string) error {
			testkit.Must(t, os.WriteFile(path, nil, 0o666))
			return os.Truncate(path, 1<<30)
		},
	} {
		for _, name := range []string{"a/w.yaml", "a/kustomization.yaml", "template-gen.yaml", "out.yaml"} {
			t.Run(cause+"/"+name, func(t *testing.T) {
				files := testkit.Files{"template-gen.yaml": "targets: [{from: a, to: out.yaml}]", "a/kustomization.yaml": "resources: [w.yaml]", "a/w.yaml": widget("w", "1")}
				delete(files, name)
				dir := testkit.Project(t, files)
				testkit.Must(t, create(filepath.Join(dir, name)))
				words := []string{filepath.Base(name), cause}
				if name == "out.yaml" { // which no link may be, wherever it leads
					words = words[:1]
				}
				refuses(t, dir, []string{"verify"}, words...)
			})
		}
	}
	refuses(t, t.TempDir(), []string{"diff", "/dev/zero", os.DevNull}, "larger than")
}

func TestAPatchThatKeepsDoublingAnObjectIsRefused(t *testing.T) {
	var patch string
	for i := range 40 {
		patch += fmt.Sprintf("- {op: copy, from: /spec, path: /spec/copy%d}\n", i)
	}
	refuses(t, testkit.Project(t, testkit.Files{
		"kustomize/a/kustomization.yaml": "resources: [w.yaml]\npatches: [{path: patch.yaml, target: {kind: Widget}}]",
		"kustomize/a/w.yaml":             widget("w", "1"),
		"kustomize/a/patch.yaml":         patch,
	}), []string{"generate"}, "kustomization.yaml:2: error: the patch copies more than the limit")
}
