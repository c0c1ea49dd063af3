package config

import "go.yaml.in/yaml/v3"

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
