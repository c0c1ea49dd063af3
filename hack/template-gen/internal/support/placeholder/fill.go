package placeholder

import (
	"strconv"
	"strings"

	"github.com/drone/envsubst/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// maxMatching bounds the steps that patterns with * may take in one text. envsubst
// tries one against every prefix of the value.
const maxMatching = 1 << 30

// maxFilled bounds the bytes of a result.
const maxFilled = 32 << 20

// Fill returns the text with each use replaced. A variable without a value is empty.
func (t *Text) Fill(value func(name string) string) (string, error) {
	return (&filler{value: value}).join(t.parts)
}

type filler struct {
	value    func(name string) string
	matching float64
}

func (f *filler) join(parts []part) (string, error) {
	var out strings.Builder
	for _, p := range parts {
		out.WriteString(p.text)
		if p.use == nil {
			continue
		}
		text, err := f.apply(p.use)
		if err != nil {
			return "", err
		}
		out.WriteString(text)
		if out.Len() > maxFilled {
			return "", tooLarge(p.use)
		}
	}
	return out.String(), nil
}

func tooLarge(use *Use) error {
	return finding.At(use.Pos, "with %s filled in, the result exceeds the limit of %d MiB", use.Name, maxFilled>>20).
		Then("give the variable a shorter value")
}

func (f *filler) apply(use *Use) (string, error) {
	value := f.value(use.Name)
	if use.Operator == "" {
		return value, nil
	}
	groups := [][]part{use.operands} // a default is one operand, of any number of parts
	if !use.GivesDefault() {
		groups = nil
		for _, operand := range use.operands {
			groups = append(groups, []part{operand})
		}
	}
	args := []string{value}
	for _, group := range groups {
		arg, err := f.join(group)
		if err != nil {
			return "", err
		}
		args = append(args, arg)
	}
	if err := f.checkCost(use, args); err != nil {
		return "", err
	}
	return evaluate(use, args)
}

// checkCost refuses an operation that would take too much memory or time. args are as for evaluate.
func (f *filler) checkCost(use *Use, args []string) error {
	value := args[0]
	replacesAll := use.Operator == "//" && len(args) == 3
	if replacesAll && float64(strings.Count(value, args[1]))*float64(len(args[2])) > maxFilled {
		return tooLarge(use)
	}
	matchesPattern := strings.Trim(use.Operator, "#%") == "" && len(args) == 2
	if !matchesPattern {
		return nil
	}
	steps := float64(len(value)) * float64(len(args[1]))
	if strings.Contains(args[1], "*") {
		steps *= float64(len(value)) / 2
	}
	f.matching += steps
	if f.matching > maxMatching {
		return finding.At(use.Pos, "the value of %s is too long to match a pattern against", use.Name).
			Then("shorten the value before you pass it in")
	}
	return nil
}

// evaluate lets envsubst apply a use's operator to args[0], with the other args as operands.
func evaluate(use *Use, args []string) (result string, err error) {
	defer func() {
		if recover() != nil { // envsubst slices the value without checking
			err = finding.At(use.Pos, "the substring of %s ends before it starts, which crashes clusterctl", use.Name).
				Then("give a length of 0 or more")
		}
	}()
	expression := "${0" + use.Operator
	switch {
	case use.Operator == "#" && len(args) == 1:
		expression = "${#0"
	case len(args) == 3:
		expression += "${1}" + use.Operator[:1] + "${2}"
	case len(args) == 2 && use.Operator[0] == '/':
		expression += "${1}/"
	case len(args) == 2:
		expression += "${1}"
	}
	return envsubst.Eval(expression+"}", func(name string) string {
		i, _ := strconv.Atoi(name) // one of the three digits above
		return args[i]
	})
}
