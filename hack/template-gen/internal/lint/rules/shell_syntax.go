package rules

import (
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules/kubeadm"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

const shellSyntaxRule = "shell-syntax"

var _ = register(Rule{
	Name:        shellSyntaxRule,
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
	for _, config := range kubeadmConfigs(t) {
		if config.IsForWindows() {
			continue
		}
		for _, s := range scriptsOf(config) {
			if s.fill(t) {
				found = append(found, s.faults()...)
			}
		}
	}
	return found
}

var shebang = memo.Regexp(`^#! *(?:/usr)?/bin/(?:env +)?(sh|bash)\b`)

func scriptsOf(config *kubeadm.Config) []*script {
	whySh := "cloud-init runs commands with sh"
	if format := config.Get("format").Known(); format == "ignition" || placeholder.IsMasked(format) {
		whySh = "" // Cluster API gives these to bash
	}
	scripts := []*script{
		{parts: config.Commands(), whySh: whySh},
		{parts: config.Get("bootCommands").Items(), whySh: whySh},
	}
	for _, file := range config.Files() {
		if file.Get("encoding").IsSet() || manifest.IsTrue(file.Get("append").Node) {
			continue
		}
		content := file.Get("content")
		add := func(whySh string) {
			scripts = append(scripts, &script{parts: []kubeadm.Value{content}, whySh: whySh, isFile: true})
		}
		shell, isRun := runnerOf(config, file.Get("path").Text())
		named := shebang().FindStringSubmatch(content.Text())
		switch {
		case shell == "sh":
			add("a command runs this script with sh")
		case shell == "" && named != nil && named[1] == "sh":
			add("the script's first line names sh")
		case shell == "bash" || named != nil:
			add("")
		case isRun && !strings.Contains(content.Text(), "#!"): // the shell that starts it reads it too
			add(whySh)
		}
	}
	return scripts
}

// runnerOf looks for a command that runs a file. The shell is that of `sh -x FILE`, which overrides the file's first line.
func runnerOf(config *kubeadm.Config, name string) (shell string, isRun bool) {
	for _, command := range config.Commands() {
		isOption := func(word string) bool { return strings.HasPrefix(word, "-") && !strings.Contains(word, "c") }
		words := slices.DeleteFunc(strings.Fields(command.Text()), isOption)
		i := slices.Index(words, name)
		if i > 0 && isShell(words[i-1]) {
			return path.Base(words[i-1]), true
		}
		isRun = isRun || i == 0 && !strings.Contains(command.Text(), "\n")
	}
	return "", isRun
}

func isShell(program string) bool { return path.Base(program) == "sh" || path.Base(program) == "bash" }

// fill puts a plain word for whatever clusterctl and cloud-init fill in. It fails if the text may become anything.
func (s *script) fill(t *project.Template) bool {
	for _, part := range s.parts {
		text := placeholder.Action.Fill(part.Text(), "x")
		if t.IsForClusterctl() {
			scanned, err := placeholder.Scan("", text, nil)
			if err == nil {
				text, err = scanned.Fill(func(string) string { return "x" })
			}
			if err != nil { // the variable rule reports it
				return false
			}
		}
		hasLogic := false
		text = placeholder.Expression.Replace(text, func(written string) string {
			hasLogic = hasLogic || placeholder.IsLogic(written)
			shellsBraces := max(0, strings.Count(written, "}")-strings.Count(written, "{"))
			return "x" + strings.Repeat("}", shellsBraces)
		})
		if hasLogic {
			t.Skip(project.Skip{Rule: shellSyntaxRule, What: "a script in the " + part.Config().Object.ID.String(),
				Why: "Jinja's logic decides its lines"})
			return false
		}
		s.texts = append(s.texts, strings.TrimSuffix(text, "\n")+"\n")
	}
	return len(s.parts) > 0
}

func parseShell(text string) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(text), "")
}

func (s *script) faults() []*finding.Finding {
	return s.faultsIn(strings.Join(s.texts, ""), 0, s.whySh)
}

// faultsIn checks the script, or a script within it that starts on a later line.
func (s *script) faultsIn(text string, firstLine int, whySh string) (found []*finding.Finding) {
	parsed, err := parseShell(text)
	if failure, isSyntax := errors.AsType[syntax.ParseError](err); isSyntax && !s.endsInHereDocument(failure) {
		return []*finding.Finding{s.syntaxError(failure, firstLine)}
	}
	if err != nil {
		return nil
	}
	reported := -1
	for node := range syntax.Preorder(parsed) {
		switch shell, inner := innerScript(node); shell {
		case "sh":
			found = append(found, s.faultsIn(inner.Value, firstLine+int(inner.Pos().Line())-1,
				"the command gives it to sh")...)
		case "bash":
			found = append(found, s.faultsIn(inner.Value, firstLine+int(inner.Pos().Line())-1, "")...)
		}
		word, instead := bashOnly(node)
		if word == "" || whySh == "" {
			continue
		}
		if part, within := s.partAt(firstLine + int(node.Pos().Line()) - 1); part > reported {
			reported = part
			problem := finding.At(s.pos(part, within), "%s is bash's syntax, and %s", word, whySh).Marking(word)
			problem.Then("%s, or run it with bash", instead).Noting(finding.Pos{}, "on Debian and Ubuntu, sh is not bash")
			found = append(found, problem)
		}
	}
	return found
}

// innerScript returns the shell and the script of a command such as bash -c '...'. The shell is "" for any other node.
func innerScript(node syntax.Node) (shell string, inner *syntax.SglQuoted) {
	call, isCall := node.(*syntax.CallExpr)
	if !isCall || len(call.Args) < 3 {
		return "", nil
	}
	program, option, parts := call.Args[0].Lit(), call.Args[1].Lit(), call.Args[2].Parts
	inner, isQuoted := parts[0].(*syntax.SglQuoted)
	if !isShell(program) || !strings.HasSuffix(option, "c") || !isQuoted || inner.Dollar || len(parts) > 1 {
		return "", nil
	}
	return path.Base(program), inner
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
		if own, isSyntax := errors.AsType[syntax.ParseError](err); isSyntax && strings.Contains(own.Text, "closing quote") {
			failure, part, line = own, i, int(own.Pos.Line())-1
			break
		}
	}
	reason := ": " + failure.Text
	if s.parts[part].IsHidden() {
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
