package vars

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Sources are where values come from. The first that has a value wins.
type Sources struct {
	Given  Values                           // on the command line, in values files or by a target
	Env    func(name string) (string, bool) // nil if the environment is ignored
	Config Values                           // clusterctl's config file
}

// For returns the given values, and those of the other sources that have one of the names.
func (s Sources) For(names []string) Values {
	return s.find(names, func(name string) string { return name })
}

// AsClusterctl is For with clusterctl's rules: a name is looked up in the environment
// in upper case, and a list or a map in the config counts as empty.
func (s Sources) AsClusterctl(names []string) Values {
	s.Config = maps.Clone(s.Config)
	for name, node := range s.Config {
		if node.Kind != yaml.ScalarNode {
			s.Config[name] = scalar("")
		}
	}
	return s.find(names, strings.ToUpper)
}

func (s Sources) find(names []string, envName func(string) string) Values {
	config := Values{} // clusterctl ignores the case of its keys
	for _, name := range slices.Sorted(maps.Keys(s.Config)) {
		if node := s.Config[name]; node.Tag != "!!null" {
			config[strings.ToLower(name)] = node
		}
	}
	found := Values{}
	for _, name := range names {
		if node, isSet := config[strings.ToLower(name)]; isSet {
			found[name] = node
		}
		if s.Env != nil {
			if text, isSet := s.Env(envName(name)); isSet {
				found[name] = scalar(text)
			}
		}
	}
	return Merge(found, s.Given)
}
