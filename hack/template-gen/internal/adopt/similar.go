package adopt

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// looksBuilt reports whether a file has the form that every version of kustomize
// gives its output: objects with sorted keys, and no comments.
func (r *repository) looksBuilt(name string) bool {
	if _, known := r.builtForm[name]; known {
		return r.builtForm[name]
	}
	documents, _ := manifest.Decode(name, []byte(r.body(name))) // a text that is not YAML has no documents
	isBuilt := len(documents) > 0
	for _, document := range documents {
		for _, node := range []*yaml.Node{document, manifest.Get(document, "metadata"), manifest.Get(document, "spec")} {
			previous := ""
			for key, value := range manifest.Fields(node) {
				isBuilt = isBuilt && previous <= key.Value && key.HeadComment+key.LineComment+value.LineComment == ""
				previous = key.Value
			}
		}
		isBuilt = isBuilt && manifest.Text(document, "kind") != "" && manifest.Get(document, "metadata") != nil
	}
	r.builtForm[name] = isBuilt
	return isBuilt
}

// nearness is above 0 if a file looks like an earlier version of a build: it has half
// of the same objects, or three quarters of the same lines. The lines decide for a
// file that has conflict markers, or whose objects were renamed.
func nearness(built, text string) float64 {
	lines, objects := overlap(bareLines(text), bareLines(built)), overlap(identities(text), identities(built))
	if objects < 0.5 && lines < 0.75 {
		return 0
	}
	return lines + objects
}

func bareLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.Trim(line, " \t\n-")
		if line != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines
}

func identities(text string) []manifest.ID {
	objects, _ := manifest.Parse("", []byte(text)) // a text that is not YAML has no objects
	ids := make([]manifest.ID, len(objects))
	for i, object := range objects {
		ids[i] = object.ID
	}
	return ids
}

// overlap is the share of two lists' items that the other list has too.
func overlap[T comparable](a, b []T) float64 {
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
