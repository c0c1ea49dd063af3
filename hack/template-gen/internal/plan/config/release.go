package config

import "go.yaml.in/yaml/v3"

// Release sets up the release command.
type Release struct {
	Provider        Provider           `yaml:"provider" doc:"The provider to release."`
	Metadata        string             `yaml:"metadata" doc:"The path of clusterctl's metadata file. The default is metadata.yaml."`
	Templates       []string           `yaml:"templates" doc:"The groups, outputs or source directories to release, with their keep files. The default is all of them."`
	Components      map[string]Sources `yaml:"components" doc:"The name of each components file, and the directory or file to make it from. A list of sources is joined in order."`
	Images          map[string]string  `yaml:"images" doc:"Container images to replace in the components, as OLD: NEW. NEW may hold << .Version >>."`
	ImagePullPolicy string             `yaml:"imagePullPolicy" enum:"Always,IfNotPresent,Never" doc:"The pull policy for the containers that images matches, or for all containers in the components if images is not set."`
	Files           []ReleaseFile      `yaml:"files" doc:"More files and directories to release: a path, a glob, or from and to."`
	Values          Values             `yaml:"values" doc:"Values for the << >> actions in the released files."`
}

// Provider names a Cluster API provider and its release plugin.
type Provider struct {
	Name   string    `yaml:"name" doc:"The provider's name, such as openstack."`
	Type   string    `yaml:"type" doc:"The provider's type, such as infrastructure."`
	Plugin []string  `yaml:"plugin" doc:"The plugin's command. The default is template-gen-<name> on PATH."`
	Config yaml.Node `yaml:"config" doc:"The plugin's own settings. The plugin runs only if this is set."`
}

// Sources are the directories and files that one components file is made from.
type Sources []string

// UnmarshalYAML accepts one path in place of the list.
func (s *Sources) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*s = Sources{node.Value}
		return nil
	}
	return node.Decode((*[]string)(s))
}

// ReleaseFile is one item of release.files.
type ReleaseFile struct {
	From string `yaml:"from" doc:"A file, a directory or a glob."`
	To   string `yaml:"to" doc:"Its name in the release. The default is its own name."`
}

// UnmarshalYAML accepts a plain string for From.
func (f *ReleaseFile) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		f.From = node.Value
		return nil
	}
	type fields ReleaseFile
	return node.Decode((*fields)(f))
}
