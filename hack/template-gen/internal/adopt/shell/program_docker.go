package shell

import (
	"cmp"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

var (
	dockerStage = memo.Regexp(`(?im)^FROM\b.*?(?:\sAS\s+(\S+))?\s*$`)
	dockerRun   = memo.Regexp(`(?m)^(ARG|RUN)\s+(?:--\S+\s+)*(.*)$`)
	dockerCopy  = memo.Regexp(`(?m)^COPY\s.*--from=(\S+)\s+(\S+)\s+(\S+)\s*$`)
	dockerArg   = memo.Regexp(`--build-arg[= ](\w+)=(\S*)`)
	dockerDest  = memo.Regexp(`\s(?:-o|--output)[= ](?:\S*dest=)?([^\s,]+)`)
)

// docker follows `docker build --target STAGE --output DIR`, where that stage copies files from one that runs
// kustomize. It takes the working directory of that other stage to be a copy of the project.
func (m *model) docker(in *invocation, args []string) error {
	flags, _ := options(args, "--target", "--file", "-f")
	file, _ := m.read(resolve(in.dir, cmp.Or(flags["--file"], flags["-f"], "Dockerfile")))
	stages := dockerStages(strings.ReplaceAll(file, "\\\n", " "))
	line := strings.Join(args, " ")
	dest := dockerDest().FindStringSubmatch(line)
	script := ""
	for _, copied := range dockerCopy().FindAllStringSubmatch(stages[flags["--target"]], -1) {
		if from := stages[copied[1]]; dest != nil && strings.Contains(from, "kustomize build") {
			script += dockerCommands(from) + "cp -r " + copied[2] + " " + dest[1] + "/" + copied[3] + "\n"
		}
	}
	if script == "" {
		return errNoModel
	}
	for _, given := range dockerArg().FindAllStringSubmatch(line, -1) {
		in.env[given[1]] = given[2]
	}
	return m.script(in, "sh", script, nil)
}

// dockerStages returns the instructions of each stage by its name.
func dockerStages(file string) map[string]string {
	stages, bodies := map[string]string{}, dockerStage().Split(file, -1)
	for i, head := range dockerStage().FindAllStringSubmatch(file, -1) {
		stages[head[1]] = bodies[i+1]
	}
	return stages
}

// dockerCommands turns a stage's ARG and RUN into a script.
func dockerCommands(stage string) (script string) {
	for _, found := range dockerRun().FindAllStringSubmatch(stage, -1) {
		if found[1] == "RUN" {
			script += "(" + found[2] + "\n)\n"
		} else if strings.Contains(found[2], "=") {
			script += ": ${" + found[2] + "}\n"
		}
	}
	return script
}
