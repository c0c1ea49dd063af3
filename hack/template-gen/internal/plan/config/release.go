package config

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Release sets up the release command.
type Release struct {
	Provider  Provider         `yaml:"provider" doc:"The provider to release."`
	Providers []ListedProvider `yaml:"providers" doc:"Several providers to release together, in place of provider. The keys beside this one are their defaults."`
	Contents  `yaml:",inline"`
}

// ListedProvider is one item of release.providers.
type ListedProvider struct {
	Provider `yaml:",inline"`
	Contents `yaml:",inline"`
}

// Contents says what goes into a provider's release.
type Contents struct {
	Metadata        string             `yaml:"metadata" doc:"The path of clusterctl's metadata file. The default is metadata.yaml."`
	Templates       []string           `yaml:"templates" doc:"The groups, outputs or source directories to release, with their keep files. The default is all of them, but none for a listed provider of another type than infrastructure."`
	Components      map[string]Sources `yaml:"components" doc:"The name of each components file, and the directory or file to make it from. A list of sources is joined in order."`
	Images          map[string]string  `yaml:"images" doc:"Container images to replace in the components, as OLD: NEW. NEW may hold << .Version >>."`
	ImagePullPolicy string             `yaml:"imagePullPolicy" enum:"Always,IfNotPresent,Never" doc:"The pull policy for the containers that images matches, or for all containers in the components if images is not set."`
	Files           []ReleaseFile      `yaml:"files" doc:"More files and directories to release: a path, a glob, or from and to."`
	Values          Values             `yaml:"values" doc:"Values for the << >> actions in the released files."`
}

// MetadataName is the name under which clusterctl looks for a provider's metadata.
const MetadataName = "metadata.yaml"

// MetadataFile is the path of the metadata in the project.
func (c *Contents) MetadataFile() string { return path.Clean(cmp.Or(c.Metadata, MetadataName)) }

// ComponentSources returns the directories and files that the components are made from.
func (c *Contents) ComponentSources() (sources []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Components)) {
		for _, source := range c.Components[name] {
			sources = append(sources, path.Clean(source))
		}
	}
	return sources
}

// ProviderRelease is the settings of one provider, in whichever form the config has them.
type ProviderRelease struct {
	Provider Provider
	Contents
	IsListed bool // under providers

	file string
	node *yaml.Node // with the keys that it inherits
}

// Pos is where a value is written, or else the nearest parent that is. The keys are those of the form with `provider`.
func (r *ProviderRelease) Pos(keys ...string) finding.Pos {
	if r.IsListed && len(keys) > 0 && keys[0] == "provider" {
		keys = keys[1:]
	}
	return nearestPos(r.file, r.node, keys)
}

// Releases returns the settings of each provider under release.
func (c *Config) Releases() ([]*ProviderRelease, error) {
	if c.Release == nil {
		return nil, nil
	}
	key, section := manifest.Field(c.node, "release")
	items := manifest.Items(manifest.Get(section, "providers"))
	if len(items) == 0 {
		node := &yaml.Node{Kind: yaml.MappingNode, Line: key.Line, Content: section.Content}
		only := &ProviderRelease{Provider: c.Release.Provider, Contents: c.Release.Contents, file: c.File, node: node}
		return []*ProviderRelease{only}, nil
	}
	if !manifest.IsNull(manifest.Get(section, "provider")) {
		return nil, finding.At(c.Pos("release", "provider"), "release has both provider and providers").
			Then("make this provider an item of providers")
	}
	var releases []*ProviderRelease
	for _, item := range items {
		node := &yaml.Node{Kind: yaml.MappingNode, Line: item.Line, Content: slices.Clone(item.Content)}
		for key, value := range manifest.Fields(section) {
			if manifest.Get(item, key.Value) == nil {
				node.Content = append(node.Content, key, value)
			}
		}
		var listed ListedProvider
		if err := node.Decode(&listed); err != nil {
			return nil, finding.At(manifest.PosOf(c.File, item), "%v", err)
		}
		releases = append(releases, &ProviderRelease{
			Provider: listed.Provider, Contents: listed.Contents, IsListed: true, file: c.File, node: node,
		})
	}
	return releases, nil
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
