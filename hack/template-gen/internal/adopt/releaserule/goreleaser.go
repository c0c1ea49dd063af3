package releaserule

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

func (r *reader) followGoReleaser(ctx context.Context) []run {
	file, commands := r.goReleaserCommands("")
	written := r.ci.RunJob(func(j shell.Job) {
		j.Run(ctx, makefile.Command{Target: makefile.Target{Dir: "."}, Text: commands, Env: r.ciEnvironment()})
	})
	return []run{r.newRun(ctx, "goreleaser", file, written.Files)}
}

// goReleaserCommands returns commands that run the hooks of GoReleaser's config and upload its extra files.
// given is the value of --config, or "".
func (r *reader) goReleaserCommands(given string) (file, commands string) {
	found := r.Tree.Glob(cmp.Or(given, ".goreleaser.y*ml"))
	if len(found) == 0 {
		return "", ""
	}
	settings := r.readYAML(found[0])
	for _, variable := range manifest.Items(manifest.Get(settings, "env")) {
		name, value, _ := strings.Cut(variable.Value, "=")
		commands += "export " + name + "=" + strconv.Quote(value) + "\n"
	}
	for _, hook := range manifest.Items(manifest.Get(settings, "before", "hooks")) {
		commands += cmp.Or(hook.Value, manifest.Text(hook, "cmd")) + "\n"
	}
	commands = goReleaserField().ReplaceAllStringFunc(commands, goReleaserValue)
	for _, extra := range manifest.Items(manifest.Get(settings, "release", "extra_files")) {
		glob := goReleaserField().ReplaceAllStringFunc(manifest.Text(extra, "glob"), goReleaserValue)
		name := goReleaserField().ReplaceAllStringFunc(manifest.Text(extra, "name_template"), goReleaserValue)
		commands += upload(glob, name)
	}
	return found[0], commands
}

var goReleaserField = memo.Regexp(`\{\{.*?\}\}`)

func goReleaserValue(written string) string {
	field := strings.Trim(written, "{} ")
	switch variable, isVariable := strings.CutPrefix(field, ".Env."); {
	case field == ".Tag":
		return sampleVersion
	case field == ".Version", strings.HasPrefix(field, "trimprefix .Version"):
		return sampleNumber
	case isVariable && !strings.Contains(variable, " "):
		return placeholder.For(variable)
	}
	return unknown.Expression(field)
}
