package adopt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// schemas returns the items of the key schemas: the repository's own CRDs, and Cluster API's.
// A config that has the key gets only those for the Docker kinds, which it may have started to use.
func (f *pairing) schemas(before *configFile) (items []string) {
	required := f.clusterAPIRequirement()
	known := before.plan.Config.Schemas
	if !before.mentions("schemas") {
		items = append(slice.Map(f.ownCRDs(), configedit.InFlow), required.coreSchemas()...)
	} else if len(known) == 0 {
		return nil
	}
	hasDocker := slices.ContainsFunc(known, func(schema config.Schema) bool {
		return strings.Contains(schema.Path, "infrastructure/docker")
	})
	if required != nil && !hasDocker && f.usesDockerKinds() {
		items = append(items, required.schema(survey.ClusterAPI+"/test", "infrastructure/docker/config/crd/bases"))
	}
	return items
}

var dockerKind = memo.Regexp(`(?m)^kind: "?(Docker|Dev)(Cluster|Machine|MachinePool)(Template)?\b`)

// usesDockerKinds reports whether a template has objects of the provider that Cluster API has for tests.
func (f *pairing) usesDockerKinds() bool {
	return slices.ContainsFunc(f.Overlays, func(o *survey.Overlay) bool { return dockerKind().MatchString(o.Built) }) ||
		slices.ContainsFunc(f.Files, func(name string) bool {
			return (f.isClaimed(name) || f.isTemplateFile(name)) && dockerKind().MatchString(f.Text[name])
		})
}

// ownCRDs lists the directories of the repository's CRDs. Where a directory also has a leftover
// copy of another's CRD, it lists the files that a kustomization there uses.
func (r *repository) ownCRDs() (names []string) {
	files := r.crdFiles()
	isLeftover := func(name string) bool {
		isUsedNamesake := func(other string) bool { return r.Read[other] && path.Base(other) == path.Base(name) }
		return !r.Read[name] && slices.ContainsFunc(files, isUsedNamesake)
	}
	hasLeftover := slice.Set(slice.Map(slice.Filter(files, isLeftover), path.Dir))
	for _, name := range files {
		if !hasLeftover[path.Dir(name)] {
			names = append(names, path.Dir(name))
		} else if !isLeftover(name) {
			names = append(names, name)
		}
	}
	// Of two CRDs for one kind the first counts, so the tests' come last.
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(oneIf(strings.Contains(a, "test"))-oneIf(strings.Contains(b, "test")), cmp.Compare(a, b))
	})
	return slices.Compact(names)
}

// crdFiles lists the CRDs where controller-gen puts them, or else those in directories named crd or crds.
func (r *repository) crdFiles() []string {
	var generated, others []string
	for _, name := range r.Files {
		dirs, text := strings.Split(path.Dir(name), "/"), r.Text[name]
		isInCRDDir := slices.Contains(dirs, "crds") || slices.Contains(dirs, "crd")
		switch {
		case r.Ignored[name] || slices.Contains(dirs, "testdata"):
		case !strings.Contains(text, "openAPIV3Schema") || !survey.HoldsCRD(text):
		case strings.HasSuffix(path.Dir(name), "crd/bases"):
			generated = append(generated, name)
		case isInCRDDir && !slices.Contains(dirs, "test") && !strings.Contains(text, "{{-"):
			others = append(others, name)
		}
	}
	if len(generated) == 0 {
		return others
	}
	return generated
}

// requirement is the version of Cluster API that a repository uses.
type requirement struct {
	version  string
	pinnedBy map[string]string // the first go.mod that requires each of its modules
}

// clusterAPIRequirement is nil if no go.mod requires Cluster API, or if its CRDs are the repository's own.
func (r *repository) clusterAPIRequirement() *requirement {
	found := &requirement{pinnedBy: map[string]string{}}
	for _, name := range []string{"go.mod", "test/go.mod", "test/e2e/go.mod", "hack/tools/go.mod", "tools/go.mod"} {
		text := []byte(r.ReadText(name))
		if modfile.ModulePath(text) == survey.ClusterAPI {
			return nil
		}
		file, err := modfile.Parse(name, text, nil)
		if err != nil { // it may have a directive that is newer than this program
			file, err = modfile.ParseLax(name, text, nil)
		}
		if err == nil {
			found.add(name, file)
		}
	}
	if found.version == "" {
		return nil
	}
	return found
}

func (q *requirement) add(name string, file *modfile.File) {
	isFirst := q.version == ""
	for _, required := range file.Require {
		module, version := required.Mod.Path, required.Mod.Version
		for _, replaced := range file.Replace {
			if replaced.Old.Path == module {
				version = cmp.Or(replaced.New.Version, version)
			}
		}
		if module == survey.ClusterAPI+"/test" || isFirst && module == survey.ClusterAPI {
			q.pinnedBy[module] = cmp.Or(q.pinnedBy[module], name)
		}
		// The module of the Go types has no CRDs, but tells the version.
		if isFirst && (module == survey.ClusterAPI || module == survey.ClusterAPI+"/api" && q.version == "") {
			q.version = version
		}
	}
}

func (q *requirement) coreSchemas() (items []string) {
	const movedIn = "v1.14" // the release that moved the core CRDs
	if q == nil {
		return nil
	}
	core := "config/crd/bases"
	if semver.Compare(semver.MajorMinor(q.version), movedIn) >= 0 {
		core = "core/" + core
	}
	for _, dir := range []string{core, "bootstrap/kubeadm/config/crd/bases", "controlplane/kubeadm/config/crd/bases"} {
		items = append(items, q.schema(survey.ClusterAPI, dir))
	}
	return items
}

func (q *requirement) schema(module, dir string) string {
	pinnedBy := q.pinnedBy[module]
	if pinnedBy == "" {
		module += "@" + q.version
	}
	item := configedit.Entry{configedit.Text("module", module), configedit.Text("path", dir)}
	if pinnedBy != "" && pinnedBy != "go.mod" {
		item = append(item, configedit.Text("modfile", pinnedBy))
	}
	return item.String()
}
