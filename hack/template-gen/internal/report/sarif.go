package report

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// SARIF is the format that code scanning services read, in version 2.1.0. Only lint has it.
const SARIF Format = "sarif"

const (
	sarifSchema = "https://json.schemastore.org/sarif-2.1.0.json"
	sarifHelp   = "Each finding says what to do on its help line. " +
		"Run `template-gen lint` to see the findings locally, " +
		"and add --fix to fix those that have one right answer. " +
		"The table in template-gen's docs/lint.md links to the section %q."
)

type sarifText struct {
	Text string `json:"text"`
}

type sarifLevel struct {
	Level string `json:"level"`
}

type sarifRule struct {
	ID            string     `json:"id"`
	Description   sarifText  `json:"shortDescription"`
	Full          sarifText  `json:"fullDescription"`
	Help          sarifText  `json:"help"`
	Configuration sarifLevel `json:"defaultConfiguration"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			Line   int `json:"startLine"`
			Column int `json:"startColumn,omitempty"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// sarifResult is a finding, or without a rule a notification.
type sarifResult struct {
	Rule      string          `json:"ruleId,omitempty"`
	Level     string          `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations,omitempty"`
}

type sarifInvocation struct {
	Successful    bool          `json:"executionSuccessful"`
	Notifications []sarifResult `json:"toolExecutionNotifications"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string      `json:"name"`
			Rules []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	ColumnKind  string            `json:"columnKind"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

// sarifLint reports the findings as results. What failed or was skipped becomes a notification.
func (p *Printer) sarifLint(found *lint.Report) {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: slice.Map(found.Findings, p.sarifResult)}
	run.Tool.Driver.Name = "template-gen"
	run.Tool.Driver.Rules = slice.Map(lint.Rules(), func(r lint.Rule) sarifRule {
		return sarifRule{
			ID: r.Name, Description: sarifText{r.Description}, Configuration: sarifLevel{r.Severity.String()},
			Full: sarifText{fmt.Sprintf("The rule %s finds %s.", r.Name, asObject(r.Description))},
			Help: sarifText{fmt.Sprintf(sarifHelp, r.Name)},
		}
	})
	notifications := slice.Map(finding.All(found.Err), p.sarifResult)
	for i := range notifications {
		notifications[i].Rule = ""
	}
	for _, each := range p.notChecked(found) {
		notifications = append(notifications, sarifResult{Level: "note", Message: sarifMessage(each.line)})
	}
	run.Invocations = []sarifInvocation{{found.Err == nil, notifications}}
	p.json(struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}{sarifSchema, "2.1.0", []sarifRun{run}})
}

// asObject lets a rule's description, which is a noun phrase, follow a verb.
func asObject(description string) string {
	return strings.ToLower(description[:1]) + strings.TrimSuffix(description[1:], ".")
}

func (p *Printer) sarifResult(f *finding.Finding) sarifResult {
	pos, lines := p.inProject(f.Pos, append([]string{f.Cause}, p.details(f)...))
	result := sarifResult{Rule: f.Rule, Level: f.Severity.String(), Message: sarifMessage(lines...)}
	if pos.File != "" {
		var location sarifLocation
		location.Physical.Artifact.URI = (&url.URL{Path: p.repositoryPath(pos.File)}).String()
		// GitHub requires a line, also for a finding about a whole file.
		location.Physical.Region.Line = max(pos.Line, 1)
		location.Physical.Region.Column = pos.Column
		result.Locations = []sarifLocation{location}
	}
	return result
}

// In a SARIF message, [text](target) is a link and {0} an argument.
var sarifEscapes = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func sarifMessage(lines ...string) sarifText {
	return sarifText{sarifEscapes.Replace(strings.Join(lines, "\n"))}
}
