package test

import (
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestARemoteFileThatFeedsASecretIsNotQuoted(t *testing.T) {
	const (
		generator = "secretGenerator: [{name: s, literals: [a=b]}]\n"
		patch     = "apiVersion: v1\nkind: Dummy\nmetadata: {name: any}\ndata: {a: aHVudGVy, a: aHVudGVy}\n"
	)
	patchedBy := func(file string) string {
		return generator + "patches: [{path: '" + file + "', target: {kind: Secret}}]\n"
	}
	u := newUpstream(t, testkit.Files{})
	u.commit(u.fill(testkit.Files{
		"own/kustomization.yaml":   patchedBy("patch.yaml"),
		"own/patch.yaml":           patch,
		"other/kustomization.yaml": patchedBy("SERVER/nested.yaml"),
	}))
	u.serve(testkit.Files{"/direct.yaml": patch, "/nested.yaml": patch})
	for _, kustomization := range []string{
		"resources: ['REPO//own']", "resources: ['REPO//other']", patchedBy("SERVER/direct.yaml"),
	} {
		dir := u.project(overlays(kustomization))
		for range 2 { // the second run is from the cache
			wantAbsent(t, u.run(dir, "lint").Want(t, 1, "[duplicate-key]").Output(), "aHVudGVy")
		}
		u.run(dir, "lint", "--show-secrets").Want(t, 1, "aHVudGVy")
		testkit.Write(t, dir, testkit.Files{"template-gen.yaml": "defaults: {remote: true}\n"})
		wantAbsent(t, u.run(dir, "lint", "src/a").Want(t, 1, "[duplicate-key]").Output(), "aHVudGVy")
	}
}

func TestADryRunShowsNoCredentialOfAURL(t *testing.T) {
	u := newUpstream(t, testkit.Files{})
	u.serve(testkit.Files{"/w.yaml": widget("served", "1")})
	dir := u.project(overlays("bases:\n- http://user:hunter2@ADDRESS/w.yaml?token=hunter3"))
	u.run(dir, "generate").Want(t, 0)
	for _, format := range []string{"text", "json", "markdown", "github"} {
		result := u.run(dir, "convert", "kustomize", "--dry-run", "--format", format).Want(t, 0, "/w.yaml", "hides a secret")
		wantAbsent(t, result.Output(), "hunter")
	}
	u.run(dir, "convert", "kustomize", "--dry-run", "--show-secrets").Want(t, 0, "hunter2")
}
