// bench times template-gen beside the real kustomize binary, and prints the figures
// of docs/performance.md as Markdown. Progress goes to standard error.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
)

const usage = `usage: bench [flags] [REPOSITORY...]

With repositories, it times every kustomization in each of them instead of the usual scenarios.`

type bench struct {
	tool, kustomize string
	rounds          int
	scratch         string
	report          report
}

type scenario struct {
	name string
	run  func() error
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.tool, "tool", "bin/template-gen", "the template-gen to time")
	flag.StringVar(&b.kustomize, "kustomize", "bin/kustomize", "the kustomize to time")
	flag.IntVar(&b.rounds, "rounds", 3, "how often to time each command")
	corpus := flag.String("corpus", "../shared/corpus",
		"the directory that holds capz, capo and crds; linode and argocd are in repos beside it")
	only := flag.String("only", "", "run only the scenarios whose name matches this regular expression")
	flag.Usage = func() {
		log.Print(usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := b.run(*corpus, *only, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(corpus, only string, repositories []string) (err error) {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	for _, path := range []*string{&b.tool, &b.kustomize, &corpus} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	if b.scratch, err = os.MkdirTemp("", "template-gen-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := os.Setenv("TEMPLATE_GEN_CACHE", filepath.Join(b.scratch, "cache")); err != nil {
		return err
	}
	for _, scenario := range b.scenarios(corpus, repositories) {
		if wanted.MatchString(scenario.name) {
			log.Print("timing ", scenario.name)
			if err := scenario.run(); err != nil {
				return fmt.Errorf("%s: %w", scenario.name, err)
			}
		}
	}
	platform := runtime.GOOS + "/" + runtime.GOARCH
	fmt.Printf("Measured on %s with %d cores, in %d rounds.\n", platform, runtime.NumCPU(), b.rounds)
	fmt.Print(&b.report)
	return nil
}

func (b *bench) scenarios(corpus string, repositories []string) (all []scenario) {
	whole := func(dir string) scenario {
		name := filepath.Base(dir)
		return scenario{name, func() error { return b.everyKustomization(name, dir) }}
	}
	controller := func(name, dir string) scenario {
		return scenario{name, func() error { return b.controller(name, dir) }}
	}
	if len(repositories) > 0 {
		for _, dir := range repositories {
			all = append(all, whole(dir))
		}
		return all
	}
	return []scenario{
		{"capz", func() error { return b.provider(filepath.Join(corpus, "capz"), "LoadRestrictionsNone") }},
		{"capo", func() error { return b.provider(filepath.Join(corpus, "capo"), "LoadRestrictionsRootOnly") }},
		whole(filepath.Join(corpus, "..", "repos", "linode")),
		whole(filepath.Join(corpus, "..", "repos", "argocd")),
		controller("capi-core", "core/config"),
		controller("capi-bootstrap", "bootstrap/kubeadm/config"),
		{"copies", func() error { return b.manyCopies(filepath.Join(corpus, "capz")) }},
		{"objects", b.manyObjects},
		{"chain", b.longChain},
		{"start-up", b.startUp},
	}
}

func (b *bench) startUp() error {
	kustomize := &contender{command: []string{b.kustomize, "version"}}
	tool := b.running("", "--version")
	if err := b.race(kustomize, tool); err != nil {
		return err
	}
	b.report.startUp = fmt.Sprintf("The tool starts in %s, and kustomize in %s.",
		duration(tool.seconds), duration(kustomize.seconds))
	return nil
}
