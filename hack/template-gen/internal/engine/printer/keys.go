package printer

import (
	"cmp"
	"slices"

	yamlv2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
)

type field struct {
	key   string
	value *yaml.Node
}

// sortedFields returns a mapping's fields in the library's order, in buffer if
// they fit. It returns none if a key is not plain or is repeated.
func sortedFields(buffer []field, mapping *yaml.Node, inFlow bool) []field {
	fields := buffer[:0]
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if !IsPlainField(key, value, inFlow) {
			return nil
		}
		fields = append(fields, field{key.Value, value})
	}
	repeated, sure := false, true
	slices.SortFunc(fields, func(a, b field) int {
		order, known := compareKeys(a.key, b.key)
		repeated = repeated || a.key == b.key
		sure = sure && known
		return order
	})
	switch {
	case repeated:
		return nil
	case !sure:
		return sortedByLibrary(fields)
	}
	return fields
}

// compareKeys knows the order of keys that first differ at a letter, which comes
// after any other character. The library orders digits by the number that they spell.
func compareKeys(a, b string) (order int, known bool) {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	if i == len(a) || i == len(b) {
		return cmp.Compare(len(a), len(b)), true
	}
	aIsLetter, bIsLetter := isLetter(a[i]), isLetter(b[i])
	switch {
	case a[i] >= 0x80 || b[i] >= 0x80:
	case aIsLetter && !bIsLetter:
		return 1, true
	case bIsLetter && !aIsLetter:
		return -1, true
	}
	return cmp.Compare(a[i], b[i]), aIsLetter && bIsLetter
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func sortedByLibrary(fields []field) []field {
	indexes := make(map[string]int, len(fields))
	for i, field := range fields {
		indexes[field.key] = i
	}
	var inOrder yamlv2.MapSlice
	text, err := yamlv2.Marshal(indexes)
	if err != nil || yamlv2.Unmarshal(text, &inOrder) != nil || len(inOrder) != len(fields) {
		return nil
	}
	sorted := make([]field, len(fields))
	for i, item := range inOrder {
		sorted[i] = fields[item.Value.(int)]
	}
	return sorted
}
