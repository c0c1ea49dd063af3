package processor

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// ytt gives the values to Carvel's ytt as data.values.
type ytt struct{ adapter }

func newYtt(choice Choice, noExec bool) ytt {
	program := programFor(choice, noExec)
	program.Install = "install it with `go install carvel.dev/ytt/cmd/ytt@v0.52.0`, or from https://carvel.dev/ytt/"
	return ytt{adapter{program, "template.yaml"}}
}

// Variables reads the text, since ytt can list only values that a schema declares.
func (ytt) Variables(_ context.Context, t Template) ([]vars.Variable, error) {
	use := regexp.MustCompile(`data\.values(?:\.(\w+)|\[["']([\w.-]+)["']\])|` +
		`(get|has)attr\(\s*data\.values\s*,\s*["']([\w.-]+)["']\s*(?:,\s*("[^"]*"|'[^']*'|[^)]+))?`)
	listed := listing{}
	for i, line := range strings.Split(string(t.Data), "\n") {
		pos := finding.Pos{File: t.Name, Line: i + 1}
		line, _, _ = strings.Cut(line, "#!") // a comment
		for _, match := range use.FindAllStringSubmatch(line, -1) {
			name, fallback := cmp.Or(match[1], match[2], match[4]), match[5]
			isRequired := match[3] != "has" && fallback == ""
			listed.add(vars.Variable{Name: name, Required: isRequired, Default: strings.Trim(fallback, `"' `)}, pos)
		}
	}
	return listed.sorted(), nil
}

func (y ytt) Render(ctx context.Context, t Template, values vars.Values) ([]byte, error) {
	variables, _ := y.Variables(ctx, t)
	encoded, err := json.Marshal(asStrings(values))
	if err != nil {
		return nil, err
	}
	y.program.Command = []string{"ytt", "--file", y.copy, "--data-values-file", "-"}
	return y.run(ctx, t, vars.Unset(variables, values), encoded)
}
