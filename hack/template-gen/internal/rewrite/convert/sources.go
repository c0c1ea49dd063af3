package convert

import (
	"context"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/rules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// sources is one conversion of the sources of some targets.
type sources struct {
	*converter
	ctx     context.Context
	project change.Project
	runner  *pipeline.Runner
	files   *edit.Files
	manual  []*finding.Finding

	holdsOld    map[string]bool      // outputs with something to convert
	readOutputs map[string]bool      // those among all outputs that have something to convert, and that a target reads
	hasOld      map[*rules.Kind]bool // kinds that some output has at the old version
	foreign     map[string]bool      // outputs with objects whose source is not in the project
	done        map[string]bool      // files of whole objects

	created map[createdKey]string // files of operations that several entries share

	*recording
	orders *orders
}

func newSources(ctx context.Context, project change.Project, set *rules.Set, orders *orders) *sources {
	return &sources{
		converter: newConverter(set, orders.isUnsettled()), ctx: ctx, project: project, runner: project.Runner.ForReports(), files: edit.NewFiles(project.Runner.Plan.Tree),
		holdsOld: map[string]bool{}, readOutputs: map[string]bool{}, hasOld: map[*rules.Kind]bool{}, foreign: map[string]bool{}, done: map[string]bool{},
		created: map[createdKey]string{}, recording: newRecording(), orders: orders,
	}
}

// list notes a place to fix by hand.
func (s *sources) list(problem *finding.Finding) { s.manual = append(s.manual, problem.AsWarning()) }

// learn looks at the old outputs.
func (s *sources) learn(results []*pipeline.Result) {
	var outputs [][]*yaml.Node
	for _, result := range results {
		if !s.mentionsOld(string(result.Built)) {
			continue
		}
		s.holdsOld[result.Target.Output] = true
		if file, err := edit.Parse("", result.Built); err == nil {
			outputs = append(outputs, file.Documents)
		}
	}
	all := slices.Concat(outputs...)
	for _, object := range all {
		s.hasOld[s.rules.Old(object)] = true
	}
	for _, objects := range outputs {
		s.learnClasses(objects, all)
	}
}

// record finds all that must be edited for one target.
func (s *sources) record(target *plan.Target) error {
	if s.lastUses[target] != nil {
		return nil
	}
	s.lastUses[target] = map[manifest.ID]*use{}
	if target.IsRun() {
		s.listOutputOf(target)
		return nil
	}
	if target.IsFile() {
		s.convertInput(target, target.Sources[0])
		return nil
	}
	for _, name := range target.Joined {
		s.convertInput(target, name)
	}
	read := s.runner.SourcesOf(s.ctx, target)
	for _, graph := range read.Graphs {
		for _, k := range graph.Kustomizations {
			s.recordKustomization(target, graph, k)
		}
		if err := s.recordSteps(target, graph); err != nil {
			return err
		}
	}
	return read.Err
}

func (s *sources) recordKustomization(target *plan.Target, graph *source.Graph, k *source.Kustomization) {
	if !k.IsAddon {
		s.addSettings(k.File)
	}
	for _, ref := range k.Refs {
		if ref.Inline != nil || ref.Value == "" {
			continue
		}
		switch file, err := graph.Read(k, ref.Value); {
		case err != nil: // a directory or a URL
		case ref.Role == source.Resource || ref.Role == source.Data:
			s.convertInput(target, file.Path)
		case ref.Role == source.Plugin || ref.Field[0] == "configurations":
			s.addSettings(file.Path)
		}
	}
}

func (s *sources) addSettings(name string) {
	if file, err := s.files.Open(name); err == nil && !slices.Contains(s.settings, file) {
		s.settings = append(s.settings, file)
	}
}

// convertInput converts a file of whole objects, unless it is another target's output.
func (s *sources) convertInput(reader *plan.Target, name string) {
	producer := s.runner.Plan.Producer(name)
	if producer == nil {
		s.convertFile(name)
		return
	}
	if file, err := s.runner.Files(s.ctx).Read(name); err == nil && s.mentionsOld(string(file.Data)) {
		s.readOutputs[name] = true
	}
	if s.readOutputs[name] && s.record(producer) == nil {
		s.foreign[reader.Output] = s.foreign[reader.Output] || s.foreign[name] || producer.IsRun()
	}
}

func (s *sources) convertFile(name string) {
	read, err := s.runner.Plan.Tree.Read(name)
	if err != nil || s.done[read.Path] {
		return
	}
	s.done[read.Path] = true
	if text := string(read.Data); !s.mentionsOld(text) && !strings.Contains(text, "Secret") {
		return
	}
	if file, err := s.files.Open(name); err == nil {
		s.file(file, s.list)
		return
	}
	for _, problem := range s.leftovers(string(read.Data)) {
		problem.Pos.File = read.Path
		s.list(problem)
	}
}

// listOutputOf lists a program's output if that holds old objects.
func (s *sources) listOutputOf(target *plan.Target) {
	if file, err := s.runner.Plan.Tree.Read(target.Output); err == nil {
		if found := s.leftovers(string(file.Data)); len(found) > 0 {
			s.list(finding.At(finding.Pos{File: target.Output, Line: found[0].Pos.Line}, "a program writes this file, so its objects were not converted").
				Noting(target.Entry.Pos("run"), "the program").Then("convert what the program reads or prints, and run `template-gen generate`"))
		}
	}
}

// edit converts what record has found. Whole objects have been converted on the way.
func (s *sources) edit() {
	for _, p := range s.patches {
		s.convertPatch(p)
	}
	for _, r := range s.replacements {
		s.convertReplacements(r)
	}
	for _, e := range s.entries {
		s.convertEntry(e)
	}
	for _, k := range s.kustomizations {
		k.finish()
	}
	for _, file := range s.settings {
		for _, document := range slices.DeleteFunc(slices.Clone(file.Documents), func(node *yaml.Node) bool { return node == nil }) {
			s.convertSettings(document)
		}
	}
}
