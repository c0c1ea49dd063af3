package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/homeport/dyff/pkg/dyff"
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var dyffKinds = map[diff.Kind]rune{
	diff.Added: dyff.ADDITION, diff.Removed: dyff.REMOVAL, diff.Changed: dyff.MODIFICATION,
}

// fieldLines describes one changed field, without its path.
func fieldLines(field diff.Field) []string {
	both := func(title string, show func(*yaml.Node) string) []string {
		return []string{title, "  - " + show(field.From), "  + " + show(field.To)}
	}
	switch {
	case field.Kind == diff.Requoted:
		return both("± quotes change", oneLine)
	case field.Kind == diff.Reordered:
		return both("⇆ order changed", itemList)
	case field.Kind == diff.Changed && manifest.Equal(field.From, field.To):
		return []string{"± value change " + secret.Hidden + "; --show-secrets shows it"}
	case field.Kind == diff.Changed && field.From.Value == field.To.Value && field.From.Kind == field.To.Kind:
		// dyff drops the quotes, which are all that tells these two apart.
		from, to := manifest.ScalarOf(field.From), manifest.ScalarOf(field.To)
		return both("± type change from "+from.Type+" to "+to.Type, oneLine)
	}
	detail := dyff.Detail{Kind: dyffKinds[field.Kind], From: forDyff(field.From), To: forDyff(field.To)}
	if field.Kind == diff.Changed {
		narrow(detail.From, detail.To)
	}
	human := dyff.HumanReport{
		Report: dyff.Report{Diffs: []dyff.Diff{{Details: []dyff.Detail{detail}}}}, Colorizer: uncoloured{},
		Indent: 2, MultilineContextLines: 2, NoTableStyle: true, DoNotInspectCerts: true, OmitHeader: true,
	}
	var text strings.Builder
	if err := human.WriteReport(&text); err != nil {
		return both("± value change", oneLine)
	}
	// dyff's first line is the path, which it would read as markup and is not given.
	_, body, _ := strings.Cut(strings.TrimSpace(text.String()), "\n")
	var lines []string
	for line := range strings.SplitSeq(body, "\n") {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, finding.Clip(strings.TrimPrefix(line, "  "), longestLine))
		}
	}
	return lines
}

// forDyff copies a node, since dyff reorders keys in place, and tags a scalar with
// the type that Kubernetes reads, since dyff names the type from the tag.
func forDyff(node *yaml.Node) *yaml.Node {
	if node == nil {
		return nil
	}
	own := manifest.Expand(node)
	if own.Kind == yaml.ScalarNode {
		switch scalar := manifest.ScalarOf(own); scalar.Type {
		case "string", "!!binary":
			own.Tag = "!!str"
		case "boolean":
			own.Tag = "!!bool"
		case "number", "null":
			own.Tag = own.ShortTag()
		default:
			own.Tag = "!!" + scalar.Type
		}
	}
	return own
}

const longestLine = 400

// narrow cuts two long texts down to where they differ, unless dyff will compare
// them line by line. On one line it takes quadratic time and memory.
func narrow(from, to *yaml.Node) {
	a, b := []rune(from.Value), []rune(to.Value)
	differsInWords := strings.Trim(from.Value, " \n") != strings.Trim(to.Value, " \n")
	if differsInWords && strings.Contains(from.Value+to.Value, "\n") || max(len(a), len(b)) <= longestLine/2 {
		return
	}
	const context = 40
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	start, cut := max(same-context, 0), ""
	if start > 0 {
		cut = "…"
	}
	from.Value = cut + finding.Clip(string(a[start:]), longestLine/2)
	to.Value = cut + finding.Clip(string(b[start:]), longestLine/2)
}

func itemList(list *yaml.Node) string {
	return finding.Clip(strings.Join(slice.Map(list.Content, func(item *yaml.Node) string {
		if _, name := manifest.ItemName(item); name != "" {
			return name
		}
		return finding.Clip(oneLine(item), 60)
	}), ", "), longestLine)
}

// oneLine writes a value as YAML on one line.
func oneLine(node *yaml.Node) string {
	flow := withoutComments(node)
	if flow.Kind != yaml.ScalarNode {
		flow.Style = yaml.FlowStyle
	} else if flow.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || strings.Contains(flow.Value, "\n") {
		flow.Style = yaml.DoubleQuotedStyle
	}
	return finding.Clip(strings.TrimSpace(yamlText(flow)), longestLine)
}

func withoutComments(node *yaml.Node) *yaml.Node {
	bare := manifest.Expand(node)
	manifest.StripComments(bare)
	return bare
}

func yamlText(node *yaml.Node) string {
	text, err := manifest.Encode(withoutComments(node))
	if err != nil {
		return fmt.Sprintf("(%v)", err)
	}
	return string(text)
}

// shortened keeps the head of a long report.
func shortened(lines []string, most int) []string {
	if len(lines) <= most+1 {
		return lines
	}
	rest := fmt.Sprintf("  [%d more lines; --format json has them all]", len(lines)-most)
	return append(slices.Clip(lines[:most]), rest)
}

// uncoloured leaves colour to the printer, which adds it once the text is inert.
type uncoloured struct{}

func (uncoloured) Green(text string) string                  { return text }
func (uncoloured) Red(text string) string                    { return text }
func (uncoloured) LightGreen(text string) string             { return text }
func (uncoloured) LightRed(text string) string               { return text }
func (uncoloured) DimGray(text string) string                { return text }
func (uncoloured) Bold(text string) string                   { return text }
func (uncoloured) Italic(text string) string                 { return text }
func (uncoloured) BoldGreen(text string) string              { return text }
func (uncoloured) BoldRed(text string) string                { return text }
func (uncoloured) StylizeHeader(text string) string          { return text }
func (uncoloured) Greenf(format string, args ...any) string  { return fmt.Sprintf(format, args...) }
func (uncoloured) Redf(format string, args ...any) string    { return fmt.Sprintf(format, args...) }
func (uncoloured) Yellowf(format string, args ...any) string { return fmt.Sprintf(format, args...) }

func (uncoloured) YAMLInRedishColors(value any, _ bool) (string, error)   { return marked("- ", value) }
func (uncoloured) YAMLInGreenishColors(value any, _ bool) (string, error) { return marked("+ ", value) }

func marked(mark string, value any) (string, error) {
	node, isNode := value.(*yaml.Node)
	if !isNode {
		return "", fmt.Errorf("dyff passed a %T", value)
	}
	return mark + strings.ReplaceAll(strings.TrimRight(yamlText(node), "\n"), "\n", "\n"+mark), nil
}
