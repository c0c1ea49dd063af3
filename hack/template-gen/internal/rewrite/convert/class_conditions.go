package convert

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
)

// This file chooses the combinations of a class's optional patches in which an operation is tried.

// condition is an enabledIf, as far as it is understood. Conditions with different subjects
// count as independent, which tries more combinations than can occur, and never fewer.
type condition struct {
	subject string // an expression or a whole template; empty for a patch that always applies
	equals  string // if set, the subject is compared with this constant
	negated bool
}

const (
	operand  = `(\.[\w.]+|\([^()]*\))`
	constant = `("[^"\\]*"|\d+|true|false)`
)

var (
	trimMarks  = strings.NewReplacer("{{-", "{{ ", "-}}", " }}", "{{", "{{ ", "}}", " }}")
	ifTemplate = regexp.MustCompile(`^\{\{ if ([^{}]+) \}\} ?(\w*) ?(?:\{\{ else \}\} ?(\w*) ?)?\{\{ end \}\}$`)
	oneAction  = regexp.MustCompile(`^\{\{ ([^{}]+) \}\}$`)
	negation   = regexp.MustCompile(`^(?:(?:not|empty) ` + operand + `|(.+?) ?\| ?(?:not|empty))$`)
	bracketed  = regexp.MustCompile(`^\( ?([^()]*?) ?\)$`)
	comparison = regexp.MustCompile(`^(eq|ne) (?:` + operand + ` ` + constant + `|` + constant + ` ` + operand + `)$`)
)

func conditionOf(patch *yaml.Node) condition {
	text := strings.Join(strings.Fields(trimMarks.Replace(manifest.Text(patch, "enabledIf"))), " ")
	if parts := oneAction.FindStringSubmatch(text); parts != nil {
		return conditionIn(parts[1], false)
	}
	if parts := ifTemplate.FindStringSubmatch(text); parts != nil && (parts[2] == "true") != (parts[3] == "true") {
		return conditionIn(parts[1], parts[3] == "true")
	}
	if text == "true" {
		return condition{}
	}
	return condition{subject: text}
}

func conditionIn(expression string, negated bool) condition {
	if parts := bracketed.FindStringSubmatch(expression); parts != nil {
		return conditionIn(parts[1], negated)
	}
	if parts := negation.FindStringSubmatch(expression); parts != nil {
		return conditionIn(parts[1]+parts[2], !negated)
	}
	if parts := comparison.FindStringSubmatch(expression); parts != nil {
		return condition{subject: parts[2] + parts[5], equals: parts[3] + parts[4], negated: negated != (parts[1] == "ne")}
	}
	return condition{subject: expression, negated: negated}
}

func (c condition) opposite() condition {
	c.negated = !c.negated
	return c
}

// combination is the conditions that hold for one Cluster.
type combination []condition

func (c combination) enables(wanted condition) bool {
	return wanted.subject == "" || slices.Contains(c, wanted)
}

func (c combination) allows(wanted condition) bool {
	isOtherValue := func(known condition) bool {
		return known.subject == wanted.subject && known.equals != "" && known.equals != wanted.equals && !known.negated
	}
	needsValue := wanted.equals != "" && !wanted.negated
	if needsValue && slices.ContainsFunc(c, isOtherValue) {
		return false
	}
	return !slices.Contains(c, wanted.opposite())
}

// with adds a condition if that can hold too, and else its opposite.
func (c combination) with(wanted condition) combination {
	if !c.allows(wanted) {
		wanted = wanted.opposite()
	}
	if c.enables(wanted) {
		return c
	}
	return append(slices.Clip(c), wanted)
}

// mostCombinations limits those of the patches that change the same field as an operation.
const mostCombinations = 256

// combinationsFor returns the combinations that matter to a step. The earlier steps that can change
// its own field are tried in every combination. The others can only give that field a parent or
// a neighbour, so they are tried with as many on as can be, and with as many off.
func combinationsFor(step classStep, earlier []classStep) (combinations []combination, complete bool) {
	partial := []combination{combination{}.with(step.condition)}
	complete = true
	for _, other := range earlier {
		if !other.canChange(step) {
			continue
		}
		var next []combination
		for _, each := range partial {
			on, off := each.with(other.condition), each.with(other.condition.opposite())
			next = append(next, on)
			if !slices.Equal(on, off) {
				next = append(next, off)
			}
		}
		if len(next) > mostCombinations {
			complete = false
			break
		}
		partial = next
	}
	nearestFirst := slices.Clone(earlier)
	slices.SortStableFunc(nearestFirst, func(a, b classStep) int {
		return commonLength(b.newPath, step.newPath) - commonLength(a.newPath, step.newPath)
	})
	for _, each := range partial {
		most, fewest := each, each
		for _, other := range nearestFirst {
			most, fewest = most.with(other.condition), fewest.with(other.condition.opposite())
		}
		combinations = append(combinations, most, fewest)
	}
	return combinations, complete
}

// canChange reports whether a step can change the field of a later one, or take away its parents.
func (s classStep) canChange(later classStep) bool {
	path := ops.PathOf(s.op, "path")
	if len(extent(s.op)) < len(path) { // it adds an item to a list
		return false
	}
	value := manifest.Get(s.op, "value")
	removes := manifest.Text(s.op, "op") == "remove" || value != nil && isBlank(value) && !s.makesRoom
	return removes || overlaps(path, []manifest.Path{ops.PathOf(later.op, "path")})
}

func commonLength(a, b manifest.Path) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
