package secret

import "testing"

func TestOnlyALoginIsDroppedFromAText(t *testing.T) {
	for text, want := range map[string]string{
		"- me:hunter2@host.invalid:org/repo":         "- host.invalid:org/repo",
		"[a.yaml, 'me:a/hunter2@host.invalid/repo']": "[a.yaml, 'host.invalid/repo']",
		"url: https://me:hunter2/a@host.invalid/b":   "url: https://host.invalid/b",
	} {
		if got := WithoutCredentials(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{
		"image: host.invalid:5000/app:v1@sha256:abc", "- git@host.invalid:org/repo//dir?ref=pkg@v1/a",
		"repo: ${REPO:=git@host.invalid:org/repo}", "https://host.invalid:8443/repo@main//dir/a.yaml",
		`{"mail":"me@host.invalid/x"}`,
	} {
		if got := WithoutCredentials(text); got != text {
			t.Errorf("%q has no password, and became %q", text, got)
		}
	}
}
