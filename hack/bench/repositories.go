package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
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

// running returns a contender that runs the tool in dir.
func (b *bench) running(name, dir string, args ...string) *contender {
	return &contender{name: name, dir: dir, command: append([]string{b.tool}, args...), mayFind: args[0] == "lint"}
}

func (b *bench) copyOf(original string) (string, error) {
	dir, err := os.MkdirTemp(b.scratch, "")
	if err != nil {
		return "", err
	}
	return dir, os.CopyFS(dir, os.DirFS(original))
}

// provider races on a copy of a repository that has a config. lint checks it against the CRDs beside it.
func (b *bench) provider(original, restrictor string) (*race, error) {
	dir, err := b.copyOf(original)
	if err != nil {
		return nil, err
	}
	listing, err := exec.Command(b.tool, "-C", dir, "list", "--format", "json").Output()
	if err != nil {
		return nil, err
	}
	var plan struct{ Targets []struct{ Sources []string } }
	if err := json.Unmarshal(listing, &plan); err != nil {
		return nil, err
	}
	var sources []string
	for _, target := range plan.Targets {
		sources = append(sources, target.Sources...)
	}
	config, err := os.ReadFile(filepath.Join(dir, configName))
	if err != nil {
		return nil, err
	}
	config = fmt.Appendf(config, "schemas: [%q]\n", filepath.Join(original, "..", "crds"))
	return b.againstLoops(filepath.Base(original), dir, sources, restrictor), os.WriteFile(filepath.Join(dir, configName), config, 0o666)
}

var isComponent = regexp.MustCompile(`(?m)^kind: *["']?Component`)

// everyKustomization races on a copy of a repository, with one target for each kustomization that kustomize can build.
func (b *bench) everyKustomization(original string) (*race, error) {
	dir, err := b.copyOf(original)
	if err != nil {
		return nil, err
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
			fmt.Println("skipped, since it does not build from local files:", path.Join(original, name))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b.againstLoops(filepath.Base(original), dir, sources, "LoadRestrictionsNone"), os.WriteFile(filepath.Join(dir, configName), []byte(config), 0o666)
}

// againstLoops races the tool against kustomize. The loops print to nowhere, while verify also compares with the files.
func (b *bench) againstLoops(name, dir string, sources []string, restrictor string) *race {
	loop := func(name string, processes int) *contender {
		command := []string{"xargs", "-0", "-n1", "-P" + strconv.Itoa(processes), b.kustomize, "build", "--load-restrictor", restrictor}
		return &contender{name: name, dir: dir, command: command, stdin: strings.Join(sources, "\x00")}
	}
	serial, parallel := loop("serial loop", 1), loop("parallel loop", runtime.NumCPU())
	cold, warm := b.running("cold verify", dir, "verify", "--no-cache"), b.running("warm verify", dir, "verify")
	coldLint, warmLint := b.running("cold lint", dir, "lint", "--no-cache"), b.running("warm lint", dir, "lint")
	return &race{
		fmt.Sprintf("%s, %d overlays", name, len(sources)),
		[]*contender{serial, parallel, cold, warm, coldLint, warmLint},
		[]ratio{{slow: serial, fast: cold}, {slow: parallel, fast: cold}, {slow: serial, fast: warm}, {slow: serial, fast: coldLint}, {slow: warmLint, fast: warm}},
	}
}

func (b *bench) startUp() (*race, error) {
	kustomize, tool := &contender{name: "kustomize version", command: []string{b.kustomize, "version"}}, b.running("--version", "", "--version")
	return &race{"start-up", []*contender{kustomize, tool}, []ratio{{slow: tool, fast: kustomize}}}, nil
}

// manyCopies races one copy of a provider against ten, which share no base with each other.
func (b *bench) manyCopies(original string) (*race, error) {
	config, err := os.ReadFile(filepath.Join(original, configName))
	if err != nil {
		return nil, err
	}
	one, err := b.copyOf(original)
	if err != nil {
		return nil, err
	}
	head, entries, _ := strings.Cut(string(config), "targets:\n")
	dir, tenfold := filepath.Join(b.scratch, "tenfold"), head+"targets:\n"
	for i := range 10 {
		copyName := fmt.Sprintf("copy%d/", i)
		if err := os.CopyFS(filepath.Join(dir, copyName), os.DirFS(original)); err != nil {
			return nil, err
		}
		tenfold += strings.NewReplacer("from: ", "from: "+copyName, "to: ", "to: "+copyName, "keep: [", "keep: ["+copyName).Replace(entries)
	}
	large, small := b.running("ten copies", dir, "verify", "--no-cache"), b.running("one copy", one, "verify", "--no-cache")
	return &race{"ten times the overlays, cold verify", []*contender{large, small}, []ratio{{large, small, true}}}, os.WriteFile(filepath.Join(dir, configName), []byte(tenfold), 0o666)
}
