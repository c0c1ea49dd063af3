package processor

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/child"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

const (
	protocolVersion = 1
	defaultTimeout  = 30 * time.Second
)

// request is what a plugin reads on stdin. docs/processors.md is the specification.
type request struct {
	Version   int            `json:"version"`
	Operation string         `json:"operation"`
	File      string         `json:"file"`
	Template  string         `json:"template"`
	Values    map[string]any `json:"values"`
}

// response is what a plugin prints on stdout.
type response struct {
	Version   int `json:"version"`
	Variables []struct {
		Name     string `json:"name"`
		Required bool   `json:"required"`
		Default  string `json:"default"`
		Line     int    `json:"line"`
	} `json:"variables"`
	Output *string `json:"output"`
	Error  *struct {
		Message string `json:"message"`
		Line    int    `json:"line"`
	} `json:"error"`
}

// plugin is a program that the config declares.
type plugin struct{ program child.Program }

func newPlugin(choice Choice, declared config.Processor, c Catalog) plugin {
	program := programFor(choice, c.NoExec)
	program.Command, program.Dir = declared.Command, c.Root
	if declared.Timeout > 0 {
		program.Timeout = declared.Timeout
	}
	return plugin{program}
}

func programFor(choice Choice, noExec bool) child.Program {
	role := fmt.Sprintf("the processor %q", choice.Name)
	return child.Program{Role: role, Timeout: defaultTimeout, NoExec: noExec, Pos: choice.Pos}
}

func (p plugin) Variables(ctx context.Context, t Template) ([]vars.Variable, error) {
	answer, err := p.call(ctx, "variables", t, nil)
	if err != nil {
		return nil, err
	}
	listed := listing{}
	for _, v := range answer.Variables {
		if v.Name == "" || strings.ContainsFunc(v.Name, func(r rune) bool { return !isNameRune(r) }) {
			return nil, p.protocolError("lists a variable whose name is not letters, digits, _, - and .")
		}
		pos := finding.Pos{File: t.Name, Line: max(0, v.Line)}
		listed.add(vars.Variable{Name: v.Name, Required: v.Required, Default: v.Default}, pos)
	}
	return listed.sorted(), nil
}

func (p plugin) Render(ctx context.Context, t Template, values vars.Values) ([]byte, error) {
	answer, err := p.call(ctx, "render", t, values)
	switch {
	case err != nil:
		return nil, err
	case answer.Output == nil:
		return nil, p.protocolError("answered a render request without an output field")
	}
	return []byte(*answer.Output), nil
}

func (p plugin) call(ctx context.Context, operation string, t Template, values vars.Values) (*response, error) {
	asked, err := json.Marshal(request{protocolVersion, operation, t.Name, string(t.Data), asStrings(values)})
	if err != nil {
		return nil, err
	}
	printed, err := p.program.Output(ctx, bytes.NewReader(append(asked, '\n')), tree.MaxFileSize)
	if err != nil {
		return nil, err
	}
	var answer response
	switch err := json.Unmarshal(printed, &answer); {
	case answer.Version != protocolVersion && answer.Version != 0:
		return nil, p.protocolError(fmt.Sprintf("uses version %d of the protocol", answer.Version))
	case err != nil || answer.Version == 0:
		return nil, child.WithStdout(p.protocolError("did not print a valid response"), printed)
	case answer.Error != nil:
		pos := finding.Pos{File: t.Name, Line: max(0, answer.Error.Line)}
		rejected := finding.At(pos, "%s rejects the template", p.program.Role)
		return nil, child.WithLastLines(rejected, []byte(answer.Error.Message))
	}
	return &answer, nil
}

func (p plugin) protocolError(what string) *finding.Finding {
	return finding.At(p.program.Pos, "%s %s", p.program.Role, what).
		Then(`it must print one JSON object with "version": %d, as docs/processors.md describes`, protocolVersion)
}

// asStrings makes every scalar a string, so that 1.30 and 007 stay as they are written.
func asStrings(values vars.Values) map[string]any {
	return values.Tree(func(node *yaml.Node) any { return node.Value })
}
