package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Past these limits, a library would overflow the stack or fill the memory, and
// no recover catches either.
const (
	MaxDepth      = 1000
	MaxAliasNodes = 250_000  // the nodes that aliases may add to one file
	MaxAliasBytes = 32 << 20 // the text that they may add

	// The YAML library reports each pair of equal keys, so 5,000 equal keys make 12 million errors.
	MaxKeyRepeats = 8
)

// LimitError is a finding about YAML that is well-formed but unsafe to expand.
type LimitError struct{ *finding.Finding }

func (e LimitError) Unwrap() error { return e.Finding }

func tooDeep(pos finding.Pos) error {
	problem := finding.At(pos, "the YAML is nested deeper than the limit of %d levels", MaxDepth)
	return LimitError{problem.Then("flatten it")}
}

func isTooDeepToParse(err error) bool { return strings.Contains(err.Error(), "exceeded max depth") }

// extent is the size of a node with its aliases expanded.
type extent struct{ nodes, bytes, depth int }

type limiter struct {
	file     string
	anchored map[*yaml.Node]extent // only those that have been walked to their end
	added    extent
}

// CheckLimits fails if the part of a stream that is well-formed is past a limit.
func CheckLimits(file string, data []byte) error {
	documents, malformed := decodeStream(data)
	if malformed != nil && isTooDeepToParse(malformed) {
		return tooDeep(finding.Pos{File: file})
	}
	return checkLimits(file, documents)
}

func checkLimits(file string, documents []*yaml.Node) error {
	l := limiter{file: file, anchored: map[*yaml.Node]extent{}}
	for _, document := range documents {
		if _, err := l.measure(document, 0); err != nil {
			return err
		}
	}
	return nil
}

func (l *limiter) measure(node *yaml.Node, above int) (extent, error) {
	if node.Kind == yaml.AliasNode {
		return l.measureAlias(node, above)
	}
	size := extent{nodes: 1, bytes: len(node.Value)}
	if node.Kind != yaml.ScalarNode {
		size.depth = 1
		if above >= MaxDepth {
			return size, tooDeep(PosOf(l.file, node))
		}
	}
	if err := l.checkRepeats(node); err != nil {
		return size, err
	}
	for _, child := range node.Content {
		below, err := l.measure(child, above+1)
		if err != nil {
			return size, err
		}
		size = extent{size.nodes + below.nodes, size.bytes + below.bytes, max(size.depth, below.depth+1)}
	}
	if node.Anchor != "" {
		l.anchored[node] = size
	}
	return size, nil
}

func (l *limiter) checkRepeats(mapping *yaml.Node) error {
	if mapping.Kind != yaml.MappingNode || len(mapping.Content) <= 2*MaxKeyRepeats {
		return nil
	}
	lines := make(map[string][]int, len(mapping.Content)/2)
	for key := range Fields(mapping) {
		lines[key.Value] = append(lines[key.Value], key.Line)
		seen := lines[key.Value]
		if len(seen) <= MaxKeyRepeats {
			continue
		}
		if key.Kind != yaml.ScalarNode && key.Kind != yaml.AliasNode {
			return LimitError{ComplexKey(l.file, mapping)}
		}
		pos := finding.Pos{File: l.file, Line: seen[1]}
		problem := finding.At(pos, "the key %.60q is given more than %d times, first on line %d",
			key.Value, MaxKeyRepeats, seen[0])
		return LimitError{problem.Then("keep only one of them")}
	}
	return nil
}

func (l *limiter) measureAlias(alias *yaml.Node, above int) (extent, error) {
	pos := PosOf(l.file, alias)
	size, finished := l.anchored[alias.Alias]
	l.added.nodes += size.nodes
	l.added.bytes += size.bytes
	switch {
	case !finished && alias.Alias.Kind != yaml.ScalarNode:
		problem := finding.At(pos, "the alias *%s refers to itself", alias.Value)
		return size, LimitError{problem.Then("move it out of its own anchor")}
	case above+size.depth > MaxDepth:
		return size, tooDeep(pos)
	case l.added.nodes > MaxAliasNodes || l.added.bytes > MaxAliasBytes:
		problem := finding.At(pos, "aliases expand past the limit of %d values or %d MiB",
			MaxAliasNodes, MaxAliasBytes>>20)
		return size, LimitError{problem.Then("nest fewer aliases")}
	}
	return size, nil
}
