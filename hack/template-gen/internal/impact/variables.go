package impact

import (
	"maps"
	"slices"
	"strings"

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

// compareVariables returns nil if clusterctl could not read one of the versions.
func compareVariables(before, after *template) *variables {
	old, now := variablesOf(before), variablesOf(after)
	if old == nil || now == nil {
		return nil
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(old.uses)), maps.Keys(now.uses))
	unshared := slice.Filter(names, func(name string) bool { return old.reads(name) != now.reads(name) })
	return &variables{old: old, now: now, renamed: renamings(old, now), unshared: unshared}
}

// withUnset reads values as they are for a user who does not set one variable of the later version.
// That variable counts as unshared, so each version has its own default in its place.
func (v *variables) withUnset(name string) *variables {
	unset := *v
	unset.unshared = append(slices.Clone(v.unshared), name)
	unset.renamed = maps.Clone(v.renamed)
	delete(unset.renamed, v.oldNameOf(name))
	return &unset
}

// oldNameOf returns the name that a variable of the later version had before.
func (v *variables) oldNameOf(name string) string {
	for from, to := range v.renamed {
		if to == name {
			return from
		}
	}
	return name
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

// firstUse is the one that decides whether a listed variable is required.
func (s *variableSet) firstUse(name string) *placeholder.Use {
	return slice.Find(s.uses[name], func(use *placeholder.Use) bool { return !use.Nested })
}

func (s *variableSet) placeOf(use *placeholder.Use) place {
	return place{template: s.template, line: use.Pos.Line, word: use.Start()}
}

// isSetByClusterctl reports whether a variable always has a value. clusterctl ignores the case of these names.
func isSetByClusterctl(name string) bool { return vars.IsSetByClusterctl(strings.ToUpper(name)) }

// renamings pairs each variable that is gone with the only new one that stands where it stood.
func renamings(old, now *variableSet) map[string]string {
	renamed := map[string]string{}
	added := now.missingFrom(old)
	for surroundings, from := range old.missingFrom(now) {
		if to := added[surroundings]; len(from) == 1 && len(to) == 1 {
			renamed[from[0]] = to[0]
		}
	}
	return renamed
}

// missingFrom returns the variables that another version does not read, by their surroundings.
func (s *variableSet) missingFrom(other *variableSet) map[string][]string {
	missing := map[string][]string{}
	for _, v := range s.listed {
		if !other.reads(v.Name) {
			surroundings := s.surroundings(v.Name)
			missing[surroundings] = append(missing[surroundings], v.Name)
		}
	}
	return missing
}

// surroundings describes where a variable is used: by each line, without the names of the other variables.
// A line that says too little on its own, such as name: ${A}, is taken with the one above it.
func (s *variableSet) surroundings(name string) string {
	var found []string
	lines := strings.Split(string(s.template.built.Data), "\n")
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
	return strings.Join(slice.Unique(found), "\n")
}

var quotes = strings.NewReplacer(`"`, "", "'", "")

func nameIn(written string) string { return placeholder.Uses(written)[0].Name }
