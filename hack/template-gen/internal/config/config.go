// Package config reads template-gen.yaml. The Go types here are the format:
// their tags name the keys, the allowed words and what each key means.
package config

import (
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// FileName is the config that is found by walking up from the working directory.
const FileName = "template-gen.yaml"

// OtherFileName is found in its place too.
const OtherFileName = "template-gen.yml"

// Version is the one format version there is.
const Version = 1

// Config is a whole file.
type Config struct {
	Version    int                  `yaml:"version" doc:"The version of this format: 1."`
	Defaults   Entry                `yaml:"defaults" doc:"Target keys that every entry inherits. An entry's own key replaces the inherited one whole."`
	Targets    []Entry              `yaml:"targets" doc:"What to build, and where to write it."`
	Schemas    []Schema             `yaml:"schemas" doc:"The CRDs that lint checks against."`
	Lint       Lint                 `yaml:"lint" doc:"Which findings lint leaves out."`
	Processors map[string]Processor `yaml:"processors" doc:"Processor plugins, by name."`
	Release    *Release             `yaml:"release" doc:"What the release command lays out."`

	// File is the config's name within the project root, or "" if there is none.
	File string `yaml:"-"`
	node *yaml.Node
}

// Entry is one item of targets, with the defaults filled in. It gives one target
// for each source that it matches.
type Entry struct {
	Group          string   `yaml:"group" doc:"A name to select by. Several entries may share it."`
	From           string   `yaml:"from" doc:"A directory or a glob of directories, each with a kustomization or the addon layout."`
	Concat         []string `yaml:"concat" doc:"Instead of from: directories whose outputs are joined in order."`
	File           string   `yaml:"file" doc:"Instead of from: one file, copied or handed to the processor without kustomize."`
	Exclude        []string `yaml:"exclude" doc:"Patterns to leave out. One with a slash is held against the directory's path, one without against its name."`
	To             string   `yaml:"to" doc:"The output. {name} is the source directory's name and {parent} its parent's."`
	DefaultFlavor  string   `yaml:"defaultFlavor" doc:"The name for which -{name} is dropped. It is default unless set."`
	Keep           []string `yaml:"keep" doc:"Hand-written files that match to, so that they are not orphans. Globs are allowed."`
	Committed      bool     `yaml:"committed" doc:"False if git ignores the output: verify builds it and compares nothing."`
	LoadRestrictor string   `yaml:"loadRestrictor" enum:"rootOnly,none" doc:"With none, a kustomization may read files outside its own directory."`
	Order          string   `yaml:"order" enum:"kustomize,source" doc:"With source, objects stay in the order of their sources instead of being sorted."`
	Quotes         string   `yaml:"quotes" enum:"kustomize,keep" doc:"With keep, a ${VAR} scalar that is quoted in its source stays quoted."`
	Remote         bool     `yaml:"remote" doc:"Allow resources from URLs and git repositories."`
	Helm           bool     `yaml:"helm" doc:"Allow helmCharts, which runs helm."`
	Processor      string   `yaml:"processor" doc:"The processor that the built output is run through."`
	Values         Values   `yaml:"values" doc:"The values for the processor."`

	file string
	node *yaml.Node
}

// Values are values by name. They are nodes, so that 1.30 and 007 keep their spelling.
type Values map[string]yaml.Node

// Schema is a file or directory of CRDs. A plain string stands for Path.
type Schema struct {
	Path    string `yaml:"path" doc:"A file or directory, within the module if one is named."`
	Module  string `yaml:"module" doc:"A Go module, as NAME or NAME@VERSION."`
	Modfile string `yaml:"modfile" doc:"The go.mod that pins the module's version. It is go.mod unless set."`
}

// UnmarshalYAML accepts the plain string form too.
func (s *Schema) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		s.Path = node.Value
		return nil
	}
	type fields Schema
	return node.Decode((*fields)(s))
}

// Lint narrows what lint reports.
type Lint struct {
	Disable []string     `yaml:"disable" doc:"Rules to switch off."`
	Ignore  []LintIgnore `yaml:"ignore" doc:"Rules to ignore for some paths."`
}

// LintIgnore drops one rule's findings in some files.
type LintIgnore struct {
	Rule  string   `yaml:"rule" doc:"The rule."`
	Paths []string `yaml:"paths" doc:"Globs of the files in which it is ignored."`
}

// Processor is a plugin that speaks the processor protocol.
type Processor struct {
	Command []string      `yaml:"command" doc:"The program and its arguments. No shell is involved."`
	Timeout time.Duration `yaml:"timeout" doc:"How long one call may take, such as 30s."`
}

// Release sets up the release command.
type Release struct {
	Provider   Provider          `yaml:"provider" doc:"The provider that is released."`
	Metadata   string            `yaml:"metadata" doc:"clusterctl's metadata file. It is metadata.yaml unless set."`
	Templates  []string          `yaml:"templates" doc:"Selectors of the templates to release. Their keep files come too."`
	Components map[string]string `yaml:"components" doc:"The components file's name, and the directory or file that it is made from."`
	Files      []string          `yaml:"files" doc:"Further files and directories. Globs are allowed."`
	Values     Values            `yaml:"values" doc:"Values for the << >> actions in the released files."`
}

// Provider names a Cluster API provider and its release plugin.
type Provider struct {
	Name   string    `yaml:"name" doc:"The provider's name, such as openstack."`
	Type   string    `yaml:"type" doc:"The provider's type, such as infrastructure."`
	Plugin []string  `yaml:"plugin" doc:"The plugin's command. It is template-gen-<name> on PATH unless set."`
	Config yaml.Node `yaml:"config" doc:"The plugin's own settings. The plugin is called when this is set."`
}

// Unrestricted reports whether kustomize's load restrictor is off.
func (e *Entry) Unrestricted() bool { return e.LoadRestrictor == "none" }

// KeepsOrder reports whether objects stay in the order of their sources.
func (e *Entry) KeepsOrder() bool { return e.Order == "source" }

// KeepsQuotes reports whether quoted variables stay quoted.
func (e *Entry) KeepsQuotes() bool { return e.Quotes == "keep" }

// Pos is where one of the entry's keys is written, or else where the entry is.
func (e *Entry) Pos(keys ...string) finding.Pos { return nearestPos(e.file, e.node, keys) }

// Pos is where a value is written, or else the nearest parent that is.
func (c *Config) Pos(keys ...string) finding.Pos { return nearestPos(c.File, c.node, keys) }

func nearestPos(file string, node *yaml.Node, at manifest.Path) finding.Pos {
	for ; len(at) > 0; at = at[:len(at)-1] {
		if key, _ := manifest.Field(at[:len(at)-1].In(node), at[len(at)-1]); key != nil {
			return manifest.PosOf(file, key)
		}
		if item := at.In(node); item != nil {
			return manifest.PosOf(file, item)
		}
	}
	return manifest.PosOf(file, node)
}
