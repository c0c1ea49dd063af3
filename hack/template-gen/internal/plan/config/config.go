// Package config reads template-gen.yaml. The Go types here are the format:
// their tags name the keys, the allowed words and what each key means.
package config

import (
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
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

// Processor is a plugin that speaks the processor protocol.
type Processor struct {
	Command []string      `yaml:"command" doc:"The program and its arguments. No shell is involved."`
	Timeout time.Duration `yaml:"timeout" doc:"How long one call may take, such as 30s."`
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
