package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint"
)

const (
	lintPage     = "docs/lint.md"
	rulesHeading = "| rule | severity | finds |\n|---|---|---|\n"
)

// lintRules returns the lint page with its table of rules made from the rules themselves.
func lintRules() (string, error) {
	page, err := os.ReadFile(lintPage)
	if err != nil {
		return "", err
	}
	before, rest, hasTable := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), rulesHeading)
	if !hasTable {
		return "", errors.New("the table of rules is missing")
	}
	_, after, _ := strings.Cut(rest, "\n\n")
	var rows strings.Builder
	for _, rule := range lint.Rules() {
		fmt.Fprintf(&rows, "| [`%[1]s`](%[2]s#%[1]s) | %[3]s | %[4]s |\n",
			rule.Name, pageOf(rule.Name), rule.Severity, rule.Description)
	}
	return before + rulesHeading + rows.String() + "\n" + after, nil
}

// pageOf returns the page that has a rule's section, or "" for the lint page itself.
func pageOf(rule string) string {
	heading := regexp.MustCompile("(?m)^#+ `?" + regexp.QuoteMeta(rule) + "`?\r?$")
	others, _ := filepath.Glob("docs/*.md") // the pattern is valid
	for i, name := range append([]string{lintPage}, others...) {
		page, err := os.ReadFile(name)
		switch {
		case err != nil || !heading.Match(page):
		case i == 0:
			return ""
		default:
			return filepath.Base(name)
		}
	}
	return ""
}
