package config

import "go.yaml.in/yaml/v3"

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

	Clusterctl []string `yaml:"clusterctl" doc:"Globs of further templates whose variables clusterctl fills in. The variable rule checks these besides those that lint recognises."`
	Kubernetes string   `yaml:"kubernetes" doc:"The minor versions of Kubernetes that the templates support, such as v1.31-v1.34. Lint tries them where a variable gives the version. The default is the three newest that it knows."`
}

// LintIgnore drops one rule's findings in some files.
type LintIgnore struct {
	Rule  string   `yaml:"rule" doc:"The rule."`
	Paths []string `yaml:"paths" doc:"Globs of the files in which it is ignored."`
}
