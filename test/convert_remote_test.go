package test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestConvertListsRemoteObjectsAndConvertsTheLocalOnes(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "apiVersion: cluster.x-k8s.io/v1beta1\nkind: MachinePool\nmetadata: {name: remote}\n")
	}))
	defer server.Close()
	dir := testkit.Project(t, testkit.Files{
		"template-gen.yaml": "version: 1\ntargets:\n- {from: a, to: out.yaml, remote: true}\n",
		"a/kustomization.yaml": "resources:\n- " + server.URL + "/pool.yaml\n- local.yaml\npatches:\n" +
			"- target: {kind: MachineSet, version: v1beta1}\n  patch: '[{\"op\": \"add\", \"path\": \"/spec/deletePolicy\", \"value\": \"Oldest\"}]'\n",
		"a/local.yaml": "apiVersion: cluster.x-k8s.io/v1beta1\nkind: MachineSet\nmetadata: {name: local}\nspec: {replicas: 1}\n",
	})
	run(t, dir, "convert", clusterAPIRules, "--force").Want(t, 1, `MachinePool "remote" comes from a remote source`, "1 place to fix by hand")
	if got := testkit.Read(t, dir, "out.yaml"); !strings.Contains(got, "deletion:\n    order: Oldest\n") {
		t.Errorf("the patch was not converted:\n%s", got)
	}
}

func TestConvertLeavesARemoteBaseAndItsPatchesAlone(t *testing.T) {
	t.Parallel()
	const patch = "patches:\n- target: {kind: MachineSet}\n  patch: '- {op: add, path: /spec/deletePolicy, value: Oldest}'\n"
	upstream := testkit.Project(t, testkit.Files{
		"kustomization.yaml": "resources: [set.yaml]\n" + patch,
		"set.yaml":           "apiVersion: cluster.x-k8s.io/v1beta1\nkind: MachineSet\nmetadata: {name: remote}\nspec: {replicas: 1}\n",
	})
	testkit.Commit(t, upstream)
	dir := testkit.Project(t, testkit.Files{
		"template-gen.yaml":    "version: 1\ntargets:\n- {from: a, to: out.yaml, remote: true}\n",
		"a/kustomization.yaml": "resources:\n- file://" + upstream + "\n- local.yaml\n",
		"a/local.yaml":         "apiVersion: cluster.x-k8s.io/v1beta1\nkind: MachineSet\nmetadata: {name: local}\nspec: {deletePolicy: Newest}\n",
	})
	run(t, dir, "convert", clusterAPIRules, "--force").Want(t, 1, `MachineSet "remote" comes from a remote source`, "1 place to fix by hand")
	if got := testkit.Read(t, dir, "out.yaml"); !strings.Contains(got, "order: Newest") || !strings.Contains(got, "deletePolicy: Oldest") {
		t.Errorf("only the local object should be converted:\n%s", got)
	}
}
