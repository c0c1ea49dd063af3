package patch

import (
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

const (
	thingHeader = "apiVersion: example.test/v1\nkind: Thing\nmetadata:\n  name: t\n"
	podHeader   = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: t\n"
)

func objectOf(t *testing.T, text string) Object {
	t.Helper()
	stream, err := Read("in.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return stream.Objects[0]
}

func TestBetween(t *testing.T) {
	const long = "a, b, c, d, e, f, g, h, i, j, k, l, m, o, p, q"
	for _, c := range []struct{ name, header, from, to, merge, json string }{
		{"a short list is restated", thingHeader, "list: [a, b]", "list: [b]", "list: [b]\n", ""},
		{"a long list is appended to", thingHeader, "list: [" + long + "]", "list: [" + long + ", z]", "", "- op: add\n  path: /list/-\n  value: z\n"},
		{"a long list that is all new is restated", thingHeader, "list: [" + long + "]", "list: [" + strings.ToUpper(long) + "]", "list: [" + strings.ToUpper(long) + "]\n", ""},
		{"one item of a long list moves", thingHeader, "list: [" + long + ", z]", "list: [z, " + long + "]", "", "- op: test\n  path: /list/16\n  value: z\n- op: remove\n  path: /list/16\n- op: add\n  path: /list/0\n  value: z\n"},
		{"null is a value", thingHeader, "a: 1\nb: 1", "a: 2\nb: null", "a: 2\n", "- op: replace\n  path: /b\n  value: null\n"},
		{"a merge would keep the quotes", thingHeader, `a: "1"`, "a: 1", "", "- op: replace\n  path: /a\n  value: 1\n"},
		{"a map becomes a scalar", thingHeader, "a/b~: {c: 1}", "a/b~: off-line", "", "- op: replace\n  path: /a~1b~0\n  value: off-line\n"},
		{"a merge would drop the empty field", thingHeader, "a: 1\nb:", "a: 2\nb:", "", "- op: replace\n  path: /a\n  value: 2\n"},
		{"a merge would obey the key", thingHeader, "a: {b: 1}", "a: {b: 1, $patch: delete}", "", "- op: add\n  path: /a/$patch\n  value: delete\n"},
		{"a JSON patch would round the number", thingHeader, "id: 9007199254740993\nlist: [" + long + "]", "id: 9007199254740993\nlist: [" + long + ", z]", "list: [" + long + ", z]\n", ""},
		{"a namespace is added", thingHeader, "", "  namespace: default", "", "- op: add\n  path: /metadata/namespace\n  value: default\n"},
		{"an item is put first", podHeader, "spec: {volumes: [{name: a}]}", "spec: {volumes: [{name: b}, {name: a}]}", "spec:\n  volumes:\n  - {name: b}\n", ""},
		{"an item is put last", podHeader, "spec: {volumes: [{name: a}]}", "spec: {volumes: [{name: a}, {name: b}]}", "spec:\n  volumes:\n  - name: a\n  - {name: b}\n", ""},
		{"a merge would join the lists", podHeader, "  finalizers: [a]", "  finalizers: [b]", "", "- op: replace\n  path: /metadata/finalizers\n  value: [b]\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, err := Between(Pair{objectOf(t, c.header+c.from), objectOf(t, c.header+c.to)})
			if merge := strings.TrimPrefix(string(p.Merge), c.header); err != nil || merge != c.merge || string(p.JSON) != c.json {
				t.Errorf("%v\nmerge:\n%s\nJSON:\n%s", err, merge, p.JSON)
			}
		})
	}
}

// FuzzRead checks that no object is lost, and that no comment turns into content.
func FuzzRead(f *testing.F) {
	f.Add("# top\n---\n" + thingHeader + "a: &x |+\n  # text\n\n--- # next\n" + podHeader + "b: *x\n...\n# end")
	f.Add("\ufeffkind: List\r\nitems:\r\n- {kind: A, metadata: {name: a}} # one\r\n- {kind: B, metadata: {name: b}}\r\n")
	f.Add("--- {kind: A, metadata: {name: a}, b: >\n}")
	f.Add("kind: A\nmetadata: {name: a}\nb: |\n  no final newline")
	f.Fuzz(func(t *testing.T, text string) {
		stream, err := Read("in.yaml", []byte(text))
		if err != nil {
			return
		}
		objects, _ := manifest.Parse("in.yaml", stream.Data)
		kinds := 0
		for _, object := range objects {
			if object.ID.Kind != "" {
				kinds++
			}
		}
		if len(stream.Objects) != kinds {
			t.Fatalf("%d objects of %d", len(stream.Objects), kinds)
		}
		for _, object := range stream.Objects {
			if comments, err := manifest.Decode("comments", MissingComments(object.Comments)); len(comments) > 0 {
				t.Fatalf("comments became content (%v): %q", err, MissingComments(object.Comments))
			}
		}
	})
}
