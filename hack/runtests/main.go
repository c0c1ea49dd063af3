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
	type test struct{ pkg, name string }
	output, skipped, counts := map[test]string{}, map[string][]string{}, map[string]int{}
	for decoder := json.NewDecoder(events); decoder.More(); {
		var e event
		if err := decoder.Decode(&e); err != nil {
			return "", err
		}
		this, shown := test{e.Package, e.Test}, ""
		switch {
		case e.Test == "" && e.Action == "fail": // a timeout or a panic leaves its output with tests that never end
			for running, text := range output {
				if running.pkg == e.Package {
					shown += text
				}
			}
		case e.Test == "" && e.Output != "PASS\n":
			shown = e.Output
		case e.Test != "" && e.Action == "output":
			output[this] += e.Output
		case e.Action == "fail":
			shown = output[this]
		case e.Action == "skip":
			reason := "no reason was given"
			for _, match := range logged.FindAllStringSubmatch(output[this], -1) {
				reason = match[1]
			}
			skipped[reason] = append(skipped[reason], e.Test)
		}
		if e.Test != "" && slices.Contains([]string{"pass", "fail", "skip"}, e.Action) {
			counts[e.Action]++
			delete(output, this)
		}
		if _, err := io.WriteString(out, shown); err != nil {
			return "", err
		}
	}
	var summary strings.Builder
	for _, reason := range slices.Sorted(maps.Keys(skipped)) {
		fmt.Fprintf(&summary, "skipped, because %s:\n  %s\n", reason, strings.Join(slices.Sorted(slices.Values(skipped[reason])), "\n  "))
	}
	fmt.Fprintf(&summary, "%d passed, %d failed, %d skipped\n", counts["pass"], counts["fail"], counts["skip"])
	return summary.String(), nil
}
