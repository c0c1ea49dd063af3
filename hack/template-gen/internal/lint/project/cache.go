package project

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/cache"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

// A result is cached like a build: under a key for the settings, with a list of the
// files that the check read or looked for. An output counts as a file too.

// dependencies are what one template's check has read.
type dependencies struct {
	log     *tree.Log
	targets map[*plan.Target]bool
	sources tree.Accesses // of those targets
}

// settingsKey covers what a result depends on besides its dependencies. With --since,
// today's config gives the lint settings, and the plan's config gives the targets.
func (p *Project) settingsKey(today *config.Config, todaysFiles *tree.Tree) string {
	key := sha256.New()
	add := func(parts ...any) { _, _ = fmt.Fprintf(key, "%#v\n", parts) } // a hash never fails
	addConfig := func(cfg *config.Config, files *tree.Tree) {
		if file, err := files.Read(cfg.File); err == nil {
			add(cfg.File, file.Digest)
		}
	}
	addConfig(today, todaysFiles)
	addConfig(p.Plan.Config, p.Plan.Tree)
	add(p.schemas.Digest(), p.Setup.ShowSecrets, p.Setup.Schemas.NoExec)
	for _, target := range p.Plan.Targets {
		add(targetID(target))
	}
	for _, file := range p.Subject.Files { // they may hold a ClusterClass
		add(file.Path, sha256.Sum256(file.Data))
	}
	return fmt.Sprintf("lint %x ", key.Sum(nil))
}

// targetID tells apart the targets that write one output under different profiles.
func targetID(target *plan.Target) string {
	return fmt.Sprintf("%q %q %s", target.Output, target.Sources, target.Entry.Pos())
}

// recording returns a view of the project that notes all that is read through it. It serves one goroutine.
func (p *Project) recording() *Project {
	view := &Project{shared: p.shared, Plan: new(*p.Plan), read: &dependencies{targets: map[*plan.Target]bool{}}}
	view.Plan.Tree, view.read.log = p.Plan.Tree.Recording()
	return view
}

// dependOnFile notes a file that was read once for all templates.
func (p *Project) dependOnFile(name string) {
	if p.read != nil {
		_, _ = p.Plan.Tree.Read(name) // a failure is recorded too
	}
}

// dependOnTarget notes a target's output and its sources, down through the other targets that it reads.
func (p *Project) dependOnTarget(target *plan.Target) {
	if p.read == nil || p.read.targets[target] {
		return
	}
	p.read.targets[target] = true
	p.dependOnFile(target.Output)
	reads := p.Runner.Result(p.Ctx, target).Reads
	p.read.sources = append(p.read.sources, reads...)
	for _, name := range reads.Files() {
		if producer := p.Plan.Producer(name); producer != nil {
			p.dependOnTarget(producer)
		}
	}
}

// dependOnClasses notes every file that could add a ClusterClass, and the sources of the existing classes.
func (p *Project) dependOnClasses(classes []*Object) {
	if p.read == nil {
		return
	}
	for _, target := range p.Plan.Targets {
		if target.IsBuildOnly() {
			p.dependOnTarget(target)
		} else {
			p.dependOnFile(target.Output)
		}
	}
	for _, name := range p.AllKept() {
		p.dependOnFile(name)
	}
	for _, class := range classes {
		if class.Template.Target != nil {
			p.dependOnTarget(class.Template.Target)
		}
	}
}

func (p *Project) cachedResult(id string) *Result {
	entry := p.cache.Get(p.key+"result "+id, p.Plan.Tree)
	if entry == nil {
		return nil
	}
	r := &Result{}
	if err := gob.NewDecoder(bytes.NewReader(entry.Data)).Decode(r); err != nil {
		return nil
	}
	return r
}

func (p *Project) store(id string, r *Result) {
	if p.cache == nil || r.Err() != nil || r.NotYAML || p.Ctx.Err() != nil {
		return
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(r); err == nil {
		reads := slices.Concat(p.read.sources, p.read.log.Accesses)
		p.cache.Put(p.key+"result "+id, &cache.Entry{Reads: reads, Data: data.Bytes()})
	}
}
