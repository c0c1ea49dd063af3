package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func (b *bench) project(files map[string]string) (string, error) {
	dir, err := os.MkdirTemp(b.scratch, "")
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o777)
		}
		if err == nil {
			err = os.WriteFile(path, []byte(content), 0o666)
		}
	}
	return dir, err
}

// widgets returns some objects. Every second one has the given number of replicas.
func widgets(count, replicas int) string {
	const widget = "---\napiVersion: example.test/v1\nkind: Widget\nmetadata:\n  name: ${CLUSTER_NAME}-w%d\nspec:\n  replicas: %d\n  args: [one, two, three]\n"
	var objects strings.Builder
	for i := range count {
		fmt.Fprintf(&objects, widget, i, 1+i%2*(replicas-1))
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
			"kustomize/large/kustomization.yaml": "resources: [../../base]\nnamespace: large\npatches: [{path: patch.yaml, target: {kind: Widget}}]\n",
			"flat/cluster-template.yaml":         widgets(count, 1),
			"flat/cluster-template-large.yaml":   widgets(count, 3),
		})
		if err != nil {
			return err
		}
		split := b.running(filepath.Join(dir, "flat"), "split", "--out", "overlays", ".")
		split.writes = filepath.Join(split.dir, "overlays")
		contenders = append(contenders, b.running(dir, "generate", "--stdout", "--no-cache"), b.running(dir, "lint", "--no-cache"), split)
	}
	return b.growth("200 and 2,000 objects in one overlay", []string{"generate", "lint", "split"}, contenders)
}

// longChain races 10 overlays that each build on the one before against 99.
func (b *bench) longChain() error {
	var contenders []*contender
	for _, length := range []int{10, 99} {
		files := map[string]string{"base/objects.yaml": widgets(20, 1), "base/kustomization.yaml": "resources: [objects.yaml]\n"}
		below := "../../base"
		for i := range length {
			patch := fmt.Sprintf("{kind: Widget, metadata: {name: any}, spec: {replicas: %d}}", i+2)
			files[fmt.Sprintf("kustomize/o%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [%s]\npatches: [{target: {kind: Widget}, patch: '%s'}]\n", below, patch)
			below = fmt.Sprint("../o", i)
		}
		dir, err := b.project(files)
		if err != nil {
			return err
		}
		contenders = append(contenders, b.running(dir, "generate", "--no-cache"), b.running(dir, "lint", "--no-cache"))
	}
	return b.growth("a chain of 10 and of 99 overlays", []string{"generate", "lint"}, contenders)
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
	dir, tenfold := filepath.Join(b.scratch, "tenfold"), head+"targets:\n"
	for i := range 10 {
		copyName := fmt.Sprintf("copy%d/", i)
		if err := os.CopyFS(filepath.Join(dir, copyName), os.DirFS(original)); err != nil {
			return err
		}
		tenfold += strings.NewReplacer("from: ", "from: "+copyName, "to: ", "to: "+copyName, "keep: [", "keep: ["+copyName).Replace(entries)
	}
	if err := os.WriteFile(filepath.Join(dir, configName), []byte(tenfold), 0o666); err != nil {
		return err
	}
	return b.growth("1 and 10 copies of "+filepath.Base(original), []string{"verify"}, []*contender{b.running(one, "verify", "--no-cache"), b.running(dir, "verify", "--no-cache")})
}

// growth races some commands on a small input and then on a large one, and compares their CPU time.
func (b *bench) growth(input string, commands []string, contenders []*contender) error {
	if err := b.race(contenders...); err != nil {
		return err
	}
	for i, command := range commands {
		small, large := contenders[i].cpu, contenders[len(commands)+i].cpu
		b.report.growth = append(b.report.growth, row(input+": `"+command+"`", duration(small), duration(large), times(ratio(large, small))))
	}
	return nil
}
