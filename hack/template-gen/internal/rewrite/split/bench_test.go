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

// BenchmarkPlan shows how the time grows with the number of objects.
func BenchmarkPlan(b *testing.B) {
	for _, objects := range []int{100, 1000} {
		inputs := []Input{
			{"cluster-template.yaml", largeTemplate(0, objects, false)},
			{"cluster-template-other.yaml", largeTemplate(objects/20, objects, true)},
		}
		b.Run(fmt.Sprint(objects, " objects"), func(b *testing.B) {
			for b.Loop() {
				if _, err := Plan(b.Context(), inputs, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
