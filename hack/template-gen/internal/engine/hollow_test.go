package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/enginetest"
	"github.com/template-gen/template-gen/test/testkit"
)

func TestANullSelectorStaysNullAsInKustomize(t *testing.T) {
	for _, object := range []string{
		"apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: a}\nspec:\n  podSelector:\n    matchLabels:\n",
		"apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: a}\nspec:\n  selector:\n    matchLabels: null\n",
		"apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\nspec:\n  selector:\n    matchLabels: ~\n",
	} {
		for _, labels := range []string{"commonLabels: {app: web}", "labels: [{pairs: {app: web}, includeSelectors: true}]"} {
			output := build(t, testkit.Files{"a.yaml": object, "kustomization.yaml": "resources: [a.yaml]\n" + labels})
			if !strings.Contains(output, "matchLabels: null\n") {
				t.Errorf("with %s:\n%s", labels, output)
			}
		}
	}
}

// hollowProject has a base with every setting that uses a field spec, and overlays that patch what that leaves.
func hollowProject(objects []string) testkit.Files {
	const overlay = "resources: [../base]\n"
	replicas := ""
	if strings.Contains(strings.Join(objects, ""), "name: scaled") {
		replicas = "replicas: [{name: scaled, count: 3}]\n"
	}
	return testkit.Files{
		"base/objects.yaml": strings.Join(objects, "---\n"),
		"base/named.yaml":   "{apiVersion: apps/v1, kind: Deployment, metadata: {name: named}}",
		"base/kustomization.yaml": `resources: [objects.yaml, named.yaml]
namespace: n1
namePrefix: p-
commonLabels: {app: web}
labels: [{pairs: {tier: a}, includeTemplates: true, includeVolumeClaimTemplates: true}]
commonAnnotations: {note: a}
images: [{name: app, newTag: '2'}]
configMapGenerator: [{name: item, literals: [a=b]}]
vars: [{name: VAR, objref: {apiVersion: apps/v1, kind: Deployment, name: named}}]
` + replicas,
		"merge/kustomization.yaml": overlay + "patches: [{target: {}, patch: '{kind: Any, metadata: {name: any}, added: 1}'}]",
		"json/kustomization.yaml":  overlay + `patches: [{target: {}, patch: '[{"op": "add", "path": "/added", "value": 1}]'}]`,
	}
}

func TestHollowFieldsGiveTheBytesOfKrusty(t *testing.T) {
	testkit.Slow(t, "it builds each field of each field spec in both ways")
	for name, test := range map[string]struct {
		hollow func(enginetest.Field) string
		dirs   []string
	}{
		"null":   {func(enginetest.Field) string { return "" }, []string{"base", "merge", "json"}},
		"empty":  {func(field enginetest.Field) string { return field.Empty }, []string{"base"}},
		"absent": {func(enginetest.Field) string { return enginetest.Absent }, []string{"base"}},
	} {
		for fields := range slices.Chunk(enginetest.SpecFields(), 15) { // krusty takes quadratic time
			var objects []string
			for i, field := range fields {
				objectName := fmt.Sprint("o", i)
				if slices.Equal(field.Path, []string{"spec", "replicas"}) {
					objectName = "scaled"
				}
				objects = append(objects, field.Hollowed(objectName, test.hollow(field)))
			}
			files, builder := inMemory(hollowProject(objects)), new(Builder)
			for _, dir := range test.dirs {
				if _, err := sameAsKrusty(t, builder, files, dir, Options{}); err != nil && dir == "base" {
					t.Errorf("%s fields do not build, and so test nothing: %v", name, err)
				}
			}
		}
	}
}
