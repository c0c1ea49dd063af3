package manifest

import (
	"path"
	"strings"
)

// Clean undoes what editors and checkouts on Windows do to a text.
func Clean[Text string | []byte](text Text) Text {
	return Text(strings.ReplaceAll(strings.TrimPrefix(string(text), "\uFEFF"), "\r\n", "\n"))
}

// IsYAMLName reports whether a file's name says that it is YAML.
func IsYAMLName(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}
