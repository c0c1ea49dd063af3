package config

import (
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"github.com/bmatcuk/doublestar/v4"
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

// NewEntry is an entry in which no key is set.
func NewEntry() Entry { return Entry{DefaultFlavor: "default", Committed: true} }

// Parse reads a config and reports all that is wrong with its form.
func Parse(file string, data []byte) (*Config, error) {
	documents, err := manifest.Decode(file, data)
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return nil, finding.In(file, "the config is empty").Then("list its targets, or delete it")
	case len(documents) > 1:
		return nil, finding.At(manifest.PosOf(file, documents[1]), "the config has a second document").Then("join the two into one")
	}
	if repeated := manifest.DuplicateKeys(file, documents[0]); len(repeated) > 0 {
		return nil, finding.Join(repeated)
	}
	cfg := &Config{File: file, node: manifest.Expand(documents[0])}
	// The version comes first: a later one may have keys that are unknown here.
	if version := manifest.Text(cfg.node, "version"); version != "" && version != strconv.Itoa(Version) {
		return nil, finding.At(cfg.Pos("version"), "this template-gen reads version %d of the config, not %.20q", Version, version).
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

var sourceKeys = []string{"from", "concat", "file"}

func inherit(entry, defaults *yaml.Node) *yaml.Node {
	has := func(key string) bool { return manifest.Get(entry, key) != nil }
	merged := &yaml.Node{Kind: yaml.MappingNode, Line: entry.Line, Content: slices.Clone(entry.Content)}
	for key, value := range manifest.Fields(defaults) {
		replaced := has(key.Value) || slices.Contains(sourceKeys, key.Value) && slices.ContainsFunc(sourceKeys, has)
		if !replaced {
			merged.Content = append(merged.Content, key, value)
		}
	}
	return merged
}

func (e *Entry) cleanPaths() {
	paths := []*string{&e.From, &e.File, &e.To}
	for _, list := range [][]string{e.Concat, e.Exclude, e.Keep} {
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

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

// check judges an entry that has its defaults. written is the entry without them.
func (e *Entry) check(written *yaml.Node) []*finding.Finding {
	var problems []*finding.Finding
	add := func(f *finding.Finding) { problems = append(problems, f) }

	sources := 0
	for _, given := range []bool{e.From != "", len(e.Concat) > 0, e.File != ""} {
		if given {
			sources++
		}
	}
	if sources != 1 {
		add(finding.At(e.Pos(), "a target has exactly one of from, concat and file, and this one has %d", sources).
			Then("name its source with one of them"))
	}
	if e.To == "" {
		add(finding.At(e.Pos(), "the target has no output").Then("name it with to"))
	}
	for _, name := range placeholder.FindAllString(e.To, -1) {
		if name != "{name}" && name != "{parent}" {
			add(finding.At(e.Pos("to"), "to has the unknown placeholder %s", name).Then("use {name} or {parent}"))
		}
	}
	if manifest.Get(written, "values") != nil && e.Processor == "" {
		add(finding.At(e.Pos("values"), "the values have no processor to use them").Then("add processor: envsubst, or remove them"))
	}
	for key, patterns := range map[string][]string{"from": {e.From}, "exclude": e.Exclude, "keep": e.Keep} {
		for _, pattern := range patterns {
			if !doublestar.ValidatePattern(pattern) {
				add(finding.At(e.Pos(key), "%q is not a valid glob", pattern).Then("close its brackets, or put a backslash before them"))
			}
		}
	}
	return problems
}
