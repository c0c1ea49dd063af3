package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// DuplicateKeys returns a finding for each key that a mapping under node repeats, at its first repetition.
// If a glued --- is the cause, it returns only that.
func DuplicateKeys(file string, node *yaml.Node) []*finding.Finding {
	found := repeatedKeys(file, node)
	if len(found) > 0 {
		if glued := GluedSeparator(file, node); glued != nil {
			return []*finding.Finding{glued}
		}
	}
	return found
}

func repeatedKeys(file string, node *yaml.Node) []*finding.Finding {
	var found []*finding.Finding
	const reported = -1
	first := map[string]int{}
	for key := range Fields(node) {
		if key.Kind != yaml.ScalarNode || key.ShortTag() == "!!merge" {
			continue
		}
		if line, repeated := first[key.Value]; repeated {
			if line != reported {
				pos := PosOf(file, key)
				problem := finding.At(pos, "the key %.100q is given twice, first on line %d", key.Value, line)
				found = append(found, problem.Marking(key.Value).Then("merge the two, or remove one of them"))
			}
			first[key.Value] = reported
			continue
		}
		first[key.Value] = key.Line
	}
	for _, child := range node.Content {
		if len(child.Content) > 0 {
			found = append(found, repeatedKeys(file, child)...)
		}
	}
	return found
}

// ComplexKey returns a finding for the first key under node that is a list or a
// map, as an unquoted {{ x }} makes. No JSON, and so no Kubernetes object, has one.
func ComplexKey(file string, node *yaml.Node) *finding.Finding {
	for mapping := range Nodes(node) {
		for key := range Fields(mapping) {
			if IsMap(key) || IsList(key) {
				return finding.At(PosOf(file, key), "a key is a list or a map").
					Then("quote the text that starts with { or [")
			}
		}
	}
	return nil
}

// GluedSeparator returns a finding if a document has run into the next one, because the --- between
// them is at the end of a value. That happens when a file without a last line break is joined to another.
func GluedSeparator(file string, document *yaml.Node) *finding.Finding {
	const separator = "---"
	seen := map[string]bool{}
	var glued *yaml.Node
	for key, value := range Fields(document) {
		if glued != nil && seen[key.Value] {
			pos := PosOf(file, glued)
			if glued.Style&yaml.LiteralStyle != 0 {
				pos.Line += 1 + strings.Count(strings.TrimRight(glued.Value, "\n"), "\n") // the block's last line
			}
			return gluedAt(pos)
		}
		seen[key.Value] = true
		for len(value.Content) > 0 {
			value = value.Content[len(value.Content)-1]
		}
		text := strings.TrimSpace(value.Value)
		if strings.HasSuffix(text, separator) && !strings.HasSuffix(text, "-"+separator) && !IsQuoted(value) {
			glued = value
		}
	}
	return nil
}

// gluedAfterClosing matches a --- after a quote or a bracket. Unlike one after a plain value, it does not parse.
var gluedAfterClosing = memo.Regexp(`["'\]}] *---\s*$`)

func gluedAt(pos finding.Pos) *finding.Finding {
	return finding.At(pos, "the --- is glued to the end of this line, so the next object has become part of this one").
		Marking("---").
		Then("put the --- on a line of its own; if a script joins files, end each file with a line break")
}
