package cli

import (
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/report"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func TestACrashOffersItsStack(t *testing.T) {
	crash := func() (err error) {
		defer func() { err = finding.Crash(recover()) }()
		panic("a user's value")
	}()
	for _, args := range [][]string{{"completion", "bash"}, {"completion", "bash", "--debug"}} {
		var stderr strings.Builder
		out, log := report.NewPrinter(&strings.Builder{}), report.NewPrinter(&stderr)
		c := &call{ctx: t.Context(), stderr: &stderr, out: out, log: log}
		if err := c.run(args); err != nil {
			t.Fatal(err)
		}
		code := c.exitCode(crash)
		printed := stderr.String()
		has := func(text string) bool { return strings.Contains(printed, text) }
		wantsStack := len(args) == 3
		if code != exitFailed || !has("--debug") || has("a user's value") || has("crash_test.go") != wantsStack {
			t.Errorf("%s ended with %d and:\n%s", args, code, printed)
		}
	}
}
