// bench times template-gen beside the real kustomize binary. Each round runs every
// contender once, in turn, so that a ratio holds when the machine's speed drifts.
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

type bench struct {
	tool, kustomize string
	rounds          int
	scratch         string
}

type scenario struct {
	name    string
	prepare func() (*race, error)
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.tool, "tool", "bin/template-gen", "the template-gen to time")
	flag.StringVar(&b.kustomize, "kustomize", "bin/kustomize", "the kustomize to time")
	flag.IntVar(&b.rounds, "rounds", 5, "the rounds that count, after one to warm up")
	corpus := flag.String("corpus", "../shared/corpus", "the directory that holds capz, capo and crds; linode and argocd are in repos beside it")
	only := flag.String("only", "", "run only the scenarios whose name matches this regular expression")
	flag.Usage = func() {
		log.Print("usage: bench [flags] [REPOSITORY...]\n\nWith repositories, it times every kustomization in each of them instead of the usual scenarios.")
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
	fmt.Printf("%d cores, %s/%s, medians of %d paired rounds\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, b.rounds)
	for _, scenario := range b.scenarios(corpus, repositories) {
		if !wanted.MatchString(scenario.name) {
			continue
		}
		r, err := scenario.prepare()
		if err == nil {
			err = r.run(b.rounds)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", scenario.name, err)
		}
	}
	return nil
}

func (b *bench) scenarios(corpus string, repositories []string) (all []scenario) {
	whole := func(dir string) scenario {
		return scenario{filepath.Base(dir), func() (*race, error) { return b.everyKustomization(dir) }}
	}
	if len(repositories) > 0 {
		for _, dir := range repositories {
			all = append(all, whole(dir))
		}
		return all
	}
	return []scenario{
		{"capz", func() (*race, error) { return b.provider(filepath.Join(corpus, "capz"), "LoadRestrictionsNone") }},
		{"capo", func() (*race, error) { return b.provider(filepath.Join(corpus, "capo"), "LoadRestrictionsRootOnly") }},
		whole(filepath.Join(corpus, "..", "repos", "linode")),
		whole(filepath.Join(corpus, "..", "repos", "argocd")),
		{"start-up", b.startUp},
		{"copies", func() (*race, error) { return b.manyCopies(filepath.Join(corpus, "capz")) }},
		{"objects", b.manyObjects},
		{"chain", b.longChain},
	}
}
