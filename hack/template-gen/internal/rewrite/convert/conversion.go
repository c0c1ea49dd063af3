package convert

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/classpatch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// conversion is one attempt to convert the sources of some targets.
type conversion struct {
	*job
	*converter
	*recording
	orderGuesses *orderGuesses
	runner       *pipeline.Runner
	files        *edit.Files
	manual       []*finding.Finding
	notes        []*finding.Finding

	holdsOld      map[string]bool           // outputs with something to convert
	readOutputs   map[string]bool           // outputs with something to convert that a target reads
	hasOld        map[*fieldrules.Kind]bool // kinds that some output has at the old version
	foreign       map[string]bool           // outputs with objects whose source is not in the project
	readsExcluded map[string]bool           // outputs with objects whose source is excluded
	done          map[string]bool           // files of whole objects

	problemsAlone, problemsAmong outputsByCause  // see dropped.go
	kubernetesVersions           map[string]bool // that the outputs run

	created     map[createdKey]string // files of operations that several entries share
	hasPrepared bool                  // a component was added, to prepare for another
}

func newConversion(j *job, guesses *orderGuesses) *conversion {
	return &conversion{
		job: j, recording: newRecording(), orderGuesses: guesses,
		converter: newConverter(j.request.Rules, j.request.Linter, guesses.isUnsettled()),
		runner:    j.Project.Runner.ForReports(), files: edit.NewFiles(j.Project.Runner.Plan.Tree),
		holdsOld: map[string]bool{}, readOutputs: map[string]bool{}, hasOld: map[*fieldrules.Kind]bool{},
		foreign: map[string]bool{}, readsExcluded: map[string]bool{}, done: map[string]bool{},
		problemsAlone: outputsByCause{}, problemsAmong: outputsByCause{}, kubernetesVersions: map[string]bool{},
		created: map[createdKey]string{},
	}
}

// list notes a place to fix by hand.
func (c *conversion) list(problem *finding.Finding) {
	if problem.Rule == fieldrules.OnlyNote {
		c.note(problem)
	} else if !c.isSettled(problem) {
		c.manual = append(c.manual, problem.AsWarning())
	}
}

func (c *conversion) note(note *finding.Finding) {
	note.Rule = ""
	c.notes = append(c.notes, note.AsWarning())
}

// learn looks at the old outputs.
func (c *conversion) learn(results []*pipeline.Result) {
	var outputs []classpatch.Output
	for _, result := range results {
		name := result.Target.Output
		c.holdsOld[name] = c.mentionsOld(string(result.Built))
		file, err := edit.Parse(name, result.Built)
		if err != nil {
			continue
		}
		for _, object := range file.Documents {
			c.learnObject(name, object)
		}
		if c.holdsOld[name] && !c.Readers.IsPart(result.Target) { // no Cluster uses the class of a base
			c.learnProblems(name, file.Documents)
			outputs = append(outputs, classpatch.Output{File: file, StandsAlone: c.hasNoOtherReader(result.Target)})
		}
	}
	c.classes.Learn(outputs)
}

func (c *conversion) learnObject(output string, object *yaml.Node) {
	c.hasOld[c.Rules.Old(object)] = true
	kubernetes, _, _ := strings.Cut(manifest.Text(object, "spec", "version"), "+")
	c.kubernetesVersions[kubernetes] = true
	if version := c.Rules.OtherVersion(object); version != "" {
		note := finding.New("objects at %s were not converted, because the rules start at another version", version).
			Then("unless they are meant to stay, bring them to that version and run convert again")
		note.Targets = []string{output}
		c.note(note)
	}
}

func (c *conversion) hasNoOtherReader(target *plan.Target) bool {
	entry, err := c.runner.Plan.Tree.Stat(target.Output)
	if !target.IsKept() || err != nil || entry.Path != target.Output {
		return false
	}
	readers := c.Readers.Of([]string{target.Output})
	delete(readers, target)
	return len(readers) == 0
}

// record finds all that must be edited for one target.
func (c *conversion) record(target *plan.Target) error {
	if c.lastApplications[target] != nil {
		return nil
	}
	c.lastApplications[target] = map[manifest.ID]*application{}
	if target.IsRun() {
		c.listOutputOf(target)
		return nil
	}
	if target.IsFile() {
		c.convertInput(target, target.Sources[0])
		return nil
	}
	for _, name := range target.Joined {
		c.convertInput(target, name)
	}
	read := c.runner.SourcesOf(c.ctx, target)
	for _, graph := range read.Graphs {
		for _, k := range graph.Kustomizations {
			c.recordKustomization(target, graph, k)
		}
		if err := c.recordSteps(target, graph); err != nil {
			return err
		}
	}
	return read.Err
}

func (c *conversion) recordKustomization(target *plan.Target, graph *source.Graph, k *source.Kustomization) {
	if !k.IsAddon {
		c.addSettings(k.File)
	}
	for _, ref := range k.Refs {
		if ref.Inline != nil || ref.Value == "" {
			continue
		}
		switch file, err := graph.Read(k, ref.Value); {
		case err != nil: // a directory or a URL
		case ref.Role == source.Resource || ref.Role == source.Data:
			c.convertInput(target, file.Path)
		case ref.Role == source.Plugin || ref.Field[0] == "configurations":
			c.addSettings(file.Path)
		}
	}
}

func (c *conversion) addSettings(name string) {
	if file, err := c.files.Open(name); err == nil && !slices.Contains(c.settings, file) {
		c.settings = append(c.settings, file)
	}
}

// convertInput converts a file of whole objects, unless it is another target's output.
func (c *conversion) convertInput(reader *plan.Target, name string) {
	if c.Excluded.Covers(name) {
		c.readsExcluded[reader.Output] = true
		return
	}
	producer := c.runner.Plan.Producer(name)
	if producer == nil {
		c.convertFile(name)
		return
	}
	if file, err := c.runner.Files(c.ctx).Read(name); err == nil && c.mentionsOld(string(file.Data)) {
		c.readOutputs[name] = true
	}
	if c.readOutputs[name] && c.record(producer) == nil {
		c.foreign[reader.Output] = c.foreign[reader.Output] || c.foreign[name] || producer.IsRun()
		c.readsExcluded[reader.Output] = c.readsExcluded[reader.Output] || c.readsExcluded[name]
	}
}

func (c *conversion) convertFile(name string) {
	read, err := c.runner.Plan.Tree.Read(name)
	if err != nil || c.done[read.Path] {
		return
	}
	c.done[read.Path] = true
	if text := string(read.Data); !c.mentionsOld(text) && !strings.Contains(text, "Secret") {
		return
	}
	if file, err := c.files.Open(name); err == nil {
		c.file(file, c.list)
		return
	}
	for _, problem := range c.leftovers(string(read.Data)) {
		problem.Pos.File = read.Path
		c.list(problem)
	}
}

// listOutputOf lists a program's output if that holds old objects.
func (c *conversion) listOutputOf(target *plan.Target) {
	file, err := c.runner.Plan.Tree.Read(target.Output)
	if err != nil {
		return
	}
	if found := c.leftovers(string(file.Data)); len(found) > 0 {
		pos := finding.Pos{File: target.Output, Line: found[0].Pos.Line}
		c.list(finding.At(pos, "a program writes this file, so its objects were not converted").
			Noting(target.Entry.Pos("run"), "the program").
			Then("convert what the program reads or prints, and run `template-gen generate`"))
	}
}

// edit converts what record has found. Whole objects have been converted on the way.
func (c *conversion) edit() {
	for _, p := range c.patches {
		c.convertPatch(p)
	}
	for _, r := range c.replacements {
		c.convertReplacements(r)
	}
	for _, e := range c.entries {
		c.convertEntry(e)
	}
	byDir := func(a, b *kustomization) int { return strings.Compare(a.dir, b.dir) }
	for _, k := range slices.SortedFunc(maps.Values(c.kustomizations), byDir) {
		c.addPreparingComponents(k)
		k.finish()
	}
	for _, file := range c.settings {
		for _, document := range file.Documents {
			c.convertSettings(document)
		}
	}
}
