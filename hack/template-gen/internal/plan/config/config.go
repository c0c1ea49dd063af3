// Package config reads template-gen.yaml. The Go types here are the format:
// their tags name the keys, the allowed words and what each key means.
package config

import (
	"path"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// FileName is the config that is found by walking up from the working directory.
const FileName = "template-gen.yaml"

// OtherFileName is the other accepted name of the config.
const OtherFileName = "template-gen.yml"

// Version is the only version of the format.
const Version = 1

// Config is a whole file.
type Config struct {
	Version    int                  `yaml:"version" doc:"The version of this format: 1."`
	Defaults   Entry                `yaml:"defaults" doc:"Keys that every entry of targets inherits. If an entry sets the same key, its value is used and nothing is merged."`
	Targets    []Entry              `yaml:"targets" doc:"What to build, and where to write it."`
	Schemas    []Schema             `yaml:"schemas" doc:"The CRDs that lint checks against."`
	Lint       Lint                 `yaml:"lint" doc:"Which findings lint leaves out."`
	Processors map[string]Processor `yaml:"processors" doc:"Processor plugins, by name."`
	Release    *Release             `yaml:"release" doc:"What the release command lays out."`

	Deprecations string `yaml:"deprecations" enum:"summary,list,off" doc:"How to warn of deprecated kustomization fields: one line for each field (the default), every place, or not at all."`

	// File is the config's name within the project root, or "" if there is none.
	File string `yaml:"-"`
	// Profile is the profile that the command line chose, or "".
	Profile string `yaml:"-"`

	node *yaml.Node
}

// Values are values by name. They are nodes, so that 1.30 and 007 keep their spelling.
type Values map[string]yaml.Node

// Processor is a plugin that speaks the processor protocol.
type Processor struct {
	Command []string      `yaml:"command" doc:"The program and its arguments. No shell is involved."`
	Timeout time.Duration `yaml:"timeout" doc:"How long one call may take, such as 30s."`
}

// Pos is where a value is written, or else the nearest parent that is.
func (c *Config) Pos(keys ...string) finding.Pos { return nearestPos(c.File, c.node, keys) }

// UseProfile chooses the profile whose entries count. "" chooses none.
func (c *Config) UseProfile(name string) error {
	profiles := slice.Unique(slice.Map(c.Targets, func(entry Entry) string { return entry.Profile }))
	known := slice.Without(profiles, func(profile string) bool { return profile == "" })
	c.Profile = name
	if name == "" || slices.Contains(known, name) {
		return nil
	}
	problem := finding.New("no entry of the config has the profile %q", name)
	if len(known) == 0 {
		return problem.Then("remove --profile, or add `profile: %s` to an entry", name)
	}
	return problem.Then("use one of: %s", strings.Join(known, ", "))
}

// Names reports whether schemas, release or processors name a file by its whole path.
func (c *Config) Names(file string) bool {
	var names func(node *yaml.Node) bool
	names = func(node *yaml.Node) bool {
		return node != nil && (path.Clean(node.Value) == file || slices.ContainsFunc(node.Content, names))
	}
	sections := []string{"schemas", "release", "processors"}
	return slices.ContainsFunc(sections, func(key string) bool { return names(manifest.Get(c.node, key)) })
}

func nearestPos(file string, node *yaml.Node, at manifest.Path) finding.Pos {
	if node == nil {
		return finding.Pos{File: file}
	}
	return finding.Pos{File: file, Line: at.Line(node)}
}
