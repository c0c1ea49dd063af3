// Dist builds the release archives and their checksums. The same sources, version
// and Go release give the same bytes on any machine. It runs at the top of the checkout.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const allPlatforms = "darwin/amd64 darwin/arm64 linux/amd64 linux/arm64 windows/amd64 windows/arm64"

func main() {
	version := flag.String("version", "", "the version to stamp (default: what git describe says)")
	platforms := flag.String("platforms", "", "OS/ARCH pairs, separated by spaces (default: "+allPlatforms+")")
	dir := flag.String("o", "dist", "the directory to write to")
	flag.Parse()
	if *platforms == "" {
		*platforms = allPlatforms
	}
	if err := dist(*version, strings.Fields(*platforms), *dir); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(2)
	}
}

// dist writes nothing until every platform is built.
func dist(version string, platforms []string, dir string) error {
	version, err := resolveVersion(version)
	if err != nil {
		return err
	}
	var results []file
	var checksums []byte
	for _, name := range platforms {
		goos, goarch, _ := strings.Cut(name, "/")
		if goos == "" || goarch == "" {
			return fmt.Errorf("%q is not a platform: write it as OS/ARCH, such as linux/amd64", name)
		}
		fmt.Fprintln(os.Stderr, "building", name)
		archive, err := platform{goos, goarch}.archive(version)
		if err != nil {
			return err
		}
		results = append(results, archive)
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive.data), archive.name)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, result := range append(results, file{name: "checksums.txt", data: checksums}) {
		path := filepath.Join(dir, result.name)
		if err := os.WriteFile(path, result.data, 0o666); err != nil {
			return err
		}
		fmt.Println("wrote", path)
	}
	return nil
}

// A version goes into file names and the linker's flags.
var plainVersion = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+_-]*$`)

func resolveVersion(version string) (string, error) {
	if version == "" {
		described, err := run(nil, "git", "describe", "--tags", "--always", "--dirty", "--abbrev=12")
		if err != nil {
			return "", fmt.Errorf("%w: name the version, as in make dist VERSION=v1.2.3", err)
		}
		version = strings.TrimSpace(described)
	}
	if !plainVersion.MatchString(version) {
		return "", fmt.Errorf("%q is not a version: write one such as v1.2.3", version)
	}
	return version, nil
}
