package engine

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	yamlv2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"
)

// emit gives the bytes of ResMap.AsYaml. That prints each object, parses it,
// prints it as JSON, parses that, and prints the result. For an object whose
// values plainly survive all of that, only the last step is done.
func emit(objects []*resource.Resource) ([]byte, error) {
	var stream bytes.Buffer
	for i, object := range objects {
		var text []byte
		var err error
		if value, plain := plainValue(object.YNode(), false); plain {
			text, err = yamlv2.Marshal(value)
		} else {
			text, err = object.AsYAML()
		}
		if err != nil {
			return nil, err
		}
		if i > 0 {
			stream.WriteString("---\n")
		}
		stream.Write(text)
	}
	return stream.Bytes(), nil
}

// plainValue returns the Go value that the library's round trip would arrive at,
// or false if there is any doubt about it.
func plainValue(node *yaml.Node, inFlow bool) (any, bool) {
	if node.Style&yaml.TaggedStyle != 0 || node.Anchor != "" {
		return nil, false
	}
	inFlow = inFlow || node.Style&yaml.FlowStyle != 0
	// The library misplaces comments within brackets, and may then misread the rest.
	if inFlow && node.HeadComment+node.LineComment+node.FootComment != "" {
		return nil, false
	}
	switch {
	case node.Kind == yaml.ScalarNode:
		return plainScalar(node, inFlow)
	case node.Kind == yaml.SequenceNode && node.ShortTag() == "!!seq":
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			var plain bool
			if items[i], plain = plainValue(item, inFlow); !plain {
				return nil, false
			}
		}
		return items, true
	case node.Kind == yaml.MappingNode && node.ShortTag() == "!!map":
		return plainMapping(node, inFlow)
	}
	return nil, false
}

func plainMapping(node *yaml.Node, inFlow bool) (any, bool) {
	const longestSimpleKey = 128
	fields := make(map[string]any, len(node.Content)/2)
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, plainKey := plainValue(node.Content[i], inFlow)
		value, plain := plainValue(node.Content[i+1], inFlow)
		name, isString := key.(string)
		if !plainKey || !plain || !isString || name == "<<" || len(name) > longestSimpleKey || strings.Contains(name, "\n") {
			return nil, false
		}
		// A comment beside a key ends up before an empty value that follows it.
		if node.Content[i].LineComment != "" && len(node.Content[i+1].Content) == 0 {
			return nil, false
		}
		fields[name] = value
	}
	return fields, 2*len(fields) == len(node.Content)
}

func plainScalar(node *yaml.Node, inFlow bool) (any, bool) {
	tag := node.ShortTag()
	if tag == "!!str" {
		return node.Value, isPlainString(node)
	}
	if node.Style != 0 {
		return nil, false
	}
	switch tag {
	case "!!int":
		number, err := strconv.Atoi(node.Value)
		return number, err == nil && strconv.Itoa(number) == node.Value
	case "!!bool":
		return node.Value == "true", node.Value == "true" || node.Value == "false"
	case "!!null":
		return nil, node.Value == "null" || node.Value == "~" || node.Value == "" && !inFlow
	}
	return nil, false
}

func isPlainString(node *yaml.Node) bool {
	text := node.Value
	if strings.Contains(text, "\n") {
		// The library's block scalars change where blank space leads or trails, or is folded.
		if node.Style&yaml.FoldedStyle != 0 || strings.ContainsAny(text[:1], " \t\n") || strings.HasSuffix(text, "\n\n") {
			return false
		}
	} else if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && (text == "" || strings.ContainsAny(text[:1], " \t")) {
		return false
	}
	for _, r := range text {
		switch {
		case r >= ' ' && r < 0x7f, r == '\n', r == '\t':
		case r < 0xa0, r == 0x2028, r == 0x2029, r == 0xfeff, r >= utf8.RuneError && r <= 0xffff:
			return false // each parser on the way treats these in its own way
		}
	}
	return true
}
