package releaserule

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// followMakefiles follows the Makefile at the top. If that writes no components, each provider may have its own.
func (r *reader) followMakefiles(ctx context.Context) []run {
	runs := r.followMakefile(ctx, ".")
	if hasComponents(runs) {
		return runs
	}
	for _, dir := range r.MakefileDirs {
		if dir != "." && !survey.HasOtherPurpose(dir) {
			runs = append(runs, r.followMakefile(ctx, dir)...)
		}
	}
	return runs
}

// followMakefile follows the goal release. If that is not a whole release, it follows each goal that may.
func (r *reader) followMakefile(ctx context.Context, dir string) (runs []run) {
	read, err := r.ci.Makefile(ctx, makefile.Call{Dir: dir})
	if err != nil { // the search for outputs has warned of it
		return nil
	}
	valueOf := func(name string) string { return strings.TrimSpace(unknown.WithoutUnset(read.Value(name))) }
	call := makefile.Call{Dir: dir, Env: versionVariables()}
	for name := range call.Env {
		if isBareVersion(valueOf(name)) { // whoever passes a version keeps to the form of the default
			call.Env[name] = sampleNumber
		}
	}
	production := cmp.Or(valueOf("PROD_REGISTRY"), valueOf("PRODUCTION_REGISTRY"))
	whole := r.followInProduction(ctx, call, "release", production)
	isMetadata := func(file shell.File) bool { return path.Base(file.Name) == config.MetadataName }
	if len(whole.components) > 0 && slices.ContainsFunc(whole.files, isMetadata) {
		return []run{whole}
	}
	for _, name := range read.Targets() {
		namesComponents := !survey.HasOtherPurpose(name) && strings.Contains(read.Recipe(name).Text(), "components")
		if isReleaseName(name) || namesComponents {
			runs = append(runs, r.followInProduction(ctx, call, name, production))
		}
	}
	return runs
}

// followInProduction follows a goal, with the production registry as REGISTRY if the goal does not use it by itself.
func (r *reader) followInProduction(ctx context.Context, call makefile.Call, goal, registry string) run {
	plain := r.followGoal(ctx, call, goal)
	if registry == "" || len(plain.components) == 0 || plain.publishesTo(registry) {
		return plain
	}
	call.Args = []string{"REGISTRY=" + registry}
	if other := r.followGoal(ctx, call, goal); other.publishesTo(registry) {
		return other
	}
	return plain
}

func (r *reader) followGoal(ctx context.Context, call makefile.Call, goal string) run {
	call.Args = append(call.Args, goal)
	read, err := r.ci.Makefile(ctx, call)
	if err != nil {
		return run{}
	}
	return r.newRun(ctx, goal, r.MakefileIn(call.Dir), r.ci.Run(ctx, read.Make(goal)).Files)
}

// publishesTo reports whether a run's images can be published, and one is in a registry.
func (r run) publishesTo(registry string) bool {
	images := slice.FlatMap(r.components, func(c *components) []string { return slices.Collect(maps.Values(c.images)) })
	isThere := func(image string) bool { return strings.Contains(image, strings.TrimPrefix(registry, dockerHub)) }
	return r.isPublishable() && slices.ContainsFunc(images, isThere)
}

// versionVariables are the names under which a maintainer passes the version.
func versionVariables() map[string]string {
	const v = sampleVersion
	return map[string]string{"RELEASE_TAG": v, "RELEASE_VERSION": v, "VERSION": v, "TAG": v}
}
