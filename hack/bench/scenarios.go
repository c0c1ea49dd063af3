package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// repository races on a copy of a real repository. The loops print to nowhere,
// while verify also compares with the committed files.
func (b *bench) repository(original, restrictor string, lintCode int) (*race, error) {
	dir := filepath.Join(b.scratch, filepath.Base(original))
	if err := os.CopyFS(dir, os.DirFS(original)); err != nil {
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
	var sources string
	for _, target := range plan.Targets {
		sources += target.Sources[0] + "\n"
	}
	config, err := os.ReadFile(filepath.Join(dir, "template-gen.yaml"))
	if err != nil {
		return nil, err
	}
	config = fmt.Appendf(config, "schemas: [%q]\n", filepath.Join(original, "..", "crds"))
	if err := os.WriteFile(filepath.Join(dir, "with-schemas.yaml"), config, 0o666); err != nil {
		return nil, err
	}
	loop := func(name string, processes int) *contender {
		command := []string{"xargs", "-n1", "-P" + strconv.Itoa(processes), b.kustomize, "build", "--load-restrictor", restrictor}
		return &contender{name: name, dir: dir, command: command, stdin: sources}
	}
	return &race{fmt.Sprintf("%s, %d overlays", filepath.Base(original), len(plan.Targets)), []*contender{
		loop("serial loop", 1),
		loop("xargs -P", runtime.NumCPU()),
		{name: "verify --no-cache", dir: dir, command: []string{b.tool, "verify", "--no-cache"}},
		{name: "verify, warm", dir: dir, command: []string{b.tool, "verify"}},
		{name: "lint --no-cache", dir: dir, command: []string{b.tool, "lint", "--no-cache", "--config", "with-schemas.yaml"}, exitsWith: lintCode},
	}, 2}, nil
}

func (b *bench) startUp() (*race, error) {
	return &race{"start-up", []*contender{
		{name: "kustomize version", command: []string{b.kustomize, "version"}},
		{name: "--version", command: []string{b.tool, "--version"}},
	}, 1}, nil
}

// manyOverlays races one copy of capz against ten, which share no base with each other.
func (b *bench) manyOverlays() (*race, error) {
	capz := filepath.Join(b.scratch, "capz")
	config, err := os.ReadFile(filepath.Join(capz, "template-gen.yaml"))
	if err != nil {
		return nil, err
	}
	head, entries, _ := strings.Cut(string(config), "targets:\n")
	dir, tenfold := filepath.Join(b.scratch, "tenfold"), head+"targets:\n"
	for i := range 10 {
		copyName := fmt.Sprintf("copy%d/", i)
		if err := os.CopyFS(filepath.Join(dir, copyName), os.DirFS(capz)); err != nil {
			return nil, err
		}
		tenfold += strings.NewReplacer("from: ", "from: "+copyName, "to: ", "to: "+copyName, "keep: [", "keep: ["+copyName).Replace(entries)
	}
	command := []string{b.tool, "verify", "--no-cache"}
	return &race{"ten times the overlays, cold", []*contender{
		{name: "ten copies of capz", dir: dir, command: command},
		{name: "capz", dir: capz, command: command},
	}, 1}, os.WriteFile(filepath.Join(dir, "template-gen.yaml"), []byte(tenfold), 0o666)
}

// manyObjects races on one overlay that patches every object of a large base.
func (b *bench) manyObjects(count int) (*race, error) {
	const widget = "---\napiVersion: example.test/v1\nkind: Widget\nmetadata:\n  name: w%d\nspec:\n  replicas: 1\n  args: [one, two, three]\n"
	var objects strings.Builder
	for i := range count {
		fmt.Fprintf(&objects, widget, i)
	}
	dir := filepath.Join(b.scratch, strconv.Itoa(count))
	for name, content := range map[string]string{
		"base/objects.yaml":                  objects.String(),
		"base/kustomization.yaml":            "resources: [objects.yaml]\n",
		"kustomize/large/patch.yaml":         "kind: Widget\nmetadata: {name: any}\nspec: {replicas: 3}\n",
		"kustomize/large/kustomization.yaml": "resources: [../../base]\npatches: [{path: patch.yaml, target: {kind: Widget}}]\n",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			return nil, err
		}
	}
	return &race{fmt.Sprintf("one overlay of %d objects", count), []*contender{
		{name: "kustomize build", dir: dir, command: []string{b.kustomize, "build", "kustomize/large"}},
		{name: "generate --stdout --no-cache", dir: dir, command: []string{b.tool, "generate", "--stdout", "--no-cache"}},
	}, 1}, nil
}
