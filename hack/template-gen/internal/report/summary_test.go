package report

import (
	"strings"
	"testing"
)

// A block that stays open would swallow the verdict at the end.
func TestACutLeavesNoBlockOpen(t *testing.T) {
	const part = "<details><summary>In 4</summary>\n\n- a\n\n</details>\n\n```diff\n- a\n```\n\n"
	text := strings.Repeat(part, 1000) + "the verdict\n"
	for room := 20_000; room < 20_000+len(part); room++ {
		got := fitted(text, room)
		for half := range strings.SplitSeq(got, "cut to fit") {
			hasOpenFold := strings.Count(half, "<details>") != strings.Count(half, "</details>")
			if hasOpenFold || strings.Count(half, "```")%2 != 0 {
				t.Fatalf("with room for %d bytes, a block stays open", room)
			}
		}
		if len(got) > room || !strings.HasSuffix(got, "the verdict\n") {
			t.Fatalf("with room for %d bytes, it has %d and ends in %q", room, len(got), got[len(got)-20:])
		}
	}
}
