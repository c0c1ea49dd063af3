package release

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const checksumsName = "checksums.txt"

// Checksum is one file of a release.
type Checksum struct {
	Name   string
	SHA256 string
}

// checksums digests every file under dir but the list of checksums itself.
func checksums(ctx context.Context, dir string) (sums []Checksum, err error) {
	err = filepath.WalkDir(dir, func(osPath string, entry fs.DirEntry, err error) error {
		name := filepath.ToSlash(strings.TrimPrefix(osPath, dir+string(filepath.Separator)))
		switch {
		case err != nil || entry.IsDir():
			return err
		case !entry.Type().IsRegular():
			return fmt.Errorf("%s: %w", name, tree.ErrNotRegular)
		case name == checksumsName:
			return nil
		}
		hash := sha256.New()
		if err := copyFile(ctx, hash, osPath); err != nil {
			return err
		}
		sums = append(sums, Checksum{name, hex.EncodeToString(hash.Sum(nil))})
		return nil
	})
	return sums, err
}

// writeChecksums adds the list of checksums to a directory.
func writeChecksums(ctx context.Context, dir string) ([]Checksum, error) {
	sums, err := checksums(ctx, dir)
	if err != nil {
		return nil, err
	}
	return sums, os.WriteFile(filepath.Join(dir, checksumsName), []byte(checksumsText(sums)), builtMode)
}

// checksumsText is in the form that sha256sum --check reads.
func checksumsText(sums []Checksum) string {
	escape := strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`)
	var text strings.Builder
	for _, sum := range sums {
		name := escape.Replace(sum.Name)
		if name != sum.Name {
			text.WriteString(`\`)
		}
		text.WriteString(sum.SHA256 + "  " + name + "\n")
	}
	return text.String()
}

// isUntouched reports whether a directory holds nothing but what its own checksums list.
func isUntouched(ctx context.Context, dir string) bool {
	sums, err := checksums(ctx, dir)
	if err != nil {
		return false
	}
	listed, _ := os.ReadFile(filepath.Join(dir, checksumsName)) // an empty directory has none
	lines := slices.Collect(strings.Lines(string(listed)))
	return slice.All(sums, func(sum Checksum) bool { return slices.Contains(lines, checksumsText([]Checksum{sum})) })
}
