package rules

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules/kubeadm"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var _ = register(Rule{
	Name:        "shell-syntax",
	Severity:    finding.Warning,
	Description: "A command or script of a node that does not parse, or that uses bash's syntax under `sh`",
	each:        shellFaults,
})

// script is the values that one shell reads, one after the other.
type script struct {
	parts []kubeadm.Value
	texts []string // as the shell gets them, each with the lines of its part
	// whySh says why sh runs the script. It is empty if bash does.
	whySh  string
	isFile bool
}

func shellFaults(t *project.Template) (found []*finding.Finding) {
	for _, config := range slice.Without(kubeadm.Configs(t), (*kubeadm.Config).IsForWindows) {
		for _, s := range scriptsOf(config) {
			if isKnown := s.fill(t, config); isKnown {
				found = append(found, s.faultsIn(strings.Join(s.texts, ""), 0, s.whySh)...)
			}
		}
	}
	return found
}

var shebang = memo.Regexp(`^#! *(?:/usr)?/bin/(?:env +(?:-S +)?)?(sh|dash|bash)\b`)

func scriptsOf(config *kubeadm.Config) []*script {
	whySh := "cloud-init runs commands with sh"
	if format := config.Get("format").Known(); format == "ignition" || placeholder.IsMasked(format) {
		whySh = "" // Cluster API gives these to bash
	}
	scripts := []*script{
		{parts: config.Commands(), whySh: whySh},
		{parts: config.Get("bootCommands").Items(), whySh: whySh},
	}
	runners := runnersIn(config.Commands())
	for _, file := range config.Files() {
		content, name := file.Get("content"), file.Get("path")
		s := &script{parts: []kubeadm.Value{content}, isFile: true}
		runner, isRun := runners[name.Known()]
		named := shebang().FindStringSubmatch(content.Text())
		switch {
		case file.Get("encoding").IsSet() || manifest.IsTrue(file.Get("append").Node):
			continue
		case runner == "sh":
			s.whySh = "a command runs this script with sh"
		case runner == "bash":
		case runner == ".", isRun && !strings.Contains(content.Text(), "#!"): // the commands' own shell reads it
			s.whySh = whySh
		case named == nil:
			continue
		case named[1] != "bash" && !config.Mentions("bash ", name.Text()):
			s.whySh = "the script's first line names " + named[1]
		}
		scripts = append(scripts, s)
	}
	return scripts
}

// runnersIn returns the files that some commands run, each with "sh", "bash" or ".", or "" if it is run by its name.
func runnersIn(commands []kubeadm.Value) map[string]string {
	runners := map[string]string{}
	for _, command := range commands {
		parsed, err := parseShell(command.Known())
		if err != nil { // it may be a part of a statement
			continue
		}
		for node := range syntax.Preorder(parsed) {
			if call := callOf(node); call.operand != "" && !call.isInline {
				runners[call.operand] = cmp.Or(runners[call.operand], call.shell)
			}
		}
	}
	return runners
}

// fill puts a default or a plain word for whatever clusterctl and cloud-init fill in.
// It returns false if the script is empty, or if its text cannot be known.
func (s *script) fill(t *project.Template, config *kubeadm.Config) bool {
	for _, part := range s.parts {
		text, isValid := afterClusterctl(t, part.Text())
		if !isValid { // the variable rule reports it
			return false
		}
		text, hasLogic := afterJinja(text)
		if hasLogic {
			what := "a script in the " + config.Object.ID.String()
			t.Skip(project.Skip{What: what, Why: "Jinja's logic decides its lines"})
			return false
		}
		s.texts = append(s.texts, strings.TrimSuffix(text, "\n")+"\n")
	}
	return len(s.parts) > 0
}

func afterClusterctl(t *project.Template, text string) (filled string, isValid bool) {
	text = placeholder.Action.Fill(text, "x")
	if !t.IsForClusterctl() {
		return text, true
	}
	scanned, err := placeholder.Scan("", text, nil)
	if err != nil {
		return "", false
	}
	filled, err = scanned.Fill(func(name string) string { return standIn(scanned, name) })
	return filled, err == nil
}

// afterJinja puts a word for each of cloud-init's expressions. With logic among them, the result means nothing.
func afterJinja(text string) (filled string, hasLogic bool) {
	filled = placeholder.Expression.Replace(text, func(written string) string {
		isNested := strings.Count(written, "{{") > 1 // one program fills in an expression for another
		hasLogic = hasLogic || isNested || placeholder.IsLogic(written)
		bracesOfShell := max(0, strings.Count(written, "}")-strings.Count(written, "{"))
		return "x" + strings.Repeat("}", bracesOfShell)
	})
	return filled, hasLogic
}

// standIn is the value of a variable in a text. It is empty if a default can apply.
func standIn(text *placeholder.Text, name string) string {
	lacksDefault := func(use *placeholder.Use) bool { return use.Name == name && !vars.HeedsDefault(use) }
	if slices.ContainsFunc(text.Uses, lacksDefault) {
		return "x"
	}
	return ""
}

func parseShell(text string) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(text), "")
}

// faultsIn checks the script, or a script within it that starts on a later line.
func (s *script) faultsIn(text string, firstLine int, whySh string) (found []*finding.Finding) {
	parsed, err := parseShell(text)
	failure, isSyntax := errors.AsType[syntax.ParseError](err)
	if isSyntax && !s.endsInHereDocument(failure) {
		return []*finding.Finding{s.syntaxError(failure, firstLine)}
	}
	if err != nil {
		return nil
	}
	reported := -1
	for node := range syntax.Preorder(parsed) {
		if call := callOf(node); call.isInline {
			found = append(found, s.faultsIn(call.operand, firstLine+call.line, call.whySh())...)
		}
		word, instead := bashOnly(node)
		if word == "" || whySh == "" {
			continue
		}
		part, within := s.partAt(firstLine + int(node.Pos().Line()) - 1)
		if part > reported { // one finding for each command is enough
			reported = part
			problem := finding.At(s.pos(part, within), "%s is bash's syntax, and %s", word, whySh).Marking(word)
			problem.Then("%s, or run it with bash", instead).
				Noting(finding.Pos{}, "on Debian and Ubuntu, sh is not bash")
			found = append(found, problem)
		}
	}
	return found
}

// endsInHereDocument reports whether a file's last here-document is left to end with the file, which shells accept.
// If a line has its closing word after all, that line is indented by mistake.
func (s *script) endsInHereDocument(failure syntax.ParseError) bool {
	word, isUnclosed := strings.CutPrefix(failure.Text, "unclosed here-document ")
	closes := func(line string) bool { return strings.TrimSpace(line) == strings.Trim(word, "`") }
	return isUnclosed && s.isFile && !slices.ContainsFunc(strings.Split(s.texts[0], "\n"), closes)
}

func (s *script) syntaxError(failure syntax.ParseError, firstLine int) *finding.Finding {
	part, line := s.partAt(firstLine + int(failure.Pos.Line()) - 1)
	// A quote that is left open pairs up with one in a later command, and the parser fails only there.
	for i, text := range s.texts[:part] {
		_, err := parseShell(text)
		own, isSyntax := errors.AsType[syntax.ParseError](err)
		if isSyntax && strings.Contains(own.Text, "closing quote") {
			failure, part, line = own, i, int(own.Pos.Line())-1
			break
		}
	}
	reason := ": " + failure.Text
	if s.parts[part].Source().IsHidden() {
		reason = ""
	}
	return finding.At(s.pos(part, line), "the shell cannot parse this%s", reason).
		Then("correct it, since the shell stops there")
}

// partAt returns the part that holds a line of the whole script, and the line within it. Both count from 0.
func (s *script) partAt(line int) (part, within int) {
	for part < len(s.texts)-1 && line >= strings.Count(s.texts[part], "\n") {
		line -= strings.Count(s.texts[part], "\n")
		part++
	}
	return part, line
}

func (s *script) pos(part, line int) finding.Pos {
	text := s.parts[part].Text()
	start := lineStart(text, line)
	written, _, _ := strings.Cut(text[start:], "\n")
	return s.parts[part].PosAt(start, strings.TrimSpace(written))
}
