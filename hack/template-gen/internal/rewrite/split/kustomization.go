package split

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

const kustomizationFile = "kustomization.yaml"

// longestInline is the most lines that a patch may have within a kustomization.
const longestInline = 40

// kustomization collects the files of one directory.
type kustomization struct {
	APIVersion string       `yaml:"apiVersion,omitempty"`
	Kind       string       `yaml:"kind,omitempty"`
	Resources  []string     `yaml:"resources,omitempty"`
	Components []string     `yaml:"components,omitempty"`
	Patches    []patchEntry `yaml:"patches,omitempty"`

	inlines  bool // short patches stand in the kustomization itself
	comments []byte
	files    map[string][]byte
}

type patchEntry struct {
	Path   string     `yaml:"path,omitempty"`
	Target *target    `yaml:"target,omitempty"`
	Patch  *yaml.Node `yaml:"patch,omitempty"`
}

func newComponent() *kustomization {
	return &kustomization{APIVersion: types.ComponentVersion, Kind: types.ComponentKind, inlines: true}
}

// fileName is the name of a file without its extension. If it is taken, a number goes before the suffix.
type fileName struct{ stem, suffix string }

var notInFileNames = regexp.MustCompile(`[^a-z0-9]+`)

// fileWords names a file for its object.
func fileWords(id manifest.ID) string {
	const longest = 60
	words := strings.ToLower(id.Kind + "-" + placeholder.Variable.Fill(id.Name, "-"))
	words = notInFileNames.ReplaceAllString(words, "-")
	words = strings.Trim(words[:min(len(words), longest)], "-")
	if words == "" {
		return "object"
	}
	return words
}

// addFile stores a file, and returns its name.
func (k *kustomization) addFile(name fileName, data []byte) string {
	if k.files == nil {
		k.files = map[string][]byte{}
	}
	file := name.stem + name.suffix + ".yaml"
	for number := 2; k.files[file] != nil || file == kustomizationFile; number++ {
		file = name.stem + "-" + strconv.Itoa(number) + name.suffix + ".yaml"
	}
	k.files[file] = append([]byte{}, data...)
	return file
}

func (k *kustomization) addResource(name fileName, data []byte) {
	k.Resources = append(k.Resources, k.addFile(name, data))
}

func (k *kustomization) addPatch(name fileName, text []byte, selector *target) {
	entry := patchEntry{Target: selector}
	if k.inlines && fitsInline(text) {
		entry.Patch = &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.LiteralStyle, Value: strings.TrimSpace(string(text))}
	} else {
		entry.Path = k.addFile(name, text)
	}
	k.Patches = append(k.Patches, entry)
}

// fitsInline reports whether a patch is short, and means the same within a kustomization.
// kustomize trims an inline patch, which takes the last line end from a block of text.
func fitsInline(text []byte) bool {
	if bytes.Count(text, []byte("\n")) > longestInline || bytes.Contains(text, []byte(" \n")) {
		return false
	}
	whole, err := manifest.Decode("", text)
	trimmed, trimmedErr := manifest.Decode("", bytes.TrimSpace(text))
	return err == nil && trimmedErr == nil && len(whole) == 1 && manifest.Equal(whole[0], trimmed[0])
}

// contents returns the directory's files by their names.
func (k *kustomization) contents() map[string][]byte {
	text, _ := manifest.Encode(k) // strings always encode, and the result is built before it is used
	files := map[string][]byte{kustomizationFile: append(bytes.Clone(k.comments), text...)}
	for name, data := range k.files {
		files[name] = data
	}
	return files
}
