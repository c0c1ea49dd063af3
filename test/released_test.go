package test

// What a release accepted, every later one must. The files named for a release's commit, here
// in testdata/released and in script/, were recorded from that release. Never edit them.

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestReleasedFlagsAreStillAccepted(t *testing.T) {
	t.Parallel()
	lists, err := filepath.Glob("testdata/released/*.flags")
	if err != nil || len(lists) == 0 {
		t.Fatalf("no list of flags: %v", err)
	}
	for _, list := range lists {
		for line := range strings.Lines(testkit.Read(t, list)) {
			command, flags, _ := strings.Cut(line, ":")
			// Flags are read in order, so the first that is refused must be the last.
			args := strings.Fields(command + flags + " --never-released")
			run(t, t.TempDir(), args...).Want(t, 2, "not defined: -never-released")
			for _, flag := range args {
				if strings.HasPrefix(flag, "--format=") {
					result := run(t, t.TempDir(), append(strings.Fields(command), flag, "a", "b", "c", "d")...)
					if strings.Contains(result.Stderr, "--format") {
						t.Errorf("%s %s: %s", command, flag, result.Stderr)
					}
				}
			}
		}
	}
}

// includes checks that stdout has every field of a recorded JSON report, with the recorded value.
func includes(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: includes FILE")
	}
	var got, recorded any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &got))
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &recorded))
	if lacking := firstLacking(got, recorded, "report"); lacking != "" {
		ts.Fatalf("%s is not as in %s", lacking, args[0])
	}
}

// wordingFields hold sentences, which may change from release to release.
var wordingFields = []string{"message", "next", "text", "reason", "note"}

// firstLacking names a part of recorded that got lacks, or is "". Fields and list items may have been added.
func firstLacking(got, recorded any, at string) string {
	switch recorded := recorded.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range recorded {
			if _, isText := fields[name].(string); isText && slices.Contains(wordingFields, name) {
				continue
			}
			if lacking := firstLacking(fields[name], value, at+"."+name); lacking != "" {
				return lacking
			}
		}
	case []any:
		items, isList := got.([]any)
		for _, wanted := range recorded {
			if !slices.ContainsFunc(items, func(item any) bool { return firstLacking(item, wanted, at) == "" }) {
				text, _ := json.Marshal(wanted)
				return at + ": " + string(text)
			}
		}
		if !isList {
			return at
		}
	default:
		if got != recorded {
			return at
		}
	}
	return ""
}
