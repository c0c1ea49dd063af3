package survey

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Nearness is above 0 if a file looks like an earlier version of a build: it has half
// of the same objects, or three quarters of the same lines. The lines decide for a
// file that has conflict markers, or whose objects were renamed.
func Nearness(built, text string) float64 {
	lines, objects := Overlap(BareLines(text), BareLines(built)), Overlap(Identities(text), Identities(built))
	if objects < 0.5 && lines < 0.75 {
		return 0
	}
	return lines + objects
}

// BareLines lists the lines of a text without indentation, comments and separators.
func BareLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.Trim(line, " \t\n-")
		if line != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines
}

// Identities lists the objects in a text.
func Identities(text string) []manifest.ID {
	objects, _ := manifest.Parse("", []byte(text)) // a text that is not YAML has no objects
	return slice.Map(objects, func(object manifest.Object) manifest.ID { return object.ID })
}

// Overlap is the share of two lists' items that the other list has too.
func Overlap[T comparable](a, b []T) float64 {
	unpaired, shared := map[T]int{}, 0
	for _, item := range a {
		unpaired[item]++
	}
	for _, item := range b {
		unpaired[item]--
		if unpaired[item] >= 0 {
			shared += 2
		}
	}
	return float64(shared) / float64(max(1, len(a)+len(b)))
}

// OneIf turns an answer into a number that can be ranked.
func OneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
