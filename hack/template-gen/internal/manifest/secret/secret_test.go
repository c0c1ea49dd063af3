package secret

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

const (
	head   = "apiVersion: v1\nkind: Secret\nmetadata: {name: public}\n"
	nested = "kind: ConfigMap\nmetadata: {name: public}\ndata:\n  text: "
)

var texts = map[string]string{
	"data":              head + "data: {a: hunter2}\n",
	"block":             head + "stringData:\n  a: |\n    one\n    hunter2\ntype: Opaque\n",
	"plain over lines":  head + "stringData:\n  a: one\n    hunter2\n",
	"default":           head + "stringData:\n  a: ${PW:=hunter2}\n",
	"tag":               head + "stringData:\n  a: !hunter2\n",
	"anchor":            head + "stringData:\n  a: &hunter2\n",
	"braces":            head + "stringData:\n  a: {{hunter2}}\n",
	"one brace":         head + "stringData:\n  a: {hunter2}\n",
	"braces for a map":  head + "data: {{hunter2}}\n",
	"misplaced key":     head + "password: hunter2\n",
	"last applied":      "kind: Secret\nmetadata:\n  name: public\n  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: hunter2\n",
	"in an object":      "kind: Bundle\nname: public\nitems:\n- kind: Secret\n  data: {a: hunter2}\n",
	"in a block":        nested + "|\n    kind: Role\n    ---\n    kind: Secret\n    data:\n      a: hunter2\n",
	"in a string":       nested + `"kind: Secret\ndata:\n  a: hunter2\n"` + "\n",
	"in JSON":           nested + `'{"kind":"Secret","data":{"a":"hunter2"}}'` + "\n",
	"in a script":       nested + "|\n    kubectl apply -f - <<EOF\n    kind: Secret\n    data:\n      a: hunter2\n    EOF\n",
	"generator":         "secretGenerator:\n- name: public\n  literals: [a=hunter2]\n",
	"JSON patch":        "- {op: add, path: /kind, value: public}\n- {op: add, path: /data/a, value: hunter2}\n",
	"patch with target": "patches:\n- target: {kind: Secret, name: public}\n  patch: '{kind: Any, data: {a: hunter2}}'\n",
	"misspelt literals": "secretGenerator:\n- name: public\n  literal: [a=hunter2]\n",
	"literal as a file": "secretGenerator:\n- name: public\n  files: [a=hunter2]\n",
	"replacement":       "- targets: [{select: {kind: Secret, name: public}}]\n  sourceValue: hunter2\n",
	"env line as a key": head + "data:\n  'a: hunter2': ''\n",
	"windows":           "\uFEFF" + strings.ReplaceAll(head+"data:\n  é: hunter2\n", "\n", "\r\n"),
}

func TestASecretIsHiddenInEveryForm(t *testing.T) {
	for name, text := range texts {
		t.Run(name, func(t *testing.T) {
			documents, err := manifest.Decode("", []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			masked, err := manifest.Encode(outside.Mask(documents[0]))
			if err != nil {
				t.Fatal(err)
			}
			for _, shown := range []string{string(masked), MaskText(text)} {
				if strings.Contains(shown, "hunter2") || !strings.Contains(shown, "public") {
					t.Errorf("want the name and not the secret:\n%s", shown)
				}
			}
			if !outside.Hides(documents[0]) {
				t.Error("Hides does not see it")
			}
		})
	}
}

func TestMaskTextKeepsEveryOtherByte(t *testing.T) {
	text := "kind: ConfigMap\r\ndata:\r\n  a: |\r\n    kind: Secret\r\n    data:\r\n      b: %s\r\n      c: ${C}\r\n  d: e\r\n---\r\nkind: Secret\r\nname: reference\r\n"
	if got, want := MaskText(strings.Replace(text, "%s", "hunter2", 1)), strings.Replace(text, "%s", Hidden, 1); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAManifestInBase64IsHidden(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte(texts["data"]))
	if got := outside.Mask(manifest.String(encoded)).Value; got != Hidden {
		t.Errorf("got %q", got)
	}
}

func TestScrubHidesWhatAnotherProgramQuotes(t *testing.T) {
	for _, name := range []string{"data", "block", "tag", "braces", "in a block", "generator"} {
		documents, _ := manifest.Decode("", []byte(texts[name]))
		if got := Scrub("cannot use hunter2 in public", Values(documents...)); got != "cannot use (hidden) in public" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestNamesThatSuggestASecret(t *testing.T) {
	for name, want := range map[string]bool{
		"AZURE_CLIENT_SECRET": true, "CLOUD_YAML_B64": true, "caCert": true, "apiKey": true, "AUTH_HEADER": true, "db_passwd": true,
		"CLUSTER_NAME": false, "CERT_MANAGER_VERSION": false, "SSH_KEY_NAME": false, "OS_AUTH_URL": false,
	} {
		if IsName(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
	for command, want := range map[string]bool{
		"tool --token abc": true, "tool --ca-cert=abc": true, "helm template keycloak ./chart --set secret.name=a": false,
	} {
		if InCommand(command) != want {
			t.Errorf("%s: want %v", command, want)
		}
	}
}

func FuzzMaskText(f *testing.F) {
	for _, text := range texts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if masked := MaskText(text); strings.Count(masked, "\n") != strings.Count(text, "\n") {
			t.Errorf("the lines have moved: %q", masked)
		}
	})
}
