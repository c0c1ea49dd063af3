package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// The tests of installation build for the machine they run on, and so never make a zip.
func TestZipHoldsTheFilesAndNotTheClock(t *testing.T) {
	data, err := packZip([]file{{"template-gen.exe", 0o755, []byte("binary")}})
	testkit.Must(t, err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	testkit.Must(t, err)
	content, err := fs.ReadFile(archive, "template-gen.exe")
	testkit.Must(t, err)
	if entry := archive.File[0]; string(content) != "binary" || entry.Mode() != 0o755 || entry.Modified.Year() != 2000 {
		t.Errorf("got %q with mode %v, modified %v", content, entry.Mode(), entry.Modified)
	}
}
