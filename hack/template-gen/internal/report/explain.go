package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// blameStep is one write, as it is reported.
type blameStep struct {
	pos    finding.Pos
	action string
	by     string        // the kind of step, as the JSON report has it
	step   *loop.Step    // nil if it is not known
	cause  []trace.Write // for a rewritten reference, what renamed the other object
	value  *yaml.Node    // for a field
	text   *string       // for a line of a text: that line of value
	fields []string      // for an object: what the step changed in it
}

func (p *Printer) blameSteps(blame trace.Blame) []blameStep {
	var steps []blameStep
	var previous *yaml.Node
	for i, write := range blame.History {
		step := blameStep{pos: write.Pos, action: "changed"}
		switch {
		case write.Value == nil:
			step.action = "removed"
		case previous == nil:
			step.action = "introduced"
		case write.Restated:
			step.action = "restated"
		}
		step.step, step.cause = write.Step, write.Follows
		switch {
		case write.Step == nil && previous == nil:
		case write.Step == nil || write.Step.IsFinal():
			step.by = "kustomize"
		case write.Step.Kind == loop.Images || write.Step.Kind == loop.Replicas:
			step.by = string(loop.Transformer)
		default:
			step.by = string(write.Step.Kind)
		}
		if write.Step != nil && (write.Step.Kind == trace.Replace || write.Step.Kind == trace.Processor) {
			step.pos = write.Step.Pos
		}
		switch {
		case len(blame.Path) == 0:
			step.fields = slice.Map(changedFields(previous, write.Value), func(at manifest.Path) string {
				return p.fieldName(write.Value, at)
			})
		case p.ShowSecrets:
			step.value = write.Value
		default:
			step.value = secret.At(blame.Path, blame.Object.Node).Mask(write.Value)
		}
		if blame.TextLines != nil { // after the masking, which needs the whole text
			lines := strings.Split(step.value.Value, "\n")
			step.text = &lines[min(blame.TextLines[i], len(lines)-1)]
		}
		steps = append(steps, step)
		previous = write.Value
	}
	return steps
}

// fieldName writes a path into an object, without a key that may be a secret.
func (p *Printer) fieldName(object *yaml.Node, at manifest.Path) string {
	if !p.ShowSecrets {
		at = secret.MaskPath(object, at)
	}
	return at.String()
}

func changedFields(before, after *yaml.Node) []manifest.Path {
	if before == nil || after == nil {
		return nil
	}
	var fields []manifest.Path
	result := diff.Objects([]manifest.Object{{Node: before}}, []manifest.Object{{Node: after}}, diff.Options{})
	for _, change := range result.Changes {
		for _, field := range change.Fields {
			entries := field.To
			if field.Kind == diff.Removed {
				entries = field.From
			}
			if field.Kind == diff.Changed || entries.Kind != yaml.MappingNode {
				fields = append(fields, field.Path)
				continue
			}
			for key := range manifest.Fields(entries) {
				fields = append(fields, field.Path.Key(key.Value))
			}
		}
	}
	return slices.CompactFunc(fields, slices.Equal)
}

type jsonBlameStep struct {
	jsonPos
	Action  string    `json:"action"`
	By      string    `json:"by,omitempty"`
	Step    string    `json:"step,omitempty"`
	Follows []jsonPos `json:"follows,omitempty"`
	Value   *string   `json:"value,omitempty"`
	Text    *string   `json:"text,omitempty"`
	Fields  []string  `json:"fields,omitempty"`
}

type jsonBlame struct {
	jsonID
	Path  string          `json:"path,omitempty"`
	Steps []jsonBlameStep `json:"steps"`
}

func (p *Printer) jsonBlame(blame trace.Blame) jsonBlame {
	steps := slice.Map(p.blameSteps(blame), func(s blameStep) jsonBlameStep {
		follows := slice.Map(s.cause, func(rename trace.Write) jsonPos { return p.jsonPos(rename.Pos) })
		return jsonBlameStep{
			jsonPos: p.jsonPos(s.pos), Action: s.action, By: s.by, Step: stepName(s.step), Follows: follows,
			Value: jsonYAML(s.value), Text: s.text, Fields: s.fields,
		}
	})
	return jsonBlame{jsonID(blame.Object.ID), p.fieldName(blame.Object.Node, blame.Path), steps}
}

// Blames reports where objects or fields of an output came from.
func (p *Printer) Blames(output string, blames []trace.Blame) {
	if p.Format == JSON {
		p.json(struct {
			jsonVersion
			Output  string      `json:"output"`
			Objects []jsonBlame `json:"objects"`
		}{version1, p.Path(output), slice.Map(blames, p.jsonBlame)})
		return
	}
	for i, blame := range blames {
		title := strings.TrimSpace(fmt.Sprint(blame.Object.ID, " ", p.fieldName(blame.Object.Node, blame.Path)))
		if n := len(blame.TextLines); n > 0 {
			title += fmt.Sprintf(", line %d", blame.TextLines[n-1]+1)
		}
		lines := slice.FlatMap(p.blameSteps(blame), p.blameLines)
		if i > 0 {
			p.Line("")
		}
		if p.Format == Markdown {
			p.Line("**%s**", markup.Code(title))
			p.Line("")
		} else {
			p.styled(bold, "%s", title)
			lines = indented("  ", lines)
		}
		p.block("text", lines)
	}
}

func (p *Printer) blameLines(step blameStep) []string {
	line := p.pos(step.pos) + ": " + step.action
	switch name := stepName(step.step); {
	case len(step.cause) > 0:
		line += " to follow " + strings.Join(slice.Map(step.cause, func(rename trace.Write) string {
			return fmt.Sprintf("%s (%s)", stepName(rename.Step), p.pos(rename.Pos))
		}), " and ")
	case name != "" && step.step.Kind != loop.Resource:
		line += " by " + name
	case step.by == "kustomize":
		line += " when it was printed"
	}
	if step.text != nil {
		return []string{line + ": " + finding.Clip(strings.TrimSpace(*step.text), longestLine)}
	}
	if step.value == nil {
		return append([]string{line}, indented("  ", shortened(step.fields, mostNotes))...)
	}
	value := strings.Split(strings.TrimSuffix(yamlText(step.value), "\n"), "\n")
	if len(step.value.Content) == 0 && len(value) == 1 {
		return []string{line + ": " + finding.Clip(value[0], longestLine)}
	}
	return append([]string{line + ":"}, indented("  ", shortened(value, longestField))...)
}

// stepName names a step as its user knows it.
func stepName(step *loop.Step) string {
	if step == nil {
		return ""
	}
	switch step.Kind {
	case loop.Transformer:
		if plugin := manifest.Text(step.Config, "kind"); step.Field == "transformers" {
			return "a " + cmp.Or(plugin, "transformer")
		}
		return step.Field
	case loop.Images:
		return "an images entry"
	case loop.NameHash:
		return "the hash suffix"
	case loop.Reference:
		return "kustomize's update of references"
	case trace.Replace, trace.Processor:
		return "the target's " + string(step.Kind)
	}
	return "a " + string(step.Kind)
}
