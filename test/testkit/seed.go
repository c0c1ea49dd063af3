package testkit

import (
	"flag"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Property checks a property on the same inputs in every run. To explore further,
// pass -rapid.seed and -rapid.checks to go test. It sets flags, so t must not be parallel.
func Property(t *testing.T, checks string, property func(*rapid.T)) {
	t.Helper()
	if n, err := strconv.Atoi(checks); err == nil && testing.Short() {
		checks = strconv.Itoa(5 * n) // rapid runs a fifth of them under -short
	}
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": checks, "rapid.nofailfile": "true"} {
		if !given[name] {
			// Through Value, so that the flag still counts as not given for the next test.
			Must(t, flag.Lookup(name).Value.Set(value))
		}
	}
	rapid.Check(t, property)
}
