// Package enginetest draws awkward YAML and whole projects for the engine's property tests.
package enginetest

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

// awkwardScalars are spellings on which YAML 1.1, YAML 1.2 and JSON disagree.
var awkwardScalars = []string{
	// booleans and nothing
	"a", "yes", "'yes'", "No", "on", "y", "true", "True", "'true'", "null", "~", "Null", "''", `""`,
	// numbers
	"0", "-0", "+1", "007", "0o17", "0x1F", "1_000", "12", "'12'", "-5", "1.0", "1.30", "1e3", "1000000", "0644",
	"1e+06", ".5", "9223372036854775807", "9223372036854775808", "123456789012345678901234567890",
	// times
	"1:30", "'1:30'", "2024-01-02", "'2024-01-02'", "2024-01-02T03:04:05Z",
	// punctuation and white space
	"=", "'<<'", "a b", "'a: b'", "'a #b'", "' a'", "'a '", `"a\tb"`, `"a\nb"`, `"a\n"`, `"\na"`, `"a\n\n"`,
	`" a\nb"`, `"a \nb"`, `"a\r\nb"`,
	// characters that may get an escape
	`"\x7f"`, `"\x85"`, `"a\x01"`, `"\u2028"`, `"\ufeff"`, `"\u00a0"`, "é", "😀", `"<a>&"`,
	// tags
	"!!str 5", "!!binary aGk=", "!!float 1",
	// texts that look like syntax, and one that is folded
	"'${A}'", `"${A:=1}"`, "'{{ x }}'", "'- a'", "'---'", "'%a'", "'@a'", "'*a'",
	strings.Repeat("long words ", 12) + "end",
}

var blockLines = []string{
	"one", "two words", "  indented", "", "# no comment", "tab\there", "trailing ", "---x",
	strings.Repeat("long ", 20) + "end",
}

var awkwardKeys = []string{
	"a", "b", "B", "a10", "a9", "name", "items", "'1'", "'on'", "y", "x.y/z", "é", "''", "'a b'", "c", "d",
}

func flowValue(t *rapid.T, depth int) string {
	switch kind := rapid.IntRange(0, 5).Draw(t, "flow kind"); {
	case depth > 0 && kind == 0:
		item := rapid.Custom(func(t *rapid.T) string { return flowValue(t, depth-1) })
		return "[" + strings.Join(rapid.SliceOfN(item, 0, 3).Draw(t, "items"), ", ") + "]"
	case depth > 0 && kind == 1:
		p := flowValue(t, depth-1)
		q := rapid.SampledFrom([]string{"", "1", "x"}).Draw(t, "q")
		return fmt.Sprintf("{p: %s, q: %s}", p, q)
	}
	return rapid.SampledFrom(awkwardScalars).Draw(t, "scalar")
}

// blockValue is the rest of a line after "key:" or "-", and the lines below it.
func blockValue(t *rapid.T, indent string, depth int) string {
	comment := rapid.SampledFrom([]string{"", "", "", " # beside"}).Draw(t, "comment")
	var text strings.Builder
	switch kind := rapid.IntRange(0, 9).Draw(t, "kind"); {
	case depth > 0 && kind <= 1:
		return comment + "\n" + BlockMapping(t, indent+"  ", depth-1)
	case depth > 0 && kind == 2:
		text.WriteString(comment + "\n")
		for range rapid.IntRange(1, 3).Draw(t, "length") {
			text.WriteString(indent + "  -" + blockValue(t, indent+"  ", depth-1))
		}
	case kind == 3:
		header := rapid.SampledFrom([]string{"|", "|-", "|+", "|2", ">", ">-"}).Draw(t, "header")
		text.WriteString(" " + header + comment + "\n")
		for _, line := range rapid.SliceOfN(rapid.SampledFrom(blockLines), 0, 4).Draw(t, "lines") {
			text.WriteString(indent + "  " + line + "\n")
		}
	case kind == 4:
		return comment + "\n"
	default:
		return " " + flowValue(t, 2) + comment + "\n"
	}
	return text.String()
}

// BlockMapping draws the lines of a map, with comments and awkward values.
func BlockMapping(t *rapid.T, indent string, depth int) string {
	gaps := []string{"", "", "", indent + "# above\n", "\n", indent + "# apart\n\n"}
	var text strings.Builder
	for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom(awkwardKeys), 1, 3, rapid.ID).Draw(t, "keys") {
		text.WriteString(rapid.SampledFrom(gaps).Draw(t, "gap"))
		text.WriteString(indent + key + ":" + blockValue(t, indent, depth))
	}
	return text.String()
}
