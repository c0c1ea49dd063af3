package report

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Env is the format of KEY=value lines, which only the list of variables has.
const Env Format = "env"

// VariableList is the variables of one template.
type VariableList struct {
	File      string
	Variables []vars.Variable
}

// Variables lists the variables of templates.
func (p *Printer) Variables(lists []VariableList) {
	lists = slice.Map(lists, func(list VariableList) VariableList {
		return VariableList{list.File, slice.Map(list.Variables, p.shownVariable)}
	})
	switch {
	case p.Format == JSON:
		p.jsonVariables(lists)
	case p.Format == Env:
		p.envVariables(lists)
	case p.Format == Markdown && len(lists) > 1:
		p.flavorTable(lists)
	case p.Format == Markdown:
		p.table([]string{"Variable", "Need", "Default"}, slice.Map(lists[0].Variables, func(v vars.Variable) []string {
			return []string{v.Name, need(v), strings.TrimSpace(v.Default + noted(v))}
		}))
	default:
		for i, list := range lists {
			if i > 0 {
				p.Line("")
			}
			if len(lists) > 1 {
				p.styled(bold, "%s", p.Path(list.File))
			}
			p.textVariables(list.Variables)
		}
	}
}

// shownVariable leaves IsSecret set only if it has hidden the default.
func (p *Printer) shownVariable(v vars.Variable) vars.Variable {
	v.IsSecret = v.IsSecret && !p.ShowSecrets
	if v.IsSecret {
		v.Default = secret.Hidden
	}
	return v
}

func need(v vars.Variable) string {
	if v.Required {
		return "required"
	}
	return "optional"
}

func noted(v vars.Variable) string {
	if v.Note == "" {
		return ""
	}
	return "  (" + v.Note + ")"
}

// byNeed calls show for the required variables and then for the optional ones, if there are any.
func byNeed(variables []vars.Variable, show func(title string, variables []vars.Variable)) {
	for _, title := range []string{"Required", "Optional"} {
		some := slice.Filter(variables, func(v vars.Variable) bool { return strings.EqualFold(need(v), title) })
		if len(some) > 0 {
			show(title, some)
		}
	}
}

func (p *Printer) textVariables(variables []vars.Variable) {
	if len(variables) == 0 {
		p.Line("no variables")
	}
	byNeed(variables, func(title string, variables []vars.Variable) {
		p.styled(bold, "%s:", title)
		width := slices.Max(slice.Map(variables, func(v vars.Variable) int { return utf8.RuneCountInString(v.Name) }))
		for _, v := range variables {
			if about := strings.TrimPrefix(v.Default+noted(v), "  "); about == "" {
				p.Line("  %s", v.Name)
			} else {
				p.Line("  %-*s  %s", width, v.Name, about)
			}
		}
	})
}

func (p *Printer) jsonVariables(lists []VariableList) {
	type jsonVariable struct {
		Name     string    `json:"name"`
		File     string    `json:"file"`
		Required bool      `json:"required"`
		Default  *string   `json:"default,omitempty"`
		Note     string    `json:"note,omitempty"`
		Uses     []jsonPos `json:"uses"`
	}
	all := []jsonVariable{}
	for _, list := range lists {
		for _, v := range list.Variables {
			entry := jsonVariable{
				Name:     v.Name,
				File:     p.Path(list.File),
				Required: v.Required,
				Note:     v.Note,
				Uses:     slice.Map(v.Uses, p.jsonPos),
			}
			if !v.Required {
				entry.Default = &v.Default
			}
			all = append(all, entry)
		}
	}
	p.json(struct {
		jsonVersion
		Variables []jsonVariable `json:"variables"`
	}{version1, all})
}

// envVariables leaves the optional ones commented out, so that each use keeps its own default.
func (p *Printer) envVariables(lists []VariableList) {
	merged := map[string]vars.Variable{}
	for _, list := range lists {
		for _, v := range list.Variables {
			if _, known := merged[v.Name]; !known || v.Required {
				merged[v.Name] = v
			}
		}
	}
	gap := ""
	byNeed(vars.Sort(slices.Collect(maps.Values(merged))), func(title string, variables []vars.Variable) {
		p.Raw(gap)
		p.Line("# %s", title)
		for _, v := range variables {
			switch {
			case v.Required:
				p.Line("%s=", v.Name)
			case v.IsSecret: // so that uncommenting the line sets no wrong value
				p.Line("# %s= # the default is hidden", v.Name)
			default:
				p.Line("# %s=%s", v.Name, vars.Quote(v.Default))
			}
		}
		gap = "\n"
	})
}

func (p *Printer) flavorTable(lists []VariableList) {
	flavors := slice.Map(lists, func(list VariableList) string { return flavorOf(list.File) })
	if len(slice.Unique(flavors)) < len(flavors) {
		flavors = slice.Map(lists, func(list VariableList) string { return p.Path(list.File) })
	}
	rows := map[string][]string{}
	for column, list := range lists {
		for _, v := range list.Variables {
			if rows[v.Name] == nil {
				rows[v.Name] = append([]string{v.Name}, make([]string, len(lists))...)
			}
			rows[v.Name][1+column] = need(v)
			if v.Default != "" {
				rows[v.Name][1+column] = "default: " + v.Default
			}
		}
	}
	byName := slice.Map(slices.Sorted(maps.Keys(rows)), func(name string) []string { return rows[name] })
	p.table(append([]string{"Variable"}, flavors...), byName)
}

// flavorOf is what clusterctl's --flavor calls a template.
func flavorOf(file string) string {
	if flavor, isFlavor := capi.FlavorOf(file); isFlavor {
		return cmp.Or(flavor, "default")
	}
	return strings.TrimSuffix(strings.TrimSuffix(path.Base(file), ".yaml"), ".yml")
}
