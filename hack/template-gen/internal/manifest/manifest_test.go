package manifest

import (
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/test/testkit"
)

func valueOf(t *testing.T, text string) *yaml.Node {
	t.Helper()
	objects, err := Parse("a.yaml", []byte("value: "+text))
	testkit.Must(t, err)
	return Get(objects[0].Node, "value")
}

func TestValuesAreEqualAsKubernetesReadsThem(t *testing.T) {
	for _, c := range []struct {
		a, b  string
		equal bool
	}{
		{"yes", "true", true}, {"yes", `"yes"`, false}, {"0644", "420", true}, {"0x10", "16.0", true}, {"1.30", `"1.30"`, false},
		{"2024-01-02", `"2024-01-02"`, true}, {"~", "", true}, {"null", `""`, false}, {"{}", "[]", false},
		{"123456789012345678901234567890", "123456789012345678901234567891", false},
		{"{1: a}", `{"1": a}`, true}, {"{<<: [{a: 1}, {a: 2, b: 2}], c: 3}", "{a: 1, b: 2, c: 3}", true}, {`{"<<": {a: 1}}`, "{a: 1}", false},
		{"!Ref a", "a", false},
	} {
		a, b := valueOf(t, c.a), valueOf(t, c.b)
		if Equal(a, b) != c.equal || (FingerprintOf(a) == FingerprintOf(b)) != c.equal {
			t.Errorf("%s and %s should be equal: %v", c.a, c.b, c.equal)
		}
	}
}

func TestASyntaxErrorHasItsTrueLine(t *testing.T) {
	for text, line := range map[string]int{
		"a: 1\n---\nb:\n  c: 1\n  d: 2\n e: 3\nf: 4\n": 6,
		"a: one\n\tb: 2\n":                     2,
		"a: 1\nb: \"open\nc: 3\nd: 4\n":        2,
		"a: 1\r\nb: c: d\r\n":                  2,
		"a: 1\nb: *gone\n":                     2,
		"a:\n  - 1\n  b: 2\n":                  3,
		"a: 1\nb: 1\n<<<<<<< x\nc: 2\n=======": 3,
	} {
		if _, err := Decode("a.yaml", []byte(text)); err == nil || finding.All(err)[0].Pos.Line != line {
			t.Errorf("%q gave %v, want line %d", text, err, line)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("kind: List\nitems:\n- &a {kind: A, b: [1, yes, {name: c}]}\n- {<<: *a, ? [x]: 0x1f}\n---\n!t x")
	f.Fuzz(func(t *testing.T, text string) {
		objects, err := Parse("a.yaml", []byte(text))
		if err != nil {
			if finding.All(err)[0].Pos.File != "a.yaml" {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		for _, a := range objects {
			for _, b := range objects[:min(len(objects), 3)] {
				if Equal(a.Node, b.Node) != (FingerprintOf(a.Node) == FingerprintOf(b.Node)) || !Equal(a.Node, a.Node) {
					t.Fatal("Equal and FingerprintOf disagree")
				}
			}
		}
	})
}
