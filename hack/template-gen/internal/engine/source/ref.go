package source

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Role is what a kustomization wants a file or directory for.
type Role int

// The first three roles can name a directory or a git repository.
const (
	Resource Role = iota
	Component
	Plugin   // the config of a generator, transformer or validator
	Patch    // a patch, or a file of replacements
	Settings // other YAML or JSON that kustomize parses
	Data     // bytes for a ConfigMap or Secret
)

func (r Role) mayBeDir() bool { return r <= Plugin }

// Ref is one place where a kustomization names a path or URL, or holds YAML inline.
type Ref struct {
	Role   Role
	Field  manifest.Path // within the kustomization or plugin config
	Pos    finding.Pos
	Value  string // the path or URL; "" if Inline is set
	Inline *YAML

	mayBeLiteral bool // Value may be a Secret's literal in the wrong place
}

// refFinder collects the refs of one kustomization or plugin config.
type refFinder struct {
	file string
	node *yaml.Node
	refs []Ref
	err  error
}

func (f *refFinder) pos(field manifest.Path) finding.Pos {
	line, _ := locate(f.node, field)
	return finding.Pos{File: f.file, Line: line}
}

func (f *refFinder) add(role Role, value string, field ...string) {
	if value != "" {
		mayBeLiteral := (role == Data || strings.Contains(value, "=")) && secret.Covers(f.node, field)
		ref := Ref{Role: role, Field: field, Pos: f.pos(field), Value: value, mayBeLiteral: mayBeLiteral}
		f.refs = append(f.refs, ref)
	}
}

func (f *refFinder) addAll(role Role, values []string, field ...string) {
	for i, value := range values {
		entry := manifest.Path(field).Index(i)
		if value == "" && role != Data {
			f.err = finding.At(f.pos(entry), "%s has an empty entry", field[len(field)-1]).Then("remove it")
		}
		f.add(role, value, entry...)
	}
}

func (f *refFinder) addInline(role Role, text string, field ...string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	_, node := locate(f.node, field)
	inline, err := parseInline(f.file, text, node)
	if err != nil {
		f.err = err
		return
	}
	f.refs = append(f.refs, Ref{Role: role, Field: field, Pos: f.pos(field), Inline: inline})
}

// addEither adds an entry that kustomize tries as YAML first, and then as a path.
func (f *refFinder) addEither(role Role, value string, field ...string) {
	// What is meant as YAML gets YAML's errors, and not those of a missing file.
	meantAsYAML := strings.Contains(value, "\n") || strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}")
	if meantAsYAML && !remote.IsHTTP(value) {
		f.addInline(role, value, field...)
	} else if err := manifest.CheckLimits(f.file, []byte(value)); err != nil {
		f.err = err
	} else if _, err := resource.NewFactory(nil).SliceFromBytes([]byte(value)); err == nil {
		f.addInline(role, value, field...)
	} else {
		f.add(role, value, field...)
	}
}

func (f *refFinder) addPairSources(sources types.KvPairSources, field ...string) {
	at := manifest.Path(field)
	for i, entry := range sources.FileSources {
		if _, file, hasKey := strings.Cut(entry, "="); hasKey {
			entry = file
		}
		f.add(Data, entry, at.Key("files").Index(i)...)
	}
	f.addAll(Data, sources.EnvSources, at.Key("envs")...)
	f.add(Data, sources.EnvSource, at.Key("env")...)
}

func (f *refFinder) addReplacements(replacements []types.ReplacementField) {
	for i, replacement := range replacements {
		f.add(Patch, replacement.Path, "replacements", strconv.Itoa(i), "path")
	}
}

func (f *refFinder) addPatches(patches []types.Patch, field string) {
	for i, patch := range patches {
		f.add(Patch, patch.Path, field, strconv.Itoa(i), "path")
		f.addInline(Patch, patch.Patch, field, strconv.Itoa(i), "patch")
	}
}

func (f *refFinder) addPlugins(entries []string, field string) {
	for i, entry := range entries {
		f.addEither(Plugin, entry, field, strconv.Itoa(i))
	}
}

func (k *Kustomization) findRefs() ([]Ref, error) {
	f, spec := refFinder{file: k.File, node: k.node}, &k.Spec
	f.addAll(Resource, spec.Resources, "resources")
	f.addAll(Resource, spec.Bases, "bases")
	f.addAll(Component, spec.Components, "components")
	f.addAll(Settings, spec.Configurations, "configurations")
	f.addAll(Settings, spec.Crds, "crds")
	f.add(Settings, spec.OpenAPI["path"], "openapi", "path")
	for i, generator := range spec.ConfigMapGenerator {
		f.addPairSources(generator.KvPairSources, "configMapGenerator", strconv.Itoa(i))
	}
	for i, generator := range spec.SecretGenerator {
		f.addPairSources(generator.KvPairSources, "secretGenerator", strconv.Itoa(i))
	}
	for i, chart := range spec.HelmCharts {
		f.add(Settings, chart.ValuesFile, "helmCharts", strconv.Itoa(i), "valuesFile")
		f.addAll(Settings, chart.AdditionalValuesFiles, "helmCharts", strconv.Itoa(i), "additionalValuesFiles")
	}
	for i, patch := range spec.PatchesStrategicMerge {
		f.addEither(Patch, string(patch), "patchesStrategicMerge", strconv.Itoa(i))
	}
	f.addPatches(spec.Patches, "patches")
	f.addPatches(spec.PatchesJson6902, "patchesJson6902")
	f.addReplacements(spec.Replacements)
	f.addPlugins(spec.Generators, "generators")
	f.addPlugins(spec.Transformers, "transformers")
	f.addPlugins(spec.Validators, "validators")
	return f.refs, f.err
}
