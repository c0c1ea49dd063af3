package rules

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules/kubeadm"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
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
	whySh string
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

var shebang = regexp.MustCompile(`^#! *(?:/usr)?/bin/(?:env +)?(sh|bash)\b`)

func scriptsOf(config *kubeadm.Config) []*script {
	whySh := "cloud-init runs commands with sh"
	if config.Get("format").Known() == "ignition" || placeholder.IsMasked(config.Get("format").Known()) { // Cluster API gives these to bash
		whySh = ""
	}
	scripts := []*script{{parts: config.Commands(), whySh: whySh}, {parts: config.Get("bootCommands").Items(), whySh: whySh}}
	for _, file := range config.Files() {
		content, name := file.Get("content"), file.Get("path").Text()
		shell := shebang.FindStringSubmatch(content.Text())
		switch {
		case file.Get("encoding").IsSet() || manifest.IsTrue(file.Get("append").Node):
		case isRunBySh(config, name):
			scripts = append(scripts, &script{parts: []kubeadm.Value{content}, whySh: "a command runs this script with sh"})
		case shell != nil && shell[1] == "sh":
			scripts = append(scripts, &script{parts: []kubeadm.Value{content}, whySh: "the script's first line names sh"})
		case shell != nil:
			scripts = append(scripts, &script{parts: []kubeadm.Value{content}})
		}
	}
	return scripts
}

// isRunBySh looks for a command such as `sh FILE`, which overrides the file's first line.
func isRunBySh(config *kubeadm.Config, name string) bool {
	return name != "" && slices.ContainsFunc(config.Commands(), func(command kubeadm.Value) bool {
		words := strings.Fields(command.Text())
		i := slices.Index(words, name)
		return i > 0 && path.Base(words[i-1]) == "sh"
	})
}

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
			return "x" + strings.Repeat("}", max(0, strings.Count(written, "}")-strings.Count(written, "{"))) // those are the shell's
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

func parseShell(text string, language syntax.LangVariant) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(language)).Parse(strings.NewReader(text), "")
}

func (s *script) faults() (found []*finding.Finding) {
	whole := strings.Join(s.texts, "")
	parsed, err := parseShell(whole, syntax.LangBash)
	if failure, isSyntax := errors.AsType[syntax.ParseError](err); isSyntax {
		return []*finding.Finding{s.syntaxError(failure)}
	}
	if err != nil || s.whySh == "" {
		return nil
	}
	reported := -1
	for node := range syntax.Preorder(parsed) {
		word, instead := bashOnly(node)
		if word == "" {
			continue
		}
		if part, line := s.partAt(node.Pos()); part > reported {
			reported = part
			found = append(found, finding.At(s.pos(part, line), "%s is bash's syntax, and %s", word, s.whySh).Marking(word).
				Then("%s, or run it with bash", instead).Noting(finding.Pos{}, "on Debian and Ubuntu, sh is not bash"))
		}
	}
	return found
}

func (s *script) syntaxError(failure syntax.ParseError) *finding.Finding {
	part, line := s.partAt(failure.Pos)
	// A quote that is left open pairs up with one in a later command, and the parser fails only there.
	for i, text := range s.texts[:part] {
		_, err := parseShell(text, syntax.LangBash)
		if own, isSyntax := errors.AsType[syntax.ParseError](err); isSyntax && strings.Contains(own.Text, "closing quote") {
			failure, part, line = own, i, int(own.Pos.Line())-1
			break
		}
	}
	reason := ": " + failure.Text
	if s.parts[part].IsHidden() {
		reason = ""
	}
	return finding.At(s.pos(part, line), "the shell cannot parse this%s", reason).Then("correct it, since the shell stops there")
}

// partAt returns the part that holds a position of the whole script, and the line within it, from 0.
func (s *script) partAt(pos syntax.Pos) (part, line int) {
	line = int(pos.Line()) - 1
	for part < len(s.texts)-1 && line >= strings.Count(s.texts[part], "\n") {
		line -= strings.Count(s.texts[part], "\n")
		part++
	}
	return part, line
}

func (s *script) pos(part, line int) finding.Pos {
	lines := strings.SplitAfter(s.parts[part].Text(), "\n")
	line = max(0, min(line, len(lines)-1))
	return s.parts[part].PosAt(len(strings.Join(lines[:line], "")), strings.TrimSpace(lines[line]))
}
