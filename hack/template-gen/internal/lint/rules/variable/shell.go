package variable

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// setByShell are variables that a script has without setting them.
var setByShell = []string{
	"HOME", "PATH", "PWD", "OLDPWD", "HOSTNAME", "UID", "EUID", "IFS", "RANDOM", "SECONDS",
	"LINENO", "BASH_SOURCE", "FUNCNAME", "OPTARG",
}

// script returns the whole text that the shell of a use reads, and the use's offset in that text.
func (u use) script() (text string, offset int) {
	if !u.value.IsCommand() {
		return u.value.Node.Value, u.inValue.Offset
	}
	for _, command := range u.value.Path[:len(u.value.Path)-1].In(u.value.Object.Node).Content {
		if command == u.value.Node {
			offset = len(text) + u.inValue.Offset
		}
		text += command.Value + "\n"
	}
	return text, offset
}

// shellVariable takes the uses of one variable, and reports the first in each script that means the shell's variable.
func shellVariable(uses []use) (found []*finding.Finding) {
	name := uses[0].Name
	isFilledIn := func(u use) bool {
		return u.inValue != nil && !u.value.IsScript() && assignment(u.value.Node.Value, name) < 0
	}
	if vars.IsSetByClusterctl(name) || slices.ContainsFunc(uses, isFilledIn) {
		return nil
	}
	fate := "ask for a value for it"
	if uses[0].Default != "" || uses[0].Nested {
		fate = "replace it without asking"
	}
	isLower, isPositional := name != strings.ToUpper(name), strings.Trim(name, "0123456789") == ""
	for _, group := range slice.GroupBy(uses, func(u use) *project.Value { return u.value }) {
		u := group[0]
		if u.inValue == nil {
			continue
		}
		script, offset := u.script()
		assigned := assignment(script, name)
		cause := "${%s} looks like the script's own variable, and clusterctl will %s"
		if assigned >= 0 {
			cause = "${%s} is the script's own variable, and clusterctl will %s"
		} else if name != strings.ToLower(name) && !slices.Contains(setByShell, name) {
			continue
		}
		problem := finding.At(u.pos(), cause, name, fate).
			Then("write $${%s} to leave it to the shell", name).Marking(u.Start())
		// A name in capitals may be meant for clusterctl, and so may one that is set only later.
		isSetEarlier := 0 <= assigned && assigned < offset
		if isPositional || isLower && isSetEarlier {
			problem.Fixes = escapes(group)
		} else {
			problem.Severity = finding.Warning
		}
		found = append(found, problem)
	}
	return found
}

// escapes returns the edits that leave a script's uses of one variable to the shell. It
// returns none unless each use is plain to see on its source line.
func escapes(uses []use) (fixes []finding.Fix) {
	t := uses[0].template
	if t.Target != nil && t.Target.Entry.Processor != "" { // the processor would take one $ away
		return nil
	}
	for _, u := range uses {
		pos, start := u.pos(), u.Start()
		line := t.Project.Lines(pos.File).Text(pos.Line - 1)
		isSimple := u.inValue != nil && !u.Nested && !placeholder.Variable.In(u.Default)
		isOnLine := strings.Contains(line, start) && !strings.Contains(line, "$"+start)
		if !isSimple || !isOnLine || t.Project.Plan.Producer(pos.File) != nil {
			return nil
		}
		fix := finding.Fix{Pos: finding.Pos{File: pos.File, Line: pos.Line}, Old: start, New: "$" + start}
		if !slices.Contains(fixes, fix) {
			fixes = append(fixes, fix)
		}
	}
	return fixes
}

var (
	startOfCommand = memo.Regexp(`(?:^|[;&|(]|\{\s|\b(?:then|do|else)\s|-c\s+['"])\s*` +
		`(?:(?:export|local|readonly|declare|typeset)\s+(?:\S+\s+)*)?$`)
	bindingWord  = memo.Regexp(`(?:^|[\s;&|({'"])(?:for|read(?:\s+-\w+)*(?:\s+\w+)*)\s+$`)
	afterBinding = memo.Regexp(`^(?:$|[\s;])`)
)

// assignment is the offset at which a script first sets a variable, or -1. NAME=${NAME}
// does not count, since that is how a script takes a value from clusterctl.
func assignment(script, name string) int {
	const longestLead = 200
	offset := 0
	for line := range strings.Lines(script) {
		for end := 0; !strings.HasPrefix(strings.TrimSpace(line), "#"); {
			i := strings.Index(line[end:], name)
			if i < 0 {
				break
			}
			start := end + i
			end = start + len(name)
			before, after := line[max(0, start-longestLead):start], line[end:]
			if strings.HasPrefix(after, "=") && startOfCommand().MatchString(before) {
				if value, _, _ := strings.Cut(after, ";"); takesVariable(value, name) {
					return -1
				}
				return offset + start
			}
			isLoopOrRead := strings.HasPrefix(after, " in") || strings.Contains(before, "read")
			if isLoopOrRead && afterBinding().MatchString(after) && bindingWord().MatchString(before) {
				return offset + start
			}
		}
		offset += len(line)
	}
	return -1
}

func takesVariable(value, name string) bool {
	return slices.ContainsFunc(placeholder.Uses(value), func(u *placeholder.Use) bool { return u.Name == name })
}
