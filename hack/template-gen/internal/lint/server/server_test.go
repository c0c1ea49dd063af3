package server_test

import (
	"math/rand/v2"
	"os"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/test/testkit"
)

func parse(t *testing.T, text string) []manifest.Object {
	t.Helper()
	objects, err := manifest.Parse("", []byte(text))
	testkit.Must(t, err)
	return objects
}

// TestDamagedInputGivesWholeProblems damages CRDs and objects. The API server's code assumes that both were validated.
func TestDamagedInputGivesWholeProblems(t *testing.T) {
	read := func(name string) []manifest.Object {
		text, err := os.ReadFile("../../../../../test/cluster/testdata/" + name)
		testkit.Must(t, err)
		return parse(t, string(text))
	}
	definition, objects := read("crds/pond.yaml")[0], read("objects.yaml")
	odd := manifest.Items(parse(t, `
- null
- ""
- x
- (
- -1
- 0
- .inf
- true
- []
- [null]
- [[a], [a]]
- {}
- {a: [b]}
- {$ref: a}
- ${A}
- ${A:=[}
- ${A:=[1]}
- x${A
- ${A}: 1
- !tag a
`)[0].Node)
	random := rand.New(rand.NewPCG(1, 0)) //nolint:gosec // the same damage in every run
	damage := func(object manifest.Object) manifest.Object {
		var nodes []*yaml.Node
		root := manifest.Expand(object.Node)
		manifest.Walk(root, func(_ manifest.Path, node *yaml.Node) { nodes = append(nodes, node) })
		for range 1 + random.IntN(3) {
			*nodes[1+random.IntN(len(nodes)-1)] = *manifest.Expand(odd[random.IntN(len(odd))])
		}
		return manifest.NewObject(root)
	}
	found := 0
	for i := range 1000 {
		installed, object := definition, damage(objects[random.IntN(len(objects))])
		var problems []server.Problem
		if i%50 == 0 { // each needs its CEL rules compiled
			installed, object = damage(definition), objects[0]
			schema := manifest.Path{"spec", "versions", "0", "schema", "openAPIV3Schema"}.In(installed.Node)
			problems = server.NewSchema(schema).Faults()
		}
		verdict, err := server.New(&crd.Set{}).With([]manifest.Object{installed}).Check(object)
		testkit.Must(t, err)
		for _, p := range append(problems, verdict.Problems...) {
			if found++; p.Cause == "" || p.Next == "" {
				t.Errorf("%s: a problem lacks its cause or its next step: %+v", object.ID, p)
			}
		}
	}
	if found < 300 {
		t.Errorf("only %d problems were found", found)
	}
}
