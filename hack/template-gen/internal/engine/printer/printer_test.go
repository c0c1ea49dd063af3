package printer

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/enginetest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/test/testkit"
)

// compare prints an object in both ways, and reports whether it took the direct one.
func compare(t *rapid.T, object *yaml.Node) bool {
	var p Printer
	got, gotErr := p.Print([]*yaml.Node{object})
	want, wantErr := (&resource.Resource{RNode: *kyaml.NewRNode(object)}).AsYAML()
	if string(got) != string(want) || (gotErr == nil) != (wantErr == nil) {
		t.Fatalf("got (%v):\n%s\nkustomize (%v):\n%s", gotErr, got, wantErr, want)
	}
	return p.direct(object) != nil
}

func TestAwkwardYAMLIsPrintedAsKustomizePrintsIt(t *testing.T) {
	direct := 0
	testkit.Property(t, "1500", func(t *rapid.T) {
		object, err := kyaml.Parse("kind: Widget\nspec:\n" + enginetest.BlockMapping(t, "  ", 2))
		if err == nil && compare(t, object.YNode()) {
			direct++
		}
	})
	if direct < 200 && !t.Failed() {
		t.Errorf("only %d objects were printed directly, too few to test it", direct)
	}
}

func TestTextsAreQuotedFoldedAndSortedAsKustomizeDoesIt(t *testing.T) {
	pieces := []string{
		" ", " ", " ", "  ", "word", "a-rather-long-word-without-a-space", "é", "世界", "😀", "\n", "\t", "'", `"`, `\`, ":", ": ", "#", "-", "--", "?", ".", ",", "[", "{", "&",
		"*", "!", "|", ">", "%", "@", "_", "/", "0", "1", "10", "9", "e", "B", "y", "No", "null", "~", "<<", "=", "0x", "2024-01-02", strings.Repeat("several words ", 5),
	}
	text := func(most int) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, most), func(parts []string) string { return strings.Join(parts, "") })
	}
	direct := 0
	testkit.Property(t, "2000", func(t *rapid.T) {
		node := manifest.String(text(25).Draw(t, "value"))
		node.Style = rapid.SampledFrom([]yaml.Style{0, yaml.DoubleQuotedStyle, yaml.SingleQuotedStyle, yaml.LiteralStyle}).Draw(t, "style")
		for range rapid.IntRange(0, 4).Draw(t, "depth") {
			if rapid.Bool().Draw(t, "in a list") {
				node = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node, manifest.String("next")}}
				continue
			}
			keys := rapid.SliceOfNDistinct(text(2), 2, 2, rapid.ID).Draw(t, "keys")
			node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{manifest.String(keys[0]), node, manifest.String(keys[1]), manifest.String(text(3).Draw(t, "short"))}}
		}
		if compare(t, &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{manifest.String("spec"), node}}) {
			direct++
		}
	})
	if direct < 1000 && !t.Failed() {
		t.Errorf("only %d objects were printed directly, too few to test it", direct)
	}
}
