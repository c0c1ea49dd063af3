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
		c := &call{ctx: t.Context(), stderr: &stderr, out: report.NewPrinter(&strings.Builder{}), log: report.NewPrinter(&stderr)}
		if err := c.run(args); err != nil {
			t.Fatal(err)
		}
		code, printed := c.exitCode(crash), stderr.String()
		if code != exitFailed || !strings.Contains(printed, "--debug") || strings.Contains(printed, "a user's value") || strings.Contains(printed, "crash_test.go") != (len(args) == 3) {
			t.Errorf("%s ended with %d and:\n%s", args, code, printed)
		}
	}
}
