package split

import (
	"fmt"
	"strings"
	"testing"
)

// largeTemplate has objects numbered from first. If changed, a quarter of them need a merge patch and a quarter a JSON patch.
func largeTemplate(first, objects int, changed bool) []byte {
	var text strings.Builder
	for i := first; i < first+objects; i++ {
		fmt.Fprintf(&text, "---\n# object %d\napiVersion: example.test/v1\nkind: Thing\nmetadata:\n  name: ${CLUSTER_NAME}-%[1]d\n", i)
		fmt.Fprintf(&text, "spec:\n  large: %t\n  zone: \"${ZONE}\"\n  items:\n", changed && i%4 == 0)
		for item := range 8 {
			fmt.Fprintf(&text, "  - name: item%d\n    enabled: %t\n", item, changed && i%4 == 1 && item == 5)
		}
	}
	return []byte(text.String())
}

// BenchmarkObjects shows how the time grows with the number of objects.
func BenchmarkObjects(b *testing.B) {
	for _, objects := range []int{100, 1000} {
		benchmarkPlan(b, fmt.Sprint(objects, " objects"), []Input{
			{"cluster-template.yaml", largeTemplate(0, objects, false)},
			{"cluster-template-other.yaml", largeTemplate(objects/20, objects, true)},
		})
	}
}

// BenchmarkTemplates splits templates of about 1,000 lines. Each has some of nine features, and one change of its own.
func BenchmarkTemplates(b *testing.B) {
	for _, templates := range []int{30, 300} {
		inputs := make([]Input, templates)
		for i := range inputs {
			name, text := TemplateStem, string(largeTemplate(0, 36, false))
			for bit, feature := range strings.Fields("lb gpu spot ipv6 flatcar windows private calico full") {
				if i>>bit&1 == 0 {
					continue
				}
				name += "-" + feature
				old := fmt.Sprintf("}-%d\nspec:\n", bit)
				text = strings.Replace(text, old, old+"  "+feature+": {a: 1, b: 2, c: 3, d: 4}\n", 1) + string(largeTemplate(100+bit, 1, false))
			}
			own := fmt.Sprintf("}-%d\nspec:\n", 10+i%26)
			inputs[i] = Input{name + ".yaml", []byte(strings.Replace(text, own, fmt.Sprintf("%s  number: %d\n", own, i), 1))}
		}
		benchmarkPlan(b, fmt.Sprint(templates, " templates"), inputs)
	}
}

func benchmarkPlan(b *testing.B, name string, inputs []Input) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			result, err := Plan(b.Context(), inputs, Options{})
			if err != nil || len(result.Flavors) != len(inputs) {
				b.Fatalf("not all templates were split: %v", err)
			}
		}
	})
}
