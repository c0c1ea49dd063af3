package manifest

import (
	"path"
	"strings"
)

// IsYAMLName reports whether a file's name says that it is YAML.
func IsYAMLName(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}
