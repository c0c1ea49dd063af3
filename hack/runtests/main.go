// Runtests runs `go test` with its arguments, and ends with a list of the tests that were
// skipped and why, which go test shows only with -v. Under GitHub Actions the list goes
// into the step summary too.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	cmd := exec.Command("go", append([]string{"test", "-json"}, os.Args[1:]...)...)
	cmd.Stderr = os.Stderr
	events, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	summary, err := follow(events, os.Stdout)
	fmt.Print(summary)
	if file, err := os.OpenFile(os.Getenv("GITHUB_STEP_SUMMARY"), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		defer file.Close()
		_, _ = fmt.Fprintf(file, "```text\n%s```\n", summary) // the log has it too
	}
	return errors.Join(err, cmd.Wait())
}

// event is one line of `go test -json`.
type event struct{ Action, Package, Test, Output string }

var logged = regexp.MustCompile(`(?m)^\s+\S+\.go:\d+: (.*\S.*)$`)

// follow prints what go test would without -v, and returns the summary.
func follow(events io.Reader, out io.Writer) (string, error) {
	r := results{output: map[test]string{}, skipped: map[string][]string{}, counts: map[string]int{}}
	for decoder := json.NewDecoder(events); decoder.More(); {
		var e event
		if err := decoder.Decode(&e); err != nil {
			return "", err
		}
		if _, err := io.WriteString(out, r.add(e)); err != nil {
			return "", err
		}
	}
	return r.summary(), nil
}

type test struct{ pkg, name string }

type results struct {
	output  map[test]string     // of the tests that still run
	skipped map[string][]string // by the reason
	counts  map[string]int      // by the action that ended a test
}

// add takes in an event, and returns what to print for it.
func (r results) add(e event) (shown string) {
	this := test{e.Package, e.Test}
	switch {
	case e.Test == "" && e.Action == "fail": // a timeout or a panic leaves its output with tests that never end
		for running, text := range r.output {
			if running.pkg == e.Package {
				shown += text
			}
		}
	case e.Test == "" && e.Output != "PASS\n":
		shown = e.Output
	case e.Test != "" && e.Action == "output":
		r.output[this] += e.Output
	case e.Action == "fail":
		shown = r.output[this]
	case e.Action == "skip":
		reason := "no reason was given"
		for _, match := range logged.FindAllStringSubmatch(r.output[this], -1) {
			reason = match[1]
		}
		r.skipped[reason] = append(r.skipped[reason], e.Test)
	}
	if e.Test != "" && slices.Contains([]string{"pass", "fail", "skip"}, e.Action) {
		r.counts[e.Action]++
		delete(r.output, this)
	}
	return shown
}

func (r results) summary() string {
	var text strings.Builder
	for _, reason := range slices.Sorted(maps.Keys(r.skipped)) {
		names := slices.Sorted(slices.Values(r.skipped[reason]))
		fmt.Fprintf(&text, "skipped, because %s:\n  %s\n", reason, strings.Join(names, "\n  "))
	}
	fmt.Fprintf(&text, "%d passed, %d failed, %d skipped\n", r.counts["pass"], r.counts["fail"], r.counts["skip"])
	return text.String()
}
