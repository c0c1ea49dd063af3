package processor

import (
	"context"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// cue injects the values into CUE's @tag attributes.
type cue struct{ adapter }

func newCue(choice Choice, noExec bool) cue {
	program := programFor(choice, noExec)
	program.Install = "install it with `go install cuelang.org/go/cmd/cue@v0.17.1`, or from https://cuelang.org/"
	program.Env = []string{"CUE_REGISTRY=none"} // no import is fetched
	return cue{adapter{program, "template.cue"}}
}

// Variables reads the text, since cue has no command that lists tags.
func (cue) Variables(_ context.Context, t Template) ([]vars.Variable, error) {
	// The last starred value since the line's start, or since the tag before.
	token := regexp.MustCompile(`\*\s*("(?:[^"\\]|\\.)*"|[\w.-]+)|@tag\(\s*(\w+)|"(?:[^"\\]|\\.)*"|//.*`)
	listed := listing{}
	for i, line := range strings.Split(string(t.Data), "\n") {
		pos := finding.Pos{File: t.Name, Line: i + 1}
		fallback := ""
		for _, match := range token.FindAllStringSubmatch(line, -1) {
			if match[1] != "" {
				fallback = match[1]
			} else if match[2] != "" {
				use := vars.Variable{Name: match[2], Required: fallback == "", Default: strings.Trim(fallback, `"`)}
				listed.add(use, pos)
				fallback = ""
			}
		}
	}
	return listed.sorted(), nil
}

func (c cue) Render(ctx context.Context, t Template, values vars.Values) ([]byte, error) {
	variables, _ := c.Variables(ctx, t)
	command := []string{"cue", "export", c.copy, "--out", "yaml"}
	for _, v := range variables { // cue refuses a tag that the file lacks
		if _, isSet := values[v.Name]; isSet {
			command = append(command, "--inject="+v.Name+"="+values.Text(v.Name))
		}
	}
	c.program.Command = command
	printed, err := c.run(ctx, t, vars.Unset(variables, values), nil)
	if err != nil {
		return nil, err
	}
	// CUE has one value where YAML has a stream, so a list stands for its documents.
	documents, err := manifest.Decode(t.Name, printed)
	if err != nil || len(documents) != 1 || documents[0].Kind != yaml.SequenceNode {
		return printed, nil
	}
	return encodeStream(documents[0].Content)
}
