package processor

import (
	"context"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Job is one template with its processor and its values.
type Job struct {
	Processor Processor
	Template  Template
	Sources   vars.Sources
	Cluster   vars.Cluster // nil unless it acts as `clusterctl generate cluster`
	Namespace string       // with a Cluster, the namespace that the objects move to, if it is not the Cluster's
	WantsYAML bool         // the result must be YAML; otherwise it may be any text, unless a value is what breaks it
}

// Variables lists the template's variables.
func (j Job) Variables(ctx context.Context) ([]vars.Variable, error) {
	variables, err := j.Processor.Variables(ctx, j.Template)
	j.Cluster.Apply(variables)
	return variables, j.Template.withSourcePositions(err)
}

// Render fills the template in.
func (j Job) Render(ctx context.Context) ([]byte, error) {
	values, err := j.values(ctx)
	var filled []byte
	if err == nil {
		filled, err = j.Processor.Render(ctx, j.Template, values)
	}
	if err == nil {
		filled, err = j.checkAndMove(ctx, filled, values)
	}
	if err != nil {
		return nil, j.Template.withSourcePositions(hideSecrets(err, values))
	}
	return filled, nil
}

func (j Job) values(ctx context.Context) (vars.Values, error) {
	if engine, isEnvsubst := j.Processor.(envsubst); isEnvsubst {
		names, err := engine.names(j.Template)
		return vars.Merge(j.Sources.AsClusterctl(names), j.Cluster.Values(names)), err
	}
	variables, err := j.Processor.Variables(ctx, j.Template)
	names := slice.Map(variables, func(v vars.Variable) string { return v.Name })
	values := vars.Merge(j.Sources.For(names), vars.Typed(j.Cluster))
	// The other processors report missing values themselves.
	if _, isPlugin := j.Processor.(plugin); isPlugin && err == nil {
		err = vars.Missing(j.Template.Name, vars.Unset(variables, values))
	}
	return values, err
}

// hideSecrets hides, in a program's output, the values whose names suggest a secret.
func hideSecrets(err error, values vars.Values) error {
	const shortest = 4 // a shorter one would be found in any text
	var secrets []string
	for name := range values {
		if secret.IsName(name) {
			secrets = slices.AppendSeq(secrets, strings.Lines(values.Text(name)))
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) }) // one may hold another
	for _, problem := range finding.All(err) {
		for i := range problem.Notes {
			note := &problem.Notes[i]
			for _, line := range secrets {
				if value := strings.TrimSpace(line); len(value) >= shortest && note.Pos.File == "" {
					note.Text = hide(note.Text, value)
				}
			}
		}
	}
	return err
}

// hide also finds a secret that is cut off by the end of a shortened line.
func hide(line, value string) string {
	const prefixLength = 12
	line = strings.ReplaceAll(line, value, secret.Hidden)
	if len(value) <= prefixLength {
		return line
	}
	if before, _, found := strings.Cut(line, value[:prefixLength]); found {
		return before + secret.Hidden
	}
	return line
}
