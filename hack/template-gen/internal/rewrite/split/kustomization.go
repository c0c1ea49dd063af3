package split

import (
	"bytes"
	"cmp"
	"maps"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

const kustomizationFile = "kustomization.yaml"

// kustomization collects the files of one directory.
type kustomization struct {
	APIVersion string       `yaml:"apiVersion,omitempty"`
	Kind       string       `yaml:"kind,omitempty"`
	Namespace  *yaml.Node   `yaml:"namespace,omitempty"`
	Resources  []string     `yaml:"resources,omitempty"`
	Components []string     `yaml:"components,omitempty"`
	Patches    []patchEntry `yaml:"patches,omitempty"`

	Replacements []replacement `yaml:"replacements,omitempty"`

	shared     namespace
	filePrefix string
	comments   []byte
	files      map[string][]byte
}

type patchEntry struct {
	Path   string     `yaml:"path,omitempty"`
	Target *target    `yaml:"target,omitempty"`
	Patch  *yaml.Node `yaml:"patch,omitempty"`
}

func newComponent() *kustomization {
	return &kustomization{APIVersion: types.ComponentVersion, Kind: types.ComponentKind}
}

// fileName is the name of a file without its extension. If it is taken, a number goes before the suffix.
type fileName struct{ stem, suffix string }

var notInFileNames = memo.Regexp(`[^a-z0-9]+`)

// fileWords names a file for its object.
func fileWords(id manifest.ID) string {
	const longest = 60
	words := strings.ToLower(id.Kind + "-" + placeholder.Variable.Fill(id.Name, "-"))
	words = notInFileNames().ReplaceAllString(words, "-")
	words = strings.Trim(words[:min(len(words), longest)], "-")
	return cmp.Or(words, "object")
}

// addFile stores a file, and returns its name.
func (k *kustomization) addFile(name fileName, data []byte) string {
	if k.files == nil {
		k.files = map[string][]byte{}
	}
	name.stem = k.filePrefix + name.stem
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
	k.Patches = append(k.Patches, patchEntry{Path: k.addFile(name, text), Target: selector})
}

func (k *kustomization) text() string {
	text, _ := manifest.Encode(k) // strings always encode, and the result is built before it is used
	return string(text)
}

// contents returns the directory's files by their names.
func (k *kustomization) contents() map[string][]byte {
	files := map[string][]byte{kustomizationFile: append(bytes.Clone(k.comments), k.text()...)}
	maps.Copy(files, k.files)
	return files
}
