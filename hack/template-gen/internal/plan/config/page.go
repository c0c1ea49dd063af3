package config

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// checkPage finds what is wrong with an entry that has describe or descriptions.
func (c *entryCheck) checkPage() {
	if !c.IsPage() {
		if c.writes("descriptions") {
			c.fail(c.Pos("descriptions"), "descriptions applies only to an entry with `describe`").
				Then("move the key to that entry")
		}
		return
	}
	checkedElsewhere := slices.Concat(sourceKeys, runKeys, []string{"values"})
	for key := range manifest.Fields(c.written) {
		if !slices.Contains(pageKeys, key.Value) && !slices.Contains(checkedElsewhere, key.Value) {
			c.fail(c.Pos(key.Value), "%s has no effect on the page that `describe` writes", key.Value).
				Then("remove the key")
		}
	}
	if placeholder().MatchString(c.To) || manifest.IsYAMLName(c.To) {
		c.fail(c.Pos("to"), "`describe` writes one page of Markdown, and %s is no path for that", c.To).
			Then("write a whole path, such as docs/flavors.md")
	}
}
