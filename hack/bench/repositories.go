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

var isComponent = regexp.MustCompile(`(?m)^kind: *["']?Component`)

// everyKustomization races on a copy of a repository, with one target for each kustomization that kustomize can build.
func (b *bench) everyKustomization(title, original string) error {
	dir, err := b.copyOf(original)
	if err != nil {
		return err
	}
	var sources []string
	config := "targets:\n"
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if base := path.Base(name); err != nil || base != "kustomization.yaml" && base != "kustomization.yml" && base != "Kustomization" {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil || isComponent.Match(text) {
			return err
		}
		// The tool goes first, since it refuses a remote source without fetching it.
		entry := fmt.Sprintf("- {from: %q, to: bench-out/%d.yaml, loadRestrictor: none}\n", path.Dir(name), len(sources))
		if err := os.WriteFile(filepath.Join(dir, configName), []byte("targets:\n"+entry), 0o666); err != nil {
			return err
		}
		if exec.Command(b.tool, "-C", dir, "generate", "--no-cache").Run() == nil {
			sources, config = append(sources, path.Dir(name)), config+entry
		} else {
			log.Println("skipped, since it does not build from local files:", path.Join(original, name))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, configName), []byte(config), 0o666); err != nil {
		return err
	}
	return b.againstLoops(title, dir, sources, "LoadRestrictionsNone")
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
		command := []string{"xargs", "-0", "-n1", "-P" + strconv.Itoa(processes), b.kustomize, "build", "--load-restrictor", restrictor}
		return &contender{dir: dir, command: command, stdin: strings.Join(sources, "\x00")}
	}
	serial, parallel := loop(1), loop(runtime.NumCPU())
	cold, warm := b.running(dir, "verify", "--no-cache"), b.running(dir, "verify")
	coldLint, warmLint := b.running(dir, "lint", "--no-cache"), b.running(dir, "lint")
	if err := b.race(serial, parallel, cold, warm, coldLint, warmLint); err != nil {
		return err
	}
	against := func(slow, fast *contender) string { return times(ratio(slow.seconds, fast.seconds)) }
	r := &b.report
	r.speedUps = append(r.speedUps, ratio(serial.seconds, cold.seconds))
	r.speed = append(r.speed, row(name, strconv.Itoa(len(sources)), against(serial, cold), against(parallel, cold), against(serial, warm), against(serial, coldLint)))
	r.times = append(r.times, row(name, duration(serial.seconds), duration(cold.seconds), duration(warm.seconds), duration(coldLint.seconds), duration(warmLint.seconds),
		against(warmLint, warm), megabytes(cold.peak), megabytes(coldLint.peak)))
	return nil
}
