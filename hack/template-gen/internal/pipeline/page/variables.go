package page

import (
	"maps"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// variable is a row of a table of variables. Two flavors share a variable only if all of the row is the same.
type variable struct {
	name       string
	isRequired bool
	byDefault  string // in Markdown
}

// The words that stand in the column of defaults.
const (
	required = "**required**"
	empty    = "*empty*"
	hidden   = "*" + secret.Hidden + "*"
)

// setByFlag are the variables that `clusterctl generate cluster` always sets, whatever default a template gives them.
var setByFlag = []struct{ name, flag, byDefault string }{
	{vars.ClusterName, "The name after `generate cluster`", required},
	{vars.Namespace, "`--target-namespace`", "that of your kubeconfig"},
	{vars.ControlPlaneCount, "`--control-plane-machine-count`", "`1`"},
	{vars.WorkerCount, "`--worker-machine-count`", "`0`"},
}

// ownVariables returns those that a user sets in the environment, the required ones first.
func (t *template) ownVariables() (rows []variable) {
	for _, v := range t.variables {
		if t.isFlavor && vars.IsSetByClusterctl(v.Name) {
			continue
		}
		row := variable{name: v.Name, isRequired: v.Required}
		switch {
		case v.Required:
			row.byDefault = required
		case isEmpty(v.Default):
			row.byDefault = empty
		case t.secrets[v.Name]:
			row.byDefault = hidden
		default:
			row.byDefault = shortCode(v.Default)
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, compareVariables)
	return rows
}

func compareVariables(a, b variable) int {
	switch {
	case a.isRequired == b.isRequired:
		return strings.Compare(a.name, b.name)
	case a.isRequired:
		return -1
	}
	return 1
}

// shortCode is a value for a cell, which a certificate or a script must not blow up.
func shortCode(value string) string {
	const longest = 100
	return markup.CodeInCell(finding.Clip(value, longest))
}

// sharedVariables are listed once, above the flavors.
type sharedVariables struct {
	ofAll  []variable
	ofMost []variable // of more than half of the flavors; one odd flavor must not make the others repeat them
}

func findShared(flavors []*template) (shared sharedVariables) {
	const fewestForMost = 3
	users := map[variable]int{}
	for _, t := range flavors {
		for _, v := range t.ownVariables() {
			users[v]++
		}
	}
	for _, v := range slices.SortedFunc(maps.Keys(users), compareVariables) {
		switch count := users[v]; {
		case count == len(flavors):
			shared.ofAll = append(shared.ofAll, v)
		case count > len(flavors)/2 && count >= fewestForMost:
			shared.ofMost = append(shared.ofMost, v)
		}
	}
	return shared
}

// difference is how a flavor's variables differ from the shared ones.
type difference struct {
	own    []variable
	unused []string // of those that most flavors have
	// isComplete is set if own has all that is not in ofAll, because that is shorter to say.
	isComplete bool
}

func (s sharedVariables) differenceOf(t *template) (d difference) {
	beyondAll := slice.Filter(t.ownVariables(), func(v variable) bool { return !slices.Contains(s.ofAll, v) })
	d.own = slice.Filter(beyondAll, func(v variable) bool { return !slices.Contains(s.ofMost, v) })
	for _, v := range s.ofMost {
		if !t.uses(v.name) {
			d.unused = append(d.unused, v.name)
		}
	}
	const namesPerRow = 2 // a row of a table takes more room than a name in a sentence
	if used := len(beyondAll) - len(d.own); len(d.unused) > max(1, used)*namesPerRow {
		return difference{own: beyondAll, isComplete: true}
	}
	return d
}
