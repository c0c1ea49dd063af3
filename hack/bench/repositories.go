package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const configName = "template-gen.yaml"

func (b *bench) copyOf(original string) (string, error) {
	dir, err := os.MkdirTemp(b.scratch, "")
	if err != nil {
		return "", err
	}
	return dir, os.CopyFS(dir, os.DirFS(original))
}

// provider races on a copy of a repository that has a config. lint checks it against the CRDs beside it.
func (b *bench) provider(original, restrictor string) error {
	dir, err := b.copyOf(original)
	if err != nil {
		return err
	}
	listing, err := exec.Command(b.tool, "-C", dir, "list", "--format", "json").Output()
	if err != nil {
		return err
	}
	var plan struct{ Targets []struct{ Sources []string } }
	if err := json.Unmarshal(listing, &plan); err != nil {
		return err
	}
	var sources []string
	for _, target := range plan.Targets {
		sources = append(sources, target.Sources...)
	}
	config, err := os.ReadFile(filepath.Join(dir, configName))
	if err != nil {
		return err
	}
	config = fmt.Appendf(config, "schemas: [%q]\n", filepath.Join(original, "..", "crds"))
	if err := os.WriteFile(filepath.Join(dir, configName), config, 0o666); err != nil {
		return err
	}
	return b.againstLoops(filepath.Base(original), dir, sources, restrictor)
}

// everyKustomization races on a copy of a repository, with one target for each kustomization that kustomize can build.
func (b *bench) everyKustomization(title, original string) error {
	dir, err := b.copyOf(original)
	if err != nil {
		return err
	}
	found, err := kustomizationsIn(os.DirFS(dir))
	if err != nil {
		return err
	}
	var sources []string
	for _, source := range found {
		if err := writeConfig(dir, len(sources), source); err != nil {
			return err
		}
		// The tool goes first, since it refuses a remote source without fetching it.
		if exec.Command(b.tool, "-C", dir, "generate", "--no-cache").Run() != nil {
			log.Println("skipped, since it does not build from local files:", path.Join(original, source))
			continue
		}
		sources = append(sources, source)
	}
	if err := writeConfig(dir, 0, sources...); err != nil {
		return err
	}
	return b.againstLoops(title, dir, sources, "LoadRestrictionsNone")
}

var (
	kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
	isComponent        = regexp.MustCompile(`(?m)^kind: *["']?Component`)
)

// kustomizationsIn returns the directories that have a kustomization, apart from components.
func kustomizationsIn(files fs.FS) (dirs []string, err error) {
	err = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains(kustomizationNames, path.Base(name)) {
			return err
		}
		text, err := fs.ReadFile(files, name)
		if err == nil && !isComponent.Match(text) {
			dirs = append(dirs, path.Dir(name))
		}
		return err
	})
	return dirs, err
}

// writeConfig gives each source a target. Their outputs are numbered from first.
func writeConfig(dir string, first int, sources ...string) error {
	config := "targets:\n"
	for i, source := range sources {
		config += fmt.Sprintf("- {from: %q, to: bench-out/%d.yaml, loadRestrictor: none}\n", source, first+i)
	}
	return os.WriteFile(filepath.Join(dir, configName), []byte(config), 0o666)
}

// controller races on the kubebuilder layout of one of Cluster API's controllers, in the module that tools/go.mod pins.
func (b *bench) controller(name, dir string) error {
	download, err := exec.Command("go", "-C", "tools", "mod", "download", "-json", "sigs.k8s.io/cluster-api").Output()
	if err != nil {
		return fmt.Errorf("go mod download: %w", err)
	}
	var module struct{ Dir string }
	if err := json.Unmarshal(download, &module); err != nil {
		return err
	}
	return b.everyKustomization(name, filepath.Join(module.Dir, dir))
}

// againstLoops races the tool against kustomize. The loops print to nowhere, while verify also compares with the files.
func (b *bench) againstLoops(name, dir string, sources []string, restrictor string) error {
	loop := func(processes int) *contender {
		command := []string{"xargs", "-0", "-n1", "-P" + strconv.Itoa(processes)}
		command = append(command, b.kustomize, "build", "--load-restrictor", restrictor)
		return &contender{dir: dir, command: command, stdin: strings.Join(sources, "\x00")}
	}
	var (
		serial   = loop(1)
		parallel = loop(runtime.NumCPU())
		cold     = b.running(dir, "verify", "--no-cache")
		warm     = b.running(dir, "verify")
		coldLint = b.running(dir, "lint", "--no-cache")
		warmLint = b.running(dir, "lint")
	)
	if err := b.race(serial, parallel, cold, warm, coldLint, warmLint); err != nil {
		return err
	}
	against := func(slow, fast *contender) string { return times(ratio(slow.seconds, fast.seconds)) }
	r := &b.report
	r.speedUps = append(r.speedUps, ratio(serial.seconds, cold.seconds))
	r.speed = append(r.speed, row{
		{"repository", name},
		{"overlays", strconv.Itoa(len(sources))},
		{"cold `verify`, serial loop", against(serial, cold)},
		{"cold `verify`, parallel loop", against(parallel, cold)},
		{"warm `verify`, serial loop", against(serial, warm)},
		{"cold `lint`, serial loop", against(serial, coldLint)},
	})
	r.times = append(r.times, row{
		{"repository", name},
		{"serial loop", duration(serial.seconds)},
		{"cold `verify`", duration(cold.seconds)},
		{"warm `verify`", duration(warm.seconds)},
		{"cold `lint`", duration(coldLint.seconds)},
		{"warm `lint`", duration(warmLint.seconds)},
		{"warm `lint` / warm `verify`", against(warmLint, warm)},
		{"memory, `verify`", megabytes(cold.peak)},
		{"memory, `lint`", megabytes(coldLint.peak)},
	})
	return nil
}
