package test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestNoImportPointsBackwards(t *testing.T) {
	_, table, _ := strings.Cut(testkit.Read(t, "../docs/architecture.md"), "\n## The packages")
	table, _, _ = strings.Cut(table, "\n## ")
	var order []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)`").FindAllStringSubmatch(table, -1) {
		order = append(order, row[1])
	}
	internal := regexp.MustCompile(`hack/template-gen/internal/(\w+)`)
	listing := testkit.Run(t, testkit.Command("..", "go", "list", "-f", "{{.ImportPath}} {{.Imports}}", "./hack/template-gen/internal/...")).Want(t, 0)
	for line := range strings.Lines(listing.Stdout) {
		names := internal.FindAllStringSubmatch(line, -1)
		rank := slices.Index(order, names[0][1])
		if rank < 0 {
			t.Errorf("docs/architecture.md does not list %s", names[0][1])
		}
		for _, imported := range names[1:] {
			if slices.Index(order, imported[1]) < rank {
				t.Errorf("%s imports %s, which stands above it", names[0][1], imported[1])
			}
		}
	}
}
