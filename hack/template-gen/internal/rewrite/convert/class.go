package convert

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/rules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// These stand for values that are known only once a Cluster uses the class.
const (
	computed = "__computed__" // by the valueFrom of the operation at hand
	unknown  = "__unknown__"  // any other
)

// classPatch converts the operations of one definition of a ClusterClass's patch. Its
// selector is converted later, like any other reference.
func (c *converter) classPatch(definition *yaml.Node, report rules.Report) {
	selector, operations := manifest.Get(definition, "selector"), manifest.Get(definition, "jsonPatches")
	kind := c.rules.Old(selector)
	if kind == nil || !edit.IsList(operations) {
		return
	}
	var converted []*yaml.Node
	for _, op := range operations.Content {
		replacement, problem := c.classOperation(kind, selector, op, report)
		if problem != nil {
			replacement = []*yaml.Node{op}
			if path := manifest.Get(op, "path"); path != nil {
				report(path, problem)
			}
		}
		converted = append(converted, replacement...)
	}
	operations.Content = converted
}

func (c *converter) classOperation(kind *rules.Kind, selector, op *yaml.Node, report rules.Report) ([]*yaml.Node, *finding.Finding) {
	path := ops.PathOf(op, "path")
	if len(path) == 0 {
		return []*yaml.Node{op}, nil
	}
	field := kind.Follow(path)
	if field.Dropped {
		return nil, finding.New("this patch sets a field that is gone from %s in %s", kind.Name, kind.To).Then("remove the operation")
	}
	facts := c.classFacts[operationKey(selector, op)]
	templates := facts.templates
	if len(templates) == 0 {
		templates = []*yaml.Node{standInTemplate(kind, op)}
	}
	plain, oldShape := facts.plain(op), buildsOldShape(kind, op)
	var tasks []task
	for _, template := range templates {
		to := c.converted(ops.Apply(template, plain), func(value *yaml.Node, problem *finding.Finding) {
			if value.Value != computed {
				report(value, problem)
			} else if !edit.IsNew(value) {
				oldShape = true
			}
		})
		if to == nil {
			return []*yaml.Node{op}, nil
		}
		tasks = append(tasks, task{from: c.converted(template, ignore), to: to, strict: true})
	}
	newPath := ops.Pointer(field.Path)
	if oldShape {
		help := "make its valueFrom give the form of " + kind.To
		if !slices.Equal(path, field.Path) {
			help += ", and change its path to " + newPath
		}
		return nil, finding.New("this patch computes a value in the form that %s had in %s", kind.Name, kind.From).Then("%s", help)
	}
	// A ClusterClass cannot name an item by its index, so it changes one by replacing the list.
	candidates := slices.DeleteFunc(c.candidates(plain, tasks), hasTest)
	if field.Item == "" && mentions(plain, computed) || facts.makesRoom { // such a value cannot be nested in a new parent
		candidates = slices.DeleteFunc(candidates, func(candidate []*yaml.Node) bool {
			return len(candidate) != 1 || manifest.Text(candidate[0], "path") != newPath
		})
	}
	if list := field.Path.In(tasks[0].to); field.Item != "" && list != nil && !mentions(list, unknown) {
		candidates = append(candidates, []*yaml.Node{writtenAs(plain, ops.New("replace", field.Path, list))})
	}
	chosen, outcomes := c.choose(candidates, tasks, func(all []outcome) bool {
		return !hasTest(all[0].first) && !slices.ContainsFunc(all, func(o outcome) bool { return !sameOperations(o.first, all[0].first) })
	})
	if outcomes == nil {
		return nil, finding.New("in %s no one operation does this for every template and every choice of patches", kind.To).
			Then("append to %s with /-, and make sure that the template has that list but not this item", strings.TrimSuffix(newPath, "/-"))
	}
	if value := manifest.Get(op, "value"); facts.makesRoom && value != nil && len(value.Content) == 0 {
		manifest.Get(chosen[0], "value").Content = nil
		if facts.mayStayEmpty {
			report(value, finding.New("only optional patches add to this empty value, and %s may refuse it if it stays empty", kind.To).
				Then("give it a first item, or make sure that one of those patches always applies"))
		}
	}
	chosen = slices.Concat(outcomes[0].first, chosen)
	for _, each := range chosen {
		if !restoreValueFrom(each, manifest.Get(op, "valueFrom")) {
			return nil, finding.New("this patch computes a value that sits inside a list item or a new map in %s", kind.To).
				Then("rewrite it as a valueFrom.template for %s", manifest.Text(each, "path"))
		}
	}
	return chosen, nil
}

func hasTest(operations []*yaml.Node) bool {
	return slices.ContainsFunc(operations, func(op *yaml.Node) bool { return manifest.Text(op, "op") == "test" })
}

func mentions(node *yaml.Node, value string) bool {
	return node.Value == value || slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return mentions(child, value) })
}

func sameOperations(a, b []*yaml.Node) bool { return slices.EqualFunc(a, b, manifest.Equal) }

// buildsOldShape reports whether a computed value may hold a field that changes.
func buildsOldShape(kind *rules.Kind, op *yaml.Node) bool {
	template := manifest.Text(op, "valueFrom", "template")
	isOpaque := manifest.Text(op, "valueFrom", "variable") != "" || strings.Contains(template, "toYaml") || strings.Contains(template, "toJson")
	return slices.ContainsFunc(kind.ChangedBelow(ops.PathOf(op, "path")), func(key string) bool {
		return isOpaque || strings.Contains(template, key+":") || strings.Contains(template, key+`":`)
	})
}

var variablePath = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$`)

// restoreValueFrom gives an operation its valueFrom back. If the value now sits inside another, the
// whole becomes a Go template. It reports whether that was possible.
func restoreValueFrom(op, valueFrom *yaml.Node) bool {
	key, value := manifest.Field(op, "value")
	if valueFrom == nil || key == nil {
		return true
	}
	if valueFrom = edit.Copy(valueFrom); value.Value != computed {
		text, err := manifest.Encode(value)
		if err != nil || strings.Contains(string(text), "{{") {
			return false
		}
		if !strings.Contains(string(text), computed) {
			return true
		}
		action := strings.TrimSpace(manifest.Text(valueFrom, "template"))
		if name, variable := manifest.Field(valueFrom, "variable"); name != nil && variablePath.MatchString(variable.Value) {
			action, name.Value = "{{ ."+variable.Value+" | toJson }}", "template"
		} else if action == "" || strings.Contains(action, "\n") || strings.HasPrefix(action, "{{-") || strings.HasPrefix(action, "- ") {
			return false
		}
		valueFrom.Style = 0
		edit.Set(valueFrom, "template", manifest.String(strings.ReplaceAll(string(text), computed, action)))
	}
	key.Value = "valueFrom"
	edit.Set(op, "valueFrom", valueFrom)
	return true
}
