package config

import (
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func FuzzParse(f *testing.F) {
	f.Add(`version: 1
defaults: &d {group: g, processor: envsubst}
targets: [{from: a/*, to: "{name}", keep: [b], values: {A: [1]}}, {<<: *d, concat: [a], to: b, committed: false}, ~]
schemas: [a, {module: m, path: p}]
lint: {ignore: [{rule: r, paths: [p]}]}
processors: {p: {command: [c], timeout: 1s}}
release: {provider: {name: n, config: {}}, components: {a: b}}
`)
	f.Fuzz(func(t *testing.T, text string) {
		cfg, err := Parse(FileName, []byte(text))
		for _, problem := range finding.All(err) {
			if problem.Pos.File != FileName || strings.Contains(problem.Cause, "unmarshal errors") {
				t.Fatalf("an error lacks the file, or is the library's own: %v", problem)
			}
		}
		if err != nil {
			return
		}
		for _, entry := range cfg.Targets {
			if entry.To == "" || entry.From+entry.File == "" && len(entry.Concat) == 0 {
				t.Fatalf("an entry without a source or an output was accepted: %+v", entry)
			}
		}
	})
}
