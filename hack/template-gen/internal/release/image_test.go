package release

import (
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/image"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

func withImage(text, flag string) (string, error) { return edited(text, config.Contents{}, flag) }

func edited(text string, contents config.Contents, flags ...string) (string, error) {
	components := &asset{source: "components.yaml", data: []byte(text), isComponents: true}
	err := setImages([]*provider{{settings: &config.ProviderRelease{Contents: contents}, assets: []*asset{components}}}, flags)
	return string(components.data), err
}

var imageCases = []struct{ flag, text, want string }{
	{"a=b:2", "containers:\n- image: a:1 # a:1\n- image: aa:1\nimage: a:1\n", "containers:\n- image: b:2 # a:1\n- image: aa:1\nimage: a:1\n"},
	{"a=r/b", "initContainers: [{image: 'a:1'}, {é: a, image: \"a@sha256:00\"}]", "initContainers: [{image: 'r/b:1'}, {é: a, image: \"r/b@sha256:00\"}]"},
	{"r:5000/a=r:6000/b", "containers: [{image: r:5000/a:1}]", "containers: [{image: r:6000/b:1}]"},
	{"a:1=b@sha256:00", "containers: [{image: a:1}, {image: a:2}]", "containers: [{image: b@sha256:00}, {image: a:2}]"},
	{"a=b", "containers:\n- image: a:${TAG:=x/y}\n", "containers:\n- image: b:${TAG:=x/y}\n"},
	{"${IMAGE:=a:1}=b:2", "containers:\n- image: ${IMAGE:=a:1}\n", "containers:\n- image: b:2\n"},
	{"a=${IMAGE}", "containers: [{image: a:1}]", `containers: [{image: "${IMAGE}"}]`},
	{"a=12", "containers: [{image: a}]", `containers: [{image: "12"}]`},
	{"a=b", "containers: [{image: &a a}, {image: *a}]", "containers: [{image: &a b}, {image: *a}]"},
	{"a=b", "x: &c {image: a}\n---\nx: &c {image: a}\ncontainers: [*c, {<<: *c}]", "x: &c {image: a}\n---\nx: &c {image: a}\ncontainers: [{image: b}, {<<: *c, image: b}]"},
	{"a=b", "x: 1\r\ncontainers:\r\n- image: >-\r\n    a:1\r\n", "x: 1\r\ncontainers:\r\n- image: >-\r\n    b:1\r\n"},
}

func TestImageChangesNoOtherByte(t *testing.T) {
	for _, c := range imageCases {
		if got, err := withImage(c.text, c.flag); err != nil || got != c.want {
			t.Errorf("--image %s gives %q, %v; want %q", c.flag, got, err, c.want)
		}
	}
}

// FuzzImage holds that an edit either fails, or leaves YAML in which the image is gone.
func FuzzImage(f *testing.F) {
	for _, c := range imageCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := withImage(text, "a=b:2")
		if err != nil {
			return
		}
		documents, err := manifest.Decode("components.yaml", []byte(got))
		if err != nil {
			t.Fatalf("%q is no YAML: %v", got, err)
		}
		for _, object := range manifest.Objects(documents) {
			for _, container := range image.Containers(object.Node) {
				if name, _ := image.Split(manifest.Text(container, "image")); name == "a" || !strings.Contains(got, "b:2") {
					t.Fatalf("the image is still in %q", got)
				}
			}
		}
	})
}

func TestPullPolicyChangesNoOtherByte(t *testing.T) {
	for text, want := range map[string]string{
		"containers:\n- image: a # x\n  name: m\n":                 "containers:\n- image: a # x\n  imagePullPolicy: Never\n  name: m\n",
		"containers:\n  - image: a\n":                              "containers:\n  - image: a\n    imagePullPolicy: Never\n",
		"containers: [{image: a, name: m}]":                        "containers: [{image: a, imagePullPolicy: Never, name: m}]",
		"containers: [{imagePullPolicy: 'Always', image: a}]":      "containers: [{imagePullPolicy: 'Never', image: a}]",
		"x: &c {image: a}\ncontainers: [*c, {<<: *c, name: m}]":    "x: &c {image: a}\ncontainers: [{image: a, imagePullPolicy: Never}, {<<: *c, name: m, imagePullPolicy: Never}]",
		"containers:\n- image: a\n  imagePullPolicy: ${P:=Always}": "containers:\n- image: a\n  imagePullPolicy: Never",
	} {
		if got, err := edited(text, config.Contents{ImagePullPolicy: "Never"}); err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
