// Command release-plugin is an example of a provider plugin for `template-gen release`.
//
// It packs directories of the project into reproducible archives that a node
// unpacks over its root file system, and lists them in node-images.yaml with the
// URL and the checksum that a download needs. Its settings name the directories:
//
//	release:
//	  provider:
//	    plugin: [go, run, ./examples/release-plugin]
//	    config: {images: {ubuntu: node-images/ubuntu}}
package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const indexEntry = `  - name: %q
    url: %q
    sha256: "%x"
`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "release-plugin:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 4 || args[0] != "create-node-images" {
		return errors.New("usage: release-plugin create-node-images SOURCE_DIR RELEASE_DIR REGISTRY")
	}
	sourceDir, releaseDir := args[1], args[2]
	registry := strings.TrimSuffix(args[3], "/")
	if registry == "" {
		return errors.New("there is no registry: give one with --node-image-registry")
	}
	var settings struct{ Images map[string]string }
	err := json.Unmarshal([]byte(os.Getenv("TEMPLATE_GEN_PROVIDER_CONFIG")), &settings)
	if err != nil || len(settings.Images) == 0 {
		return errors.New("provider.config must have the form {images: {NAME: DIRECTORY}}")
	}

	index := []byte("images:\n")
	for _, name := range slices.Sorted(maps.Keys(settings.Images)) {
		dir := settings.Images[name]
		file := name + "-" + filepath.Base(releaseDir) + ".tar.gz"
		if !filepath.IsLocal(dir) || filepath.Base(file) != file {
			return fmt.Errorf("the image %q needs a plain name and a directory within the project", name)
		}
		archive, err := pack(os.DirFS(filepath.Join(sourceDir, dir)))
		if err == nil {
			err = os.WriteFile(filepath.Join(releaseDir, file), archive, 0o644)
		}
		if err != nil {
			return fmt.Errorf("cannot pack %s: %w", dir, err)
		}
		fmt.Printf("packed %s into %s\n", dir, file)
		index = fmt.Appendf(index, indexEntry, name, registry+"/"+file, sha256.Sum256(archive))
	}
	return os.WriteFile(filepath.Join(releaseDir, "node-images.yaml"), index, 0o644)
}

// pack leaves out times, owners and the umask, so that each checkout gives the same bytes.
func pack(files fs.FS) ([]byte, error) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() {
			return fmt.Errorf("%s is not a regular file", name)
		}
		info, statErr := entry.Info()
		data, err := fs.ReadFile(files, name)
		if err := cmp.Or(statErr, err); err != nil {
			return err
		}
		header := &tar.Header{Name: name, Size: int64(len(data)), Mode: 0o644}
		if info.Mode()&0o100 != 0 {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		_, err = archive.Write(data)
		return err
	})
	err = cmp.Or(err, archive.Close(), zipped.Close())
	return packed.Bytes(), err
}
