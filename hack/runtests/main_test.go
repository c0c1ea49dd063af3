package main

import (
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestFailuresAreShownAndSkipsListed(t *testing.T) {
	dir := testkit.Project(t, testkit.Files{"go.mod": "module example.test/a\n", "a_test.go": `package a
import "testing"
func TestPasses(t *testing.T) { t.Log("quiet") }
func TestSkips(t *testing.T)  { t.Skip("it needs a program") }
func TestFails(t *testing.T)  { t.Error("loud") }
`})
	var out strings.Builder
	events := testkit.Run(t, testkit.Command(dir, "go", "test", "-vet=off", "-json")).Want(t, 1).Stdout
	summary, err := follow(strings.NewReader(events), &out)
	testkit.Must(t, err)
	if want := "skipped, because it needs a program:\n  TestSkips\n1 passed, 1 failed, 1 skipped\n"; summary != want {
		t.Errorf("got %q, want %q", summary, want)
	}
	if !strings.Contains(out.String(), "loud") || strings.Contains(out.String(), "quiet") {
		t.Errorf("want the output of the failure alone:\n%s", out.String())
	}
}
