package manifest

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Scalar is what a scalar means, however it is written.
type Scalar struct {
	Type  string // "string", "number", "boolean", "null", or a custom tag
	Value string
}

// yaml11Booleans are the bare words that Kubernetes, which reads YAML 1.1, takes as booleans.
var yaml11Booleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// ScalarOf reads a scalar as Kubernetes does, on its way to JSON: a bare yes is
// true, a bare date is a string, and 0x10, 16 and 16.0 are one number.
func ScalarOf(node *yaml.Node) Scalar {
	switch tag := node.ShortTag(); tag {
	case "!!null":
		return Scalar{Type: "null"}
	case "!!bool":
		return Scalar{"boolean", strings.ToLower(node.Value)}
	case "!!int", "!!float":
		return Scalar{"number", canonicalNumber(node)}
	case "!!str", "!!timestamp", "!!merge":
		if truth, isBoolean := yaml11Booleans[node.Value]; isBoolean && node.Style == 0 && node.Line > 0 {
			return Scalar{"boolean", strconv.FormatBool(truth)}
		}
		return Scalar{"string", node.Value}
	default:
		return Scalar{tag, node.Value}
	}
}

func canonicalNumber(node *yaml.Node) string {
	const longestExact = 100 // digits; parsing more is quadratic
	if len(node.Value) <= longestExact {
		if integer, ok := new(big.Int).SetString(strings.ReplaceAll(node.Value, "_", ""), 0); ok {
			return integer.String()
		}
	}
	var float float64
	if err := node.Decode(&float); err != nil || math.IsNaN(float) {
		return node.Value
	}
	return strconv.FormatFloat(float, 'f', -1, 64)
}

// Fingerprint is equal for two values exactly when the values are.
type Fingerprint [sha256.Size]byte

// FingerprintOf digests a node that holds no aliases. The order of keys, the
// style and comments do not count. The order of a list and a scalar's type do.
func FingerprintOf(node *yaml.Node) Fingerprint {
	if node.Kind == yaml.ScalarNode {
		scalar := ScalarOf(node)
		return sha256.Sum256([]byte("=" + scalar.Type + "\x00" + scalar.Value))
	}
	var parts []string
	for _, item := range Items(node) {
		itemPrint := FingerprintOf(item)
		parts = append(parts, string(itemPrint[:]))
	}
	for key, value := range Fields(node) {
		keyPrint, valuePrint := sha256.Sum256([]byte(KeyText(key))), FingerprintOf(value)
		parts = append(parts, string(keyPrint[:])+string(valuePrint[:]))
	}
	if node.Kind == yaml.MappingNode {
		slices.Sort(parts)
		return sha256.Sum256([]byte("{" + strings.Join(parts, "")))
	}
	return sha256.Sum256([]byte("[" + strings.Join(parts, "")))
}

// KeyText is the name that Kubernetes gives a mapping key. It reads the key as any
// scalar and then makes a string of that, so 1 is "1", and a bare y is "true".
func KeyText(key *yaml.Node) string {
	if key.Kind == yaml.ScalarNode {
		if scalar := ScalarOf(key); scalar.Type != "null" {
			return scalar.Value
		}
		return "?null"
	}
	return fmt.Sprintf("?%x", FingerprintOf(key))
}

// Equal reports whether two nodes that hold no aliases mean the same.
func Equal(a, b *yaml.Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Kind != b.Kind || len(a.Content) != len(b.Content):
		return false
	case a.Kind == yaml.ScalarNode:
		return ScalarOf(a) == ScalarOf(b)
	case a.Kind == yaml.SequenceNode:
		return slices.EqualFunc(a.Content, b.Content, Equal)
	}
	values := make(map[string]*yaml.Node, len(b.Content)/2)
	for key, value := range Fields(b) {
		values[KeyText(key)] = value
	}
	for key, value := range Fields(a) {
		if !Equal(value, values[KeyText(key)]) {
			return false
		}
	}
	return true
}
