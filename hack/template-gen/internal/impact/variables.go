package impact

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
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
	return slices.Contains([]string{vars.ClusterName, vars.Namespace, vars.ControlPlaneCount, vars.WorkerCount}, strings.ToUpper(name))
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

// isOneSided reports whether only one version reads a variable, under any name.
func (v *variables) isOneSided(name string) bool {
	return slices.Contains(v.unshared, name) && !v.isInRenaming(name) && !isSetByClusterctl(name)
}

func (v *variables) isInRenaming(name string) bool {
	for from, to := range v.renamed {
		if name == from || name == to {
			return true
		}
	}
	return false
}

// filled returns a copy of a value in which the renamed variables
// have their new names, and those of only one version have their defaults.
func (v *variables) filled(node *yaml.Node) *yaml.Node {
	copied := *node
	copied.Content = slice.Map(node.Content, v.filled)
	if !slices.ContainsFunc(v.unshared, func(name string) bool { return strings.Contains(node.Value, name) }) {
		return &copied
	}
	uses := placeholder.Uses(node.Value)
	isShared := func(use *placeholder.Use) bool { return !v.isOneSided(use.Name) }
	if byDefault := vars.DefaultOf(node); byDefault != nil && !slices.ContainsFunc(uses, isShared) {
		manifest.Walk(byDefault, func(_ manifest.Path, part *yaml.Node) { part.Line, part.Column = node.Line, node.Column })
		return byDefault
	}
	copied.Value = v.filledText(node.Value)
	return &copied
}

func (v *variables) filledText(text string) string {
	return placeholder.Variable.Replace(text, func(written string) string {
		use := placeholder.Uses(written)[0]
		switch {
		case v.renamed[use.Name] != "":
			return strings.Replace(written, use.Name, v.renamed[use.Name], 1)
		case v.isOneSided(use.Name) && use.HasDefault():
			return use.Default
		}
		return written
	})
}

// settled returns a later value in which each part that may equal the earlier one does. Both have been filled.
func (v *variables) settled(before, after *yaml.Node) *yaml.Node {
	if before == nil || after.Kind == yaml.ScalarNode && manifest.Equal(before, after) {
		return after
	}
	settled := *after
	switch {
	case v.mayBeSame(before, after):
		settled = *before
		settled.Line, settled.Column = after.Line, after.Column
	case manifest.IsMap(after):
		settled.Content = nil
		for key, value := range manifest.Fields(after) {
			settled.Content = append(settled.Content, key, v.settled(manifest.Get(before, key.Value), value))
		}
	case manifest.IsList(before) && manifest.IsList(after):
		settled.Content = slices.Clone(after.Content)
		for i, origin := range originsOf(before.Content, after.Content) {
			if origin >= 0 {
				settled.Content[i] = v.settled(before.Content[origin], after.Content[i])
			}
		}
	}
	return &settled
}

// originsOf pairs the items of two lists, by their places if there are as many.
func originsOf(before, after []*yaml.Node) []int {
	if len(before) != len(after) {
		return manifest.Align(before, after)
	}
	origins := make([]int, len(after))
	for i := range origins {
		origins[i] = i
	}
	return origins
}

// mayBeSame reports whether variables keep two values from being told apart.
func (v *variables) mayBeSame(a, b *yaml.Node) bool {
	if a.Kind == yaml.ScalarNode && b.Kind == yaml.ScalarNode {
		return placeholder.Variable.In(a.Value+b.Value) && v.mayBeSameText(a.Value, b.Value)
	}
	standsForAll := func(node *yaml.Node) bool { return manifest.IsBare(node) && placeholder.Variable.IsAll(node.Value) }
	return standsForAll(a) || standsForAll(b)
}

// mayBeSameText takes a variable of both versions for a word that is like no other, unless the defaults agree.
// Any other variable may be anything. A new default alone is no difference, since it has its own verdict.
func (v *variables) mayBeSameText(a, b string) bool {
	maskShared := func(text string) string {
		return placeholder.Variable.Replace(placeholder.Plain(text), func(written string) string {
			if name := nameIn(written); v.isOneSided(name) || topology.IsUnknown(name) {
				return written
			}
			return placeholder.Mask(written)
		})
	}
	return placeholder.Same(a, b) || isDefaultOf(a, b) || isDefaultOf(b, a) ||
		placeholder.Variable.Equal(maskShared(a), maskShared(b)) != placeholder.No
}

// isDefaultOf also knows that YAML takes the quotes off a default.
func isDefaultOf(text, withVariable string) bool {
	byDefault := vars.DefaultOf(manifest.String(withVariable))
	return byDefault != nil && byDefault.Kind == yaml.ScalarNode && byDefault.Value == text
}
