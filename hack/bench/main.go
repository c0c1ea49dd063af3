// bench times template-gen beside the real kustomize binary. Each round runs every
// contender once, in turn, so that a ratio holds when the machine's speed drifts.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
)

type bench struct {
	tool, kustomize string
	rounds          int
	scratch         string
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.tool, "tool", "bin/template-gen", "the template-gen to time")
	flag.StringVar(&b.kustomize, "kustomize", "bin/kustomize", "the kustomize to time")
	flag.IntVar(&b.rounds, "rounds", 5, "the rounds that count, after one to warm up")
	corpus := flag.String("corpus", "../shared/corpus", "the directory that holds capz, capo and crds")
	flag.Parse()
	if err := b.run(*corpus); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(corpus string) (err error) {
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
	for _, scenario := range []func() (*race, error){
		func() (*race, error) { return b.repository(filepath.Join(corpus, "capz"), "LoadRestrictionsNone", 1) },
		func() (*race, error) {
			return b.repository(filepath.Join(corpus, "capo"), "LoadRestrictionsRootOnly", 0)
		},
		b.startUp,
		b.manyOverlays,
		func() (*race, error) { return b.manyObjects(100) },
		func() (*race, error) { return b.manyObjects(1000) },
	} {
		r, err := scenario()
		if err == nil {
			err = r.run(b.rounds)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
