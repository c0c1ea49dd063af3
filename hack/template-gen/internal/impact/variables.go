package impact

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// variables compares the variables of two versions of a template, and reads values as
// they are for a user who sets the same variables before and after the change.
type variables struct {
	old, now *variableSet
	renamed  map[string]string // the new name of each old one
	unshared []string          // the names that only one version reads
}

// variableSet is the variables of one version.
type variableSet struct {
	template *template
	listed   []vars.Variable               // as clusterctl lists them
	uses     map[string][]*placeholder.Use // also those within another's default
}

// readVariables reports whether clusterctl could read both versions.
func (c *change) readVariables() bool {
	old, now := variablesOf(c.before), variablesOf(c.after)
	if old == nil || now == nil {
		return false
	}
	c.variables = &variables{old: old, now: now, renamed: renamings(old, now)}
	for name := range old.uses {
		c.variables.addIfUnshared(name)
	}
	for name := range now.uses {
		c.variables.addIfUnshared(name)
	}
	return true
}

func (v *variables) addIfUnshared(name string) {
	if v.old.reads(name) != v.now.reads(name) {
		v.unshared = append(v.unshared, name)
	}
}

func variablesOf(t *template) *variableSet {
	text, err := vars.Scan(t.output(), string(t.built.Data))
	if err != nil {
		return nil
	}
	set := &variableSet{template: t, listed: text.Variables(), uses: map[string][]*placeholder.Use{}}
	if t.built.Private { // the report's build has a placeholder for each value of --set, which users never see
		written := placeholder.Uses(string(t.built.Built))
		set.listed = slice.Filter(set.listed, func(v vars.Variable) bool {
			return slices.ContainsFunc(written, func(use *placeholder.Use) bool { return use.Name == v.Name })
		})
	}
	for _, use := range text.Uses {
		set.uses[use.Name] = append(set.uses[use.Name], use)
	}
	return set
}

func (s *variableSet) reads(name string) bool { return len(s.uses[name]) > 0 }

func (s *variableSet) find(name string) (vars.Variable, bool) {
	i := slices.IndexFunc(s.listed, func(v vars.Variable) bool { return v.Name == name })
	if i < 0 {
		return vars.Variable{}, false
	}
	return s.listed[i], true
}

// missingFrom lists the variables that another version does not read.
func (s *variableSet) missingFrom(other *variableSet) []vars.Variable {
	return slice.Filter(s.listed, func(v vars.Variable) bool { return !other.reads(v.Name) })
}

// firstUse is the one that decides whether a listed variable is required.
func (s *variableSet) firstUse(name string) *placeholder.Use {
	return s.uses[name][slices.IndexFunc(s.uses[name], func(use *placeholder.Use) bool { return !use.Nested })]
}

func (s *variableSet) placeOf(use *placeholder.Use) place {
	return place{template: s.template, line: use.Pos.Line, word: use.Start()}
}

// showsDefault reports whether a message may quote the default of a use.
func (c *change) showsDefault(s *variableSet, use *placeholder.Use) bool {
	if c.ShowSecrets || s.template.objects == nil {
		return c.ShowSecrets
	}
	value := s.template.objects.ValueAt(use.Pos.Line)
	isInValue := value != nil && strings.Contains(value.Node.Value, use.Name) // and not in a comment or a gap
	return isInValue && !secret.Covers(value.Object.Node, value.Path)
}

// isSetByClusterctl reports whether a variable always has a value.
func isSetByClusterctl(name string) bool {
	set := []string{vars.ClusterName, vars.Namespace, vars.ControlPlaneCount, vars.WorkerCount}
	return slices.Contains(set, strings.ToUpper(name))
}

// renamings pairs each variable that is gone with the only new one that stands where it stood.
func renamings(old, now *variableSet) map[string]string {
	renamed := map[string]string{}
	gone, added := old.missingFrom(now), now.missingFrom(old)
	if len(gone) == 0 || len(added) == 0 {
		return renamed
	}
	oldLines, newLines := old.lines(), now.lines()
	partners := map[string][]string{}
	for _, from := range gone {
		for _, to := range added {
			if slices.Equal(old.surroundings(from.Name, oldLines), now.surroundings(to.Name, newLines)) {
				partners[from.Name] = append(partners[from.Name], to.Name)
				partners[to.Name] = append(partners[to.Name], from.Name)
			}
		}
	}
	for _, from := range gone {
		if to := partners[from.Name]; len(to) == 1 && len(partners[to[0]]) == 1 {
			renamed[from.Name] = to[0]
		}
	}
	return renamed
}

func (s *variableSet) lines() []string { return strings.Split(string(s.template.built.Data), "\n") }

// surroundings describes where a variable is used: by each line, without the names of the other variables.
// A line that says too little on its own, such as name: ${A}, is taken with the one above it.
func (s *variableSet) surroundings(name string, lines []string) (found []string) {
	for _, use := range s.uses[name] {
		line := strings.TrimSpace(lines[use.Pos.Line-1])
		key, _, _ := strings.Cut(strings.TrimPrefix(line, "- "), ":")
		if use.Pos.Line > 1 && (key == "name" || key == "value" || placeholder.Variable.In(key)) {
			line = strings.TrimSpace(lines[use.Pos.Line-2]) + line
		}
		line = placeholder.Variable.Replace(line, func(written string) string {
			if nameIn(written) == name {
				return "this"
			}
			return "other"
		})
		found = append(found, quotes.Replace(line))
	}
	slices.Sort(found)
	return slices.Compact(found)
}

var quotes = strings.NewReplacer(`"`, "", "'", "")

func nameIn(written string) string { return placeholder.Uses(written)[0].Name }
