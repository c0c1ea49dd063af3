// Package processor fills in the variables of templates. Each template engine has its own file.
//
// A Processor is the engine alone. A Job adds what all of them share: finding the
// values, acting as `clusterctl generate cluster`, and checking that the result is YAML.
package processor

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Processor is a template engine.
type Processor interface {
	Variables(context.Context, Template) ([]vars.Variable, error)
	Render(context.Context, Template, vars.Values) ([]byte, error)
}

// Default is the processor that is used where none is named.
const Default = "envsubst"

// Choice is a processor's name, and its position if it comes from a file.
type Choice struct {
	Name string
	Pos  finding.Pos
}

// Catalog holds the processors that a project can use.
type Catalog struct {
	Config *config.Config
	Root   string // the directory in which plugins run
	NoExec bool
}

// Get returns a processor. It starts no program.
func (c Catalog) Get(choice Choice) (Processor, error) {
	inProcess := map[string]Processor{Default: envsubst{}, "gotemplate": goTemplate{}}
	adapters := map[string]Processor{"ytt": newYtt(choice, c.NoExec), "cue": newCue(choice, c.NoExec)}
	declared, isPlugin := c.Config.Processors[choice.Name]
	pos := c.Config.Pos("processors", choice.Name)
	switch {
	case isPlugin && inProcess[choice.Name] != nil:
		return nil, finding.At(pos, "%s is built in, so a plugin cannot have this name", choice.Name).
			Then("give the plugin another name")
	case isPlugin:
		return newPlugin(Choice{choice.Name, pos}, declared, c), nil
	case inProcess[choice.Name] != nil:
		return inProcess[choice.Name], nil
	case adapters[choice.Name] != nil:
		return adapters[choice.Name], nil
	}
	builtIn := slices.Concat(slices.Sorted(maps.Keys(inProcess)), slices.Sorted(maps.Keys(adapters)))
	names := slices.Concat(builtIn, slices.Sorted(maps.Keys(c.Config.Processors)))
	return nil, finding.At(choice.Pos, "there is no processor %q", choice.Name).
		Then("use one of %s, or declare it under processors in %s", strings.Join(names, ", "), config.FileName).
		Noting(finding.Pos{}, "the nearest is %q", finding.Nearest(choice.Name, names))
}
