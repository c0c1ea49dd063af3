package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	mainPackage     = "./hack/template-gen"
	versionVariable = "github.com/template-gen/template-gen/hack/template-gen/internal/cli.releaseVersion"
)

type platform struct{ os, arch string }

// env overrides each setting of the machine that would change the binary. An empty
// value would not do, since Go then falls back on what `go env -w` stored.
func (p platform) env() []string {
	return []string{
		"GOOS=" + p.os, "GOARCH=" + p.arch, "GOAMD64=v1", "GOARM64=v8.0", "CGO_ENABLED=0",
		"GOFLAGS=-trimpath -buildvcs=false", "GOWORK=off", "GOFIPS140=off",
	}
}

func (p platform) archive(version string) (file, error) {
	binaryName := "template-gen"
	ending, pack := "tar.gz", packTar
	if p.os == "windows" {
		binaryName += ".exe"
		ending, pack = "zip", packZip
	}
	binary, err := p.build(version)
	if err != nil {
		return file{}, err
	}
	notices, err := p.notices()
	if err != nil {
		return file{}, err
	}
	schema, err := os.ReadFile("template-gen.schema.json")
	if err != nil {
		return file{}, err
	}
	data, err := pack([]file{
		{name: binaryName, mode: 0o755, data: binary},
		{name: "template-gen.schema.json", mode: 0o644, data: schema},
		{name: "THIRD-PARTY-NOTICES.txt", mode: 0o644, data: notices},
	})
	return file{name: fmt.Sprintf("template-gen_%s_%s_%s.%s", version, p.os, p.arch, ending), data: data}, err
}

func (p platform) build(version string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "template-gen-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "template-gen")
	linkerFlags := "-ldflags=-s -w -buildid= -X " + versionVariable + "=" + version
	if _, err := run(p.env(), "go", "build", linkerFlags, "-o", binary, mainPackage); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

var noticeFile = regexp.MustCompile(`(?i)^(licen[cs]e|notice|copying)`)

// notices joins the licences of the modules that are linked in, which ask to go with a binary.
func (p platform) notices() ([]byte, error) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"
	listed, err := run(p.env(), "go", "list", "-deps", "-f", format, mainPackage)
	if err != nil {
		return nil, err
	}
	var text []byte
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(listed))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !noticeFile.MatchString(entry.Name()) {
				continue
			}
			notice, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "==== %s: %s\n\n%s\n", module, entry.Name(), notice)
		}
	}
	return text, nil
}

// run returns what a program prints, and lets its complaints through.
func run(env []string, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s failed (%w)", program, args[0], err)
	}
	return string(output), nil
}
