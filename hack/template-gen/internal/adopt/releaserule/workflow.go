package releaserule

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// This file follows the GitHub workflows that run for a tag or a release.

func (r *reader) followWorkflows(ctx context.Context) (runs []run) {
	for _, file := range r.Tree.Glob(".github/workflows/*") {
		workflow := r.readYAML(file)
		if !isForReleases(file, workflow) {
			continue
		}
		written := r.ci.RunJob(func(commands shell.Job) {
			j := &job{Job: commands, reader: r, outputs: map[string]string{}, callers: []string{file}}
			j.runWorkflow(ctx, workflow)
		}).Files
		if found := r.newRun(ctx, survey.Stem(file), file, written); len(found.components) > 0 {
			runs = append(runs, found)
		} else if slices.ContainsFunc(written, mayBeUploadedComponents) {
			r.unfollowed = file
		}
	}
	return runs
}

// mayBeUploadedComponents is also true for a glob such as out/*, if nothing was seen to write there.
func mayBeUploadedComponents(file shell.File) bool {
	return file.IsAsset && (survey.IsComponentsName(file.Name) || tree.Match(path.Base(file.Name), "components.yaml"))
}

// readYAML returns a file's document, or nil.
func (r *reader) readYAML(name string) *yaml.Node {
	documents, err := manifest.Decode(name, []byte(r.ReadText(name)))
	if err != nil || len(documents) == 0 || !manifest.IsYAMLName(name) {
		return nil
	}
	return manifest.Expand(documents[0])
}

func isForReleases(file string, workflow *yaml.Node) bool {
	name := survey.Stem(file)
	events := manifest.Get(workflow, "on")
	isTriggered := manifest.Get(events, "push", "tags") != nil || manifest.Get(events, "release") != nil
	isNamed := strings.Contains(name, "release") && manifest.Get(events, "pull_request") == nil
	return (isTriggered || isNamed) && !survey.HasOtherPurpose(name)
}

func defaultDir(node *yaml.Node) string {
	return manifest.Text(node, "defaults", "run", "working-directory")
}

// job is the job of a workflow that is being followed. New files stay for later jobs, as artifacts would.
type job struct {
	shell.Job
	reader   *reader
	workflow *yaml.Node
	dir      string
	env      map[string]string
	outputs  map[string]string // by their expression, as in steps.version.outputs.tag or inputs.tag
	callers  []string          // the workflows and actions that are being followed
	unsure   bool              // the step that uses this action may not run
}

// The repository's name is a sample too, which shows where an image depends on it.
const (
	sampleOwner      = "sample-owner"
	sampleRepository = sampleOwner + "/sample-repository"
)

func (r *reader) ciEnvironment() map[string]string {
	return map[string]string{
		"GITHUB_REF":              "refs/tags/" + sampleVersion,
		"GITHUB_REF_TYPE":         "tag",
		"GITHUB_REF_NAME":         sampleVersion,
		"GITHUB_REPOSITORY":       sampleRepository,
		"GITHUB_REPOSITORY_OWNER": sampleOwner,
		"GITHUB_WORKSPACE":        r.Tree.Root(),
		"GITHUB_ENV":              shell.EnvFile,
		"GITHUB_OUTPUT":           shell.OutputFile,
	}
}

func (j *job) runWorkflow(ctx context.Context, workflow *yaml.Node) {
	j.workflow = workflow
	for name, definition := range manifest.Fields(manifest.Get(workflow, "jobs")) {
		j.run(ctx, name.Value, definition)
	}
}

func (j *job) run(ctx context.Context, name string, definition *yaml.Node) {
	if survey.HasOtherPurpose(name) || failsAtATag().MatchString(manifest.Text(definition, "if")) {
		return
	}
	j.Checkout()
	j.env = j.reader.ciEnvironment()
	j.env = j.with(manifest.Get(j.workflow, "env"))
	j.env = j.with(manifest.Get(definition, "env"))
	j.dir = cmp.Or(defaultDir(definition), defaultDir(j.workflow))
	j.callWorkflow(ctx, definition)
	j.runSteps(ctx, definition)
	for key, value := range manifest.Fields(manifest.Get(definition, "outputs")) {
		j.outputs["needs."+name+".outputs."+key.Value] = j.expand(value.Value, j.env)
	}
}

func (j *job) runSteps(ctx context.Context, definition *yaml.Node) {
	for _, step := range manifest.Items(manifest.Get(definition, "steps")) {
		if !failsAtATag().MatchString(manifest.Text(step, "if")) {
			j.step(ctx, step)
		}
	}
}

// failsAtATag is a condition that is false where a release is made.
var failsAtATag = memo.Regexp(`^[^|]*(event_name == .pull_request|!startsWith\(github.ref, .refs/tags|` +
	`ref_type == .branch|ref_type != .tag)[^|]*$`)

// with returns the job's environment with the variables of an env key.
func (j *job) with(variables *yaml.Node) map[string]string {
	env := maps.Clone(j.env)
	for name, value := range manifest.Fields(variables) {
		env[name.Value] = j.expand(value.Value, j.env)
	}
	return env
}

// holdsAtATag is a condition that is true where a release is made. After any other, a step may not run.
var holdsAtATag = memo.Regexp(`^[^!]*(refs/tags|ref_type|github\.repository|success\(|always\(|` +
	`releases?_created|event_name (!= .pull_request|== .push|== .release))[^!]*$|^$`)

func (j *job) step(ctx context.Context, step *yaml.Node) {
	env := j.with(manifest.Get(step, "env"))
	text := func(keys ...string) string { return j.expand(manifest.Text(step, keys...), env) }
	command := makefile.Command{
		Target: makefile.Target{Dir: path.Clean(cmp.Or(text("working-directory"), j.dir))},
		Text:   text("run"),
		Env:    env,
		Unsure: j.unsure || !holdsAtATag().MatchString(manifest.Text(step, "if")),
	}
	j.callAction(ctx, step, command)
	if action, _, isAction := strings.Cut(manifest.Text(step, "uses"), "@"); isAction {
		command.Target.Dir, command.Unsure = ".", false
		command.Text = j.commandsOf(action, func(input string) string { return text("with", input) })
	}
	j.Run(ctx, command)
	maps.Copy(j.env, j.TakeValues(shell.EnvFile))
	for name, value := range j.TakeValues(shell.OutputFile) {
		j.outputs["steps."+manifest.Text(step, "id")+".outputs."+name] = value
	}
}

// commandsOf returns commands that do what an action does for a release.
func (j *job) commandsOf(action string, input func(name string) string) string {
	switch {
	case action == "docker/metadata-action":
		return imageMetadata(input("images"), input("tags")+"\n"+input("flavor"))
	case action == "goreleaser/goreleaser-action":
		return "goreleaser " + input("args")
	case strings.Contains(path.Base(action), "release") && input("file_glob") == "true":
		return upload(input("file"), "")
	case strings.Contains(path.Base(action), "release"):
		return upload(input("files")+input("artifacts")+input("file")+input("asset_path"), input("asset_name"))
	}
	return ""
}

var (
	hasAffix      = memo.Regexp(`(?m)^(pre|suf)fix=`)
	semverPattern = memo.Regexp(`type=semver,pattern=(\w*)\{\{ ?(version|raw) ?\}\}`)
)

// imageMetadata returns commands that set the outputs of docker/metadata-action, whose version often lacks the v.
func imageMetadata(images, rules string) string {
	name, _, _ := strings.Cut(strings.TrimSpace(images), "\n")
	tag := sampleVersion
	switch found := semverPattern().FindStringSubmatch(rules); {
	case hasAffix().MatchString(rules):
		return ""
	case found != nil:
		tag = found[1] + map[string]string{"version": sampleNumber, "raw": sampleVersion}[found[2]]
	case strings.Contains(rules, "type=") && !strings.Contains(rules, "event=tag"):
		return ""
	}
	return "printf 'version=%s\\ntags=%s\\n' '" + tag + "' '" + name + ":" + tag + "' > $GITHUB_OUTPUT\n"
}

// upload returns commands that publish a list of globs, or one file under another name.
func upload(globs, name string) (commands string) {
	for _, glob := range strings.Fields(strings.ReplaceAll(globs, ",", " ")) {
		if excluded, isExclusion := strings.CutPrefix(glob, "!"); isExclusion {
			commands += "rm " + shell.AssetsDir + "/" + path.Base(excluded) + "\n"
		} else {
			commands += "cp " + glob + " " + shell.AssetsDir + "/" + name + "\n"
		}
	}
	return commands
}

var (
	expression = memo.Regexp(`\$\{\{.*?\}\}`)
	// versionLabel is another way to read the version that docker/metadata-action gives.
	versionLabel = memo.Regexp(`^fromJSON\((.*)\.json\)\.labels\['org.opencontainers.image.version'\]$`)
	// givenTag is a value with which a person, an event or a job that init cannot follow names the release.
	givenTag = memo.Regexp(`^(inputs|needs|github\.event)\.([\w.-]*[._-])?(?i:tag|tag_name)$|^steps\..*\.tag_name$`)
	// givenVersion is an input that may lack the v.
	givenVersion = memo.Regexp(`^(?:github\.event\.)?inputs\.([\w-]*(?i:version))$`)
	bareExample  = memo.Regexp(`(^|[^\w.])(\d+\.\d+\.\d|X\.Y\.Z)|(without|no) (the |a )?(leading )?.?v\b`)
)

// expand fills in the ${{ }} in a text. Those that only CI knows become markers.
func (j *job) expand(text string, env map[string]string) string {
	return expression().ReplaceAllStringFunc(text, func(written string) string {
		name, _, _ := strings.Cut(strings.Trim(written, "${} "), " || ") // the first choice is there at a release
		name = versionLabel().ReplaceAllString(name, "$1.version")
		variable := strings.TrimPrefix(name, "env.")
		if property, isContext := strings.CutPrefix(name, "github."); isContext {
			variable = "GITHUB_" + strings.ToUpper(property)
		}
		if value, isSet := env[variable]; isSet {
			return value
		}
		value := cmp.Or(j.outputs[name], unknown.Expression(name))
		switch input := givenVersion().FindStringSubmatch(name); {
		case !unknown.In(value):
		case input != nil && j.lacksV(input[1]):
			return sampleNumber
		case input != nil, givenTag().MatchString(name):
			return sampleVersion
		}
		return value
	})
}

// lacksV reports whether the description or the default of an input shows a version without its v.
func (j *job) lacksV(input string) bool {
	declared := manifest.Get(j.workflow, "on", "workflow_dispatch", "inputs", input)
	return bareExample().MatchString(manifest.Text(declared, "description") + " " + manifest.Text(declared, "default"))
}
