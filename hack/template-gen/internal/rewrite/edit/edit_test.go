package edit

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/test/testkit"
)

func set(path, text string) func(*File) {
	return func(f *File) { manifest.Path(strings.Split(path, ".")).In(f.Documents[0]).Value = text }
}

// wrap moves the key a below a new key.
func wrap(f *File) {
	root := f.Documents[0]
	i := manifest.Index(root, "a")
	root.Content = slices.Replace(root.Content, i, i+2, manifest.String("new"), manifest.Map(root.Content[i], root.Content[i+1]))
}

func add(f *File) {
	manifest.Set(manifest.Get(f.Documents[0], "a"), "new", manifest.List(manifest.Map(manifest.String("k"), manifest.String("${V}"))))
}

func TestEdits(t *testing.T) {
	remove := func(f *File) { manifest.Delete(f.Documents[0], "a") }
	for name, c := range map[string]struct {
		before string
		edit   func(*File)
		after  string
	}{
		"quotes and comments stay":  {"# top\na:   'x'   # why\n\nb: \"y\"\n", set("a", "it's"), "# top\na:   'it''s'   # why\n\nb: \"y\"\n"},
		"quotes come when needed":   {"a: x\n", set("a", "true"), "a: \"true\"\n"},
		"a backslash in quotes":     {"a: \"x\"\n", set("a", `\$`), "a: \"\\\\$\"\n"},
		"BOM, CRLF, no last break":  {"\uFEFFa:\r\n  b: 1", add, "\uFEFFa:\r\n  b: 1\r\n  new:\r\n  - k: ${V}"},
		"the file's indentation":    {"a:\n    b:\n        - 1\n", add, "a:\n    b:\n        - 1\n    new:\n        - k: ${V}\n"},
		"an empty map gains a key":  {"a: {} # none\n", add, "a: # none\n  new:\n  - k: ${V}\n"},
		"flow style":                {"a: { b: 1, c: 2 }\n", add, "a: { b: 1, c: 2, new: [{k: \"${V}\"}] }\n"},
		"JSON stays JSON":           {"{\n  \"a\": {\"b\":1}\n}\n", add, "{\n  \"a\": {\"b\":1, \"new\": [{\"k\": \"${V}\"}]}\n}\n"},
		"a move takes its comments": {"b: 1\n# about a\na: | # text\n  x\n\n  # y\nc: 2\n", wrap, "b: 1\nnew:\n  # about a\n  a: | # text\n    x\n\n    # y\nc: 2\n"},
		"a removal loses none":      {"b: 1\n# about a\na: 1 # one\nc: 2\n", remove, "b: 1\n# about a\n# one\nc: 2\n"},
		"a folded text":             {"a: >\n  one two\n  three\n", set("a", "one 2 three\n"), "a: >\n  one 2\n  three\n"},
		"a block of text":           {"a: |-\n     x\n  \n     y\nb: 1\n", set("a", "x\n\ny\nz"), "a: |-\n     x\n  \n     y\n     z\nb: 1\n"},
		"an alias that still fits":  {"a: &x\n  k: v\nb: *x\nc:\n  <<: *x\n  d: 1\n", wrap, "new:\n  a: &x\n    k: v\nb: *x\nc:\n  <<: *x\n  d: 1\n"},
		"an alias that does not":    {"a: &x\n  k: v\nb: *x\n", set("a.k", "w"), "a: &x\n  k: w\nb:\n  k: v\n"},
		"an alias without anchor":   {"a: &x v\nb: *x\n", remove, "b: v\n"},
		"YAML only once filled in":  {"a: [${A}]\n${MORE}\nb: {{ .B }}\n", wrap, "new:\n  a: [${A}]\n${MORE}\nb: {{ .B }}\n"},
		"the first document goes":   {"a: 1\n---\n# next\nb: 1\n", func(f *File) { f.Documents[0] = nil }, "# next\nb: 1\n"},
		"the last document goes":    {"---\na: 1\n---\nb: 1\n", func(f *File) { f.Documents[1] = nil }, "---\na: 1\n"},
		"an inline patch": {"a: |\n  - op: add # new\n    path: /x\n", func(f *File) {
			inner, _ := f.Within(manifest.Get(f.Documents[0], "a"))
			set("0.path", "/y")(inner)
		}, "a: |\n  - op: add # new\n    path: /y\n"},
	} {
		t.Run(name, func(t *testing.T) {
			file, err := Parse("file.yaml", []byte(c.before))
			testkit.Must(t, err)
			c.edit(file)
			if got, err := file.Bytes(); err != nil || string(got) != c.after {
				t.Errorf("got %q (%v), want %q", got, err, c.after)
			}
		})
	}
}

func TestSyntaxThatCannotBeKeptIsRefused(t *testing.T) {
	file, err := Parse("file.yaml", []byte("? a\n: 1\n? b\n: 2\n"))
	testkit.Must(t, err)
	set("a", "3")(file)
	if text, err := file.Bytes(); err == nil {
		t.Errorf("got %q", text)
	}
}

// Unchanged documents are copied as they are, so this goes around that shortcut.
func TestRealFilesAreWrittenBackByteForByte(t *testing.T) {
	files, count := os.DirFS(testkit.Shared(t, ".")), 0
	testkit.Must(t, fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		data, _ := fs.ReadFile(files, name)
		if err != nil || !manifest.IsYAMLName(name) || len(data) > 30_000 {
			return err
		}
		file, err := Parse(name, data)
		testkit.Must(t, err)
		l := scan(file.text, file.asParsed)
		for i, document := range file.Documents {
			if got := writeDocument(l, document, l.comments[i]).out.String(); got != l.of(l.documents[i]) && document.Kind != yaml.ScalarNode {
				t.Errorf("%s: document %d came out as\n%.2000s", name, i+1, got)
			}
			count++
		}
		return nil
	}))
	t.Logf("%d documents", count)
}
