package page

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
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

// variableRows returns the variables that a user sets in the environment, the required ones first.
func (t *template) variableRows() (rows []variable) {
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

func isSameVariable(a, b variable) bool { return a.name == b.name }

// shortCode is a value for a cell, which a certificate or a script must not blow up.
func shortCode(value string) string {
	const longest = 100
	return markup.CodeInCell(finding.Clip(value, longest))
}
