package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// project writes some files into a new directory.
func (b *bench) project(files map[string]string) (string, error) {
	dir, err := os.MkdirTemp(b.scratch, "")
	if err != nil {
		return "", err
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			return "", err
		}
	}
	return dir, nil
}

const (
	widget = `---
apiVersion: example.test/v1
kind: Widget
metadata:
  name: ${CLUSTER_NAME}-w%d
spec:
  replicas: %d
  args: [one, two, three]
`
	largeOverlay = `resources: [../../base]
namespace: large
patches: [{path: patch.yaml, target: {kind: Widget}}]
`
	chainedOverlay = `resources: [%s]
patches: [{target: {kind: Widget}, patch: '{kind: Widget, metadata: {name: any}, spec: {replicas: %d}}'}]
`
)

// widgets returns some objects. Every second one has the given number of replicas.
func widgets(count, replicas int) string {
	var objects strings.Builder
	for i := range count {
		inTurn := []int{1, replicas}
		fmt.Fprintf(&objects, widget, i, inTurn[i%2])
	}
	return objects.String()
}

// manyObjects races an overlay that patches every object of its base against one with ten times the objects.
func (b *bench) manyObjects() error {
	var contenders []*contender
	for _, count := range []int{200, 2000} {
		dir, err := b.project(map[string]string{
			"base/objects.yaml":                  widgets(count, 1),
			"base/kustomization.yaml":            "resources: [objects.yaml]\n",
			"kustomize/large/patch.yaml":         "kind: Widget\nmetadata: {name: any}\nspec: {replicas: 3}\n",
			"kustomize/large/kustomization.yaml": largeOverlay,
			"flat/cluster-template.yaml":         widgets(count, 1),
			"flat/cluster-template-large.yaml":   widgets(count, 3),
		})
		if err != nil {
			return err
		}
		split := b.running(filepath.Join(dir, "flat"), "split", "--out", "overlays", ".")
		split.writes = filepath.Join(split.dir, "overlays")
		generate := b.running(dir, "generate", "--stdout", "--no-cache")
		lint := b.running(dir, "lint", "--no-cache")
		contenders = append(contenders, generate, lint, split)
	}
	return b.growth("200 and 2,000 objects in one overlay", contenders...)
}

// longChain races 10 overlays that each build on the one before against 99.
func (b *bench) longChain() error {
	var contenders []*contender
	for _, length := range []int{10, 99} {
		files := map[string]string{
			"base/objects.yaml":       widgets(20, 1),
			"base/kustomization.yaml": "resources: [objects.yaml]\n",
		}
		below := "../../base"
		for i := range length {
			files[fmt.Sprintf("kustomize/o%d/kustomization.yaml", i)] = fmt.Sprintf(chainedOverlay, below, i+2)
			below = fmt.Sprint("../o", i)
		}
		dir, err := b.project(files)
		if err != nil {
			return err
		}
		contenders = append(contenders, b.running(dir, "generate", "--no-cache"), b.running(dir, "lint", "--no-cache"))
	}
	return b.growth("a chain of 10 and of 99 overlays", contenders...)
}

// manyCopies races one copy of a provider against ten, which share no base with each other.
func (b *bench) manyCopies(original string) error {
	config, err := os.ReadFile(filepath.Join(original, configName))
	if err != nil {
		return err
	}
	one, err := b.copyOf(original)
	if err != nil {
		return err
	}
	head, entries, _ := strings.Cut(string(config), "targets:\n")
	dir := filepath.Join(b.scratch, "tenfold")
	tenfold := head + "targets:\n"
	for i := range 10 {
		copyName := fmt.Sprintf("copy%d/", i)
		if err := os.CopyFS(filepath.Join(dir, copyName), os.DirFS(original)); err != nil {
			return err
		}
		tenfold += movedInto(copyName, entries)
	}
	if err := os.WriteFile(filepath.Join(dir, configName), []byte(tenfold), 0o666); err != nil {
		return err
	}
	small := b.running(one, "verify", "--no-cache")
	large := b.running(dir, "verify", "--no-cache")
	return b.growth("1 and 10 copies of "+filepath.Base(original), small, large)
}

// movedInto puts a directory before each path in the entries of a config.
func movedInto(dir, entries string) string {
	for _, key := range []string{"from: ", "to: ", "keep: ["} {
		entries = strings.ReplaceAll(entries, key, key+dir)
	}
	return entries
}

// growth compares CPU times. The first half of the contenders run on a small input, and the second on a large one.
func (b *bench) growth(input string, contenders ...*contender) error {
	if err := b.race(contenders...); err != nil {
		return err
	}
	half := len(contenders) / 2
	for i, small := range contenders[:half] {
		large := contenders[half+i]
		b.report.growth = append(b.report.growth, row{
			{"input and command", input + ": `" + small.command[1] + "`"},
			{"small", duration(small.cpu)},
			{"large", duration(large.cpu)},
			{"large / small", times(ratio(large.cpu, small.cpu))},
		})
	}
	return nil
}
