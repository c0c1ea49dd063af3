package test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestDiffCases(t *testing.T) {
	type diffCase struct {
		Name, From, To string
		Same           bool
		Mentions       []string
	}
	for _, c := range testkit.Cases[[]diffCase](t, "diff.yaml") {
		t.Run(c.Name, func(t *testing.T) {
			dir := testkit.Project(t, testkit.Files{"1": c.From, "2": c.To})
			code := 1
			if c.Same {
				code = 0
			}
			words := slices.Clone(c.Mentions)
			for i, word := range words {
				if len(word) == 1 { // any report has an "a" in it
					words[i] = `Widget "` + word + `"`
				}
			}
			run(t, dir, "diff", "1", "2").Want(t, code, words...)
			run(t, dir, "diff", "2", "1").Want(t, code, words...)
			var report struct{ Same bool }
			testkit.Must(t, json.Unmarshal([]byte(run(t, dir, "diff", "1", "2", "--format", "json").Want(t, code).Stdout), &report))
			if report.Same != c.Same {
				t.Errorf("JSON says same: %v", report.Same)
			}
		})
	}
}

func decodeAll(text string) (documents []*yaml.Node) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return documents
		}
		documents = append(documents, document.Content[0])
	}
}

func encodeAll(t testing.TB, documents []*yaml.Node) string {
	t.Helper()
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	for _, document := range documents {
		testkit.Must(t, encoder.Encode(document))
	}
	return text.String()
}

func containersOf(node *yaml.Node) []*yaml.Node {
	var found []*yaml.Node
	if len(node.Content) > 0 {
		found = append(found, node)
	}
	for _, child := range node.Content {
		found = append(found, containersOf(child)...)
	}
	return found
}

func shuffleKeys(t *rapid.T, node *yaml.Node) {
	for _, container := range containersOf(node) {
		if container.Kind == yaml.MappingNode {
			pairs := slices.Collect(slices.Chunk(container.Content, 2))
			container.Content = slices.Concat(rapid.Permutation(pairs).Draw(t, "keys")...)
		}
	}
}

// changeOnce makes one change to a stream, which is given as a list of its documents.
func changeOnce(t *rapid.T, stream *yaml.Node) {
	container := rapid.SampledFrom(containersOf(stream)).Draw(t, "container")
	width := 1
	if container.Kind == yaml.MappingNode {
		width = 2
	}
	at := width * rapid.IntRange(0, len(container.Content)/width-1).Draw(t, "entry")
	entry := slices.Clone(container.Content[at : at+width])
	changed := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: entry[width-1].Value + "~"}
	switch value := entry[width-1]; rapid.SampledFrom([]string{"drop", "add", "value", "type", "key"}).Draw(t, "change") {
	case "drop":
		container.Content = slices.Delete(container.Content, at, at+width)
	case "add":
		if width == 2 {
			entry[0] = &yaml.Node{Kind: yaml.ScalarNode, Value: "added"}
		}
		container.Content = slices.Insert(container.Content, at, entry...)
	case "key":
		container.Content[at] = changed
	case "type":
		if value.Kind == yaml.ScalarNode && value.Tag != "!!str" {
			changed.Value, changed.Style = value.Value, yaml.DoubleQuotedStyle
		}
		fallthrough
	default:
		container.Content[at+width-1] = changed
	}
}

func TestDiffReportsAnyOneChangeAndNoShuffle(t *testing.T) {
	var templates []string
	for _, corpus := range testkit.Corpora {
		dir := testkit.Shared(t, "corpus/"+corpus)
		for _, output := range outputsOf(t, dir) {
			if text := testkit.Read(t, dir, output); strings.HasPrefix(output, "templates/cluster-template") {
				templates = append(templates, text)
			}
		}
	}
	dir := t.TempDir()
	testkit.Property(t, "150", func(rt *rapid.T) {
		original := templates[rapid.IntRange(0, len(templates)-1).Draw(rt, "template")]
		stream := &yaml.Node{Kind: yaml.SequenceNode, Content: rapid.Permutation(decodeAll(original)).Draw(rt, "objects")}
		shuffleKeys(rt, stream)
		shuffled := encodeAll(t, stream.Content)
		changeOnce(rt, stream)
		testkit.Write(t, dir, testkit.Files{"original": original, "shuffled": shuffled, "changed": encodeAll(t, stream.Content)})
		if result := run(t, dir, "diff", "original", "shuffled"); result.Code != 0 {
			rt.Fatalf("a shuffle was reported:\n%s", result.Output())
		}
		if result := run(t, dir, "diff", "original", "changed"); result.Code != 1 || strings.Count(result.Stdout, "\n") < 2 {
			rt.Fatalf("a change gave exit code %d:\n%s", result.Code, result.Output())
		}
	})
}
