package releaserule

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file follows a `uses` that names a workflow or a composite action of the same repository.

// localFile returns the file that a job or a step uses, or "". It does not return one that is being followed.
func (j *job) localFile(user *yaml.Node) string {
	name, isLocal := strings.CutPrefix(manifest.Text(user, "uses"), "./")
	candidates := []string{name, path.Join(name, "action.yml"), path.Join(name, "action.yaml")}
	file := slice.Find(candidates, j.reader.Tree.IsFile)
	if !isLocal || slices.Contains(j.callers, file) {
		return ""
	}
	return file
}

// enter returns the job that follows a file, with the inputs that it declares and those that its user gives.
func (j *job) enter(file string, declared, user *yaml.Node, env map[string]string) *job {
	inner := &job{Job: j.Job, reader: j.reader, env: maps.Clone(env), outputs: map[string]string{}}
	inner.callers = append(slices.Clone(j.callers), file)
	for name, input := range manifest.Fields(declared) {
		inner.outputs["inputs."+name.Value] = j.expand(manifest.Text(input, "default"), env)
	}
	for name, value := range manifest.Fields(manifest.Get(user, "with")) {
		inner.outputs["inputs."+name.Value] = j.expand(value.Value, env)
	}
	return inner
}

func (j *job) callWorkflow(ctx context.Context, definition *yaml.Node) {
	if file := j.localFile(definition); file != "" {
		workflow := j.reader.readYAML(file)
		inputs := manifest.Get(workflow, "on", "workflow_call", "inputs")
		j.enter(file, inputs, definition, j.env).runWorkflow(ctx, workflow)
	}
}

// callAction takes the environment and the condition of a step from its command.
func (j *job) callAction(ctx context.Context, step *yaml.Node, command makefile.Command) {
	file := j.localFile(step)
	if file == "" {
		return
	}
	action := j.reader.readYAML(file)
	inner := j.enter(file, manifest.Get(action, "inputs"), step, command.Env)
	inner.unsure = command.Unsure
	inner.runSteps(ctx, manifest.Get(action, "runs"))
	for name, value := range inner.env {
		if value != command.Env[name] { // the action has set it for later steps
			j.env[name] = value
		}
	}
	for name, output := range manifest.Fields(manifest.Get(action, "outputs")) {
		value := inner.expand(manifest.Text(output, "value"), inner.env)
		j.outputs["steps."+manifest.Text(step, "id")+".outputs."+name.Value] = value
	}
}
