package capi

import (
	"fmt"
	"slices"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/test/testkit"
)

func TestEachVersionHasEachField(t *testing.T) {
	for _, version := range Versions {
		if field := slices.Index(version.paths[:], ""); field >= 0 {
			t.Errorf("%s has no path for field number %d", version.Name, field)
		}
	}
}

func parse(t *testing.T, text string) manifest.Object {
	objects, err := manifest.Parse("", []byte(text))
	testkit.Must(t, err)
	return objects[0]
}

func TestSelects(t *testing.T) {
	refs := TemplateRefs(parse(t, `
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
spec:
  controlPlane:
    machineInfrastructure: {ref: &toy {apiVersion: toy/v1, kind: ToyTemplate}}
  workers:
    machineDeployments:
    - {class: big-worker, template: {infrastructure: {ref: *toy}}}
`))
	const no, maybe, yes = placeholder.No, placeholder.Maybe, placeholder.Yes
	for resources, want := range map[string][]placeholder.Answer{
		"controlPlane: True":                          {yes, no},
		"controlPlane: yes":                           {yes, no},
		`controlPlane: "true"`:                        {no, no},
		"controlPlane: << .On >>":                     {maybe, no},
		"infrastructureCluster: true":                 {no, no},
		`machineDeploymentClass: {names: ["big-*"]}`:  {no, yes},
		`machineDeploymentClass: {names: ["${A}-x"]}`: {no, no},
		`machineDeploymentClass: {names: ["${A}"]}`:   {no, maybe},
		`machinePoolClass: {names: ["*"]}`:            {no, no},
	} {
		selector := parse(t, fmt.Sprintf("apiVersion: toy/v1\nkind: ToyTemplate\nmatchResources:\n  %s", resources))
		var got []placeholder.Answer
		for _, ref := range refs {
			got = append(got, Matcher{Open: placeholder.Unfilled}.Selects(selector.Node, ref))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", resources, got, want)
		}
	}
}
