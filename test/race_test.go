package test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

const mergeByName = `{"definitions": {"widget": {
  "x-kubernetes-group-version-kind": [{"group": "example.test", "version": "v1", "kind": "Widget"}],
  "properties": {"spec": {"properties": {"value": {"type": "array", "items": {"type": "object"},
    "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}}}`

// kyaml's schema is global and set up lazily, so a race on it shows only in a
// fresh process, and a leak of it only in the builds around the one that has it.
func TestFreshProcessesNeitherRaceNorLeakASchema(t *testing.T) {
	testkit.Slow(t, "it compiles the tool with the race detector")
	if testkit.Run(t, testkit.Command(".", "go", "env", "CGO_ENABLED")).Stdout != "1\n" {
		t.Skip("the race detector needs a C compiler")
	}
	racy := filepath.Join(t.TempDir(), "template-gen")
	testkit.Run(t, testkit.Command(".", "go", "build", "-race", "-o", racy, "../hack/template-gen")).Want(t, 0)

	files := testkit.Files{
		"base/kustomization.yaml":   "resources: [w.yaml]",
		"base/w.yaml":               widget("w", "[{name: old}]"),
		"schema/kustomization.yaml": "resources: [../base]\nopenapi: {path: schema.json}",
		"schema/schema.json":        mergeByName,
	}
	flavors := map[string]string{"a": "base", "b": "base", "c": "schema", "d": "base", "e": "base"}
	for flavor, base := range flavors {
		files["kustomize/"+flavor+"/patch.yaml"] = widget("w", "[{name: new}]")
		files["kustomize/"+flavor+"/kustomization.yaml"] = fmt.Sprintf("resources: [../../%s]\npatches: [{path: patch.yaml}]\n", base)
	}
	// This one makes the process load the built-in schema while others build.
	files["kustomize/b/pod.yaml"] = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a}]}}"
	files["kustomize/b/kustomization.yaml"] = "resources: [../../base, pod.yaml]\npatches: [{path: patch.yaml}, {path: pod.yaml}]\n"
	dir := testkit.Project(t, files)
	for flavor, base := range flavors {
		built := testkit.Kustomize(t, dir, "kustomize/"+flavor).Want(t, 0).Stdout
		if strings.Contains(built, "old") != (base == "schema") {
			t.Fatalf("the schema should decide whether the list is merged:\n%s", built)
		}
		testkit.Write(t, dir, testkit.Files{"templates/cluster-template-" + flavor + ".yaml": built})
	}
	for i := range 40 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			cmd := testkit.Command(dir, racy, "verify", "--no-cache", "--jobs", fmt.Sprint(2+i%4), fmt.Sprint("--reference=", i%5 == 0))
			cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0")
			testkit.Run(t, cmd).Want(t, 0, "5 templates are up to date")
		})
	}
}
