package e2e

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// WithUnset adds to the config's own variables those that a listed template requires and the config does not set.
// The environment or the tests' code must set them. The warnings name the templates that could not be read.
func (c *Config) WithUnset(files *tree.Tree, own []vars.Variable) (all []vars.Variable, warnings []*finding.Finding) {
	all = slices.Clone(own)
	users := map[string][]string{}
	for _, file := range c.Files {
		if !tree.Match("{cluster-template,clusterclass-}*", file.TargetName) {
			continue
		}
		name := c.Locate(files, file)
		variables, problem := variablesOf(files, name)
		if problem != "" {
			unread := finding.At(manifest.PosOf(c.Name, file.SourcePath),
				"this template's variables are not listed, because %s", problem)
			warnings = append(warnings, unread.AsWarning())
		}
		for _, v := range variables {
			if !v.Required || c.sets(v.Name) || slices.Contains(users[v.Name], name) {
				continue
			}
			users[v.Name] = append(users[v.Name], name)
			all = withRequired(all, v)
		}
	}
	for i, v := range all {
		if names := users[v.Name]; len(names) > 0 {
			all[i].Note = "the config does not set it for " + path.Base(names[0])
			if len(names) > 1 {
				all[i].Note += fmt.Sprintf(" and %d more", len(names)-1)
			}
		}
	}
	return vars.Sort(all), warnings
}

// sets reports whether the config or the framework sets a variable. Like clusterctl, it ignores case.
func (c *Config) sets(variable string) bool {
	for key := range manifest.Fields(manifest.Get(c.root, "variables")) {
		if strings.EqualFold(key.Value, variable) {
			return true
		}
	}
	return vars.IsSetByClusterctl(variable) || variable == "KUBERNETES_VERSION" // the framework passes these
}

func variablesOf(files *tree.Tree, name string) (variables []vars.Variable, problem string) {
	if name == "" {
		return nil, "its path is known only when the tests run"
	}
	file, err := files.Read(name)
	if err != nil {
		return nil, "it cannot be read: " + finding.Reason(err)
	}
	text, err := vars.Scan(name, string(file.Data))
	if err != nil {
		return nil, "clusterctl cannot parse it"
	}
	return text.Variables(), ""
}

func withRequired(all []vars.Variable, required vars.Variable) []vars.Variable {
	i := slices.IndexFunc(all, func(v vars.Variable) bool { return v.Name == required.Name })
	if i < 0 {
		return append(all, required)
	}
	all[i].Required, all[i].Default = true, ""
	all[i].Uses = slices.Concat(all[i].Uses, required.Uses)
	return all
}
