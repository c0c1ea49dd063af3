package main

import (
	"errors"
	"fmt"
	"os"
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
		fmt.Fprintf(&rows, "| [`%[1]s`](#%[1]s) | %s | %s |\n", rule.Name, rule.Severity, rule.Description)
	}
	return before + rulesHeading + rows.String() + "\n" + after, nil
}
