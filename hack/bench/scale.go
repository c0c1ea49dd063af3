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
func (b *bench) manyObjects() (*race, error) {
	r := &race{title: "ten times the objects in one overlay"}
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
			return nil, err
		}
		split := b.running(fmt.Sprint("split ", count), filepath.Join(dir, "flat"), "split", "--out", "overlays", ".")
		split.writes = filepath.Join(split.dir, "overlays")
		r.contenders = append(r.contenders,
			&contender{name: fmt.Sprint("kustomize ", count), dir: dir, command: []string{b.kustomize, "build", "kustomize/large"}},
			b.running(fmt.Sprint("generate ", count), dir, "generate", "--stdout", "--no-cache"),
			b.running(fmt.Sprint("lint ", count), dir, "lint", "--no-cache"),
			split)
	}
	return r.withGrowth(), nil
}

// longChain races 10 overlays that each build on the one before against 99.
func (b *bench) longChain() (*race, error) {
	r := &race{title: "a chain of overlays"}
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
			return nil, err
		}
		r.contenders = append(r.contenders,
			b.running(fmt.Sprint("generate ", length), dir, "generate", "--no-cache"), b.running(fmt.Sprint("lint ", length), dir, "lint", "--no-cache"))
	}
	return r.withGrowth(), nil
}

// withGrowth compares the CPU time of each contender in the second half with its match in the first.
func (r *race) withGrowth() *race {
	half := len(r.contenders) / 2
	for i, small := range r.contenders[:half] {
		r.ratios = append(r.ratios, ratio{r.contenders[half+i], small, true})
	}
	return r
}
