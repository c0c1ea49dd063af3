package config

import (
	"path"
	"reflect"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Default is the config of a project that has none.
func Default() *Config {
	entry := NewEntry()
	entry.Group, entry.From, entry.To = "templates", "kustomize/*", "templates/cluster-template-{name}.yaml"
	return &Config{Version: Version, Targets: []Entry{entry}}
}

// Parse reads a config and reports all that is wrong with its form.
func Parse(file string, data []byte) (*Config, error) {
	documents, err := manifest.Decode(file, data)
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return nil, finding.In(file, "the config is empty").Then("add a targets list, or delete the file")
	case len(documents) > 1:
		return nil, finding.At(manifest.PosOf(file, documents[1]), "the config has a second document").
			Then("merge the two documents into one")
	}
	if repeated := manifest.DuplicateKeys(file, documents[0]); len(repeated) > 0 {
		return nil, finding.Join(repeated)
	}
	cfg := &Config{File: file, node: manifest.Expand(documents[0])}
	// The version comes first: a later one may have keys that are unknown here.
	if version := manifest.Text(cfg.node, "version"); version != "" && version != strconv.Itoa(Version) {
		return nil, finding.At(cfg.Pos("version"), "this template-gen reads version %d of the config, not %.20q",
			Version, version).
			Then("upgrade template-gen, or write version: %d", Version)
	}
	if problems := checkShape(file, "the config", cfg.node, reflect.TypeFor[Config]()); len(problems) > 0 {
		return nil, finding.Join(problems)
	}
	if err := cfg.node.Decode(cfg); err != nil {
		return nil, finding.In(file, "%v", err)
	}
	if err := cfg.readEntries(); err != nil {
		return nil, err
	}
	return cfg, nil
}

func (c *Config) readEntries() error {
	var problems []*finding.Finding
	c.Targets = nil
	for _, node := range manifest.Items(manifest.Get(c.node, "targets")) {
		entry := NewEntry()
		entry.file, entry.node = c.File, inherit(node, manifest.Get(c.node, "defaults"))
		if err := entry.node.Decode(&entry); err != nil {
			return finding.At(entry.Pos(), "%v", err)
		}
		entry.cleanPaths()
		problems = append(problems, entry.check(node)...)
		c.Targets = append(c.Targets, entry)
	}
	return finding.Join(finding.Merge(problems))
}

var (
	sourceKeys   = []string{"from", "concat", "file", "run", "describe"}
	runKeys      = []string{"outputs", "reads", "timeout"}
	keepOnlyKeys = []string{"keep", "group", "profile", "exclude"}
	// A page inherits only these keys, since the other defaults are meant for templates.
	pageDefaults = []string{"group", "profile", "committed", "descriptions"}
	pageKeys     = append([]string{"describe", "to", "exclude", "header"}, pageDefaults...)
)

// inherit adds to an entry the defaults that apply to it.
func inherit(entry, defaults *yaml.Node) *yaml.Node {
	has := func(key string) bool { return manifest.Get(entry, key) != nil }
	isDefault := func(key string) bool { return manifest.Get(defaults, key) != nil }
	hasSource := slices.ContainsFunc(sourceKeys, has)
	defaultsBuild := isDefault("to") && slices.ContainsFunc(sourceKeys, isDefault)
	keepOnly := has("keep") && !hasSource && !has("to") && !defaultsBuild
	merged := &yaml.Node{Kind: yaml.MappingNode, Line: entry.Line, Content: slices.Clone(entry.Content)}
	for key, value := range manifest.Fields(defaults) {
		switch name := key.Value; {
		case has(name):
		case hasSource && slices.Contains(sourceKeys, name):
		case hasSource && !has("run") && slices.Contains(runKeys, name):
		case keepOnly && !slices.Contains(keepOnlyKeys, name):
		case has("describe") && !slices.Contains(pageDefaults, name):
		default:
			merged.Content = append(merged.Content, key, value)
		}
	}
	return merged
}

func (e *Entry) cleanPaths() {
	paths := []*string{&e.From, &e.File, &e.To}
	for _, list := range [][]string{e.Concat, e.Exclude, e.Keep, e.Outputs, e.Reads} {
		for i := range list {
			paths = append(paths, &list[i])
		}
	}
	for _, p := range paths {
		if *p != "" {
			*p = path.Clean(*p)
		}
	}
}
