package diff

import (
	"fmt"
	"strings"
	"testing"
)

func summary(result *Result) string {
	var parts []string
	for _, change := range result.Changes {
		parts = append(parts, fmt.Sprint(change.Kind, " ", change.ID))
		for _, field := range change.Fields {
			parts = append(parts, fmt.Sprint(field.Kind, " .", field.Path))
		}
	}
	return strings.Join(parts, "; ")
}

func TestOutputs(t *testing.T) {
	const a, b = "{kind: A, metadata: {name: a}, ", "{kind: B, metadata: {name: b}, "
	for _, c := range []struct{ name, from, to, want string }{
		{"order and style", a + "x: 0x10}\n---\n" + b + "}", b + "}\n---\n" + a + "x: 16}", ""},
		{"type", a + "x: 1}", a + "x: '1'}", `changed A "a"; changed .x`},
		{"bare key", a + "y: 1}", a + "'y': 1}", `changed A "a"; removed .; added .`},
		{"item by name", a + "l: [{name: p, v: 1}]}", a + "l: [{name: q}, {name: p, v: 2}]}", `changed A "a"; changed .l.p.v; added .l`},
		{"list order", a + "l: [p, q]}", a + "l: [q, p]}", `changed A "a"; reordered .l`},
		{"repeated object", a + "}", a + "}\n---\n" + a + "}", `added A "a"`},
		{"first of two with one name", a + "x: 1}\n---\n" + a + "x: 2}", a + "x: 2}\n---\n" + a + "x: 3}", `changed A "a"; changed .x`},
		{"no path into a secret", "{kind: Secret, data: {k: {p: 1}}}", "{kind: Secret, data: {k: {p: 2}}}", `changed Secret ""; changed .data.k`},
	} {
		if got := summary(Outputs("f", []byte(c.from), []byte(c.to), Options{})); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestFollowingRenames(t *testing.T) {
	overlay := func(name string) []byte {
		return []byte(strings.ReplaceAll(`
{kind: A, metadata: {name: first, namespace: ENV}, x: ENV}
---
{kind: A, metadata: {name: ENV-second}}
---
{kind: B, metadata: {name: ENV-only}}`, "ENV", name))
	}
	got := summary(Outputs("f", overlay("dev"), overlay("prod"), Options{FollowsRenames: true}))
	want := `changed A "first" in "prod"; changed .metadata.namespace; changed .x; added A "prod-second"; ` +
		`changed B "prod-only"; changed .metadata.name; removed A "dev-second"`
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestChangedWord(t *testing.T) {
	for _, c := range [][4]string{
		{"a.test/v1beta1", "a.test/v1beta2", "v1beta1", "v1beta2"},
		{"get /v1.2/x now", "get /v1.30/x now", "v1.2", "v1.30"},
		{"a b", "a b b", "b", "b b"},
		{"one", "two", "one", "two"},
	} {
		if from, to := changedWord(c[0], c[1]); from != c[2] || to != c[3] {
			t.Errorf("%q: got %q and %q", c, from, to)
		}
	}
}
