package config

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// OutDir stands for an empty directory in the arguments of run.
const OutDir = "{out}"

// Entry is one item of targets, with the defaults filled in. It gives one target
// for each source that it matches.
type Entry struct {
	Group   string `yaml:"group" doc:"A name to select the entry by on the command line. Several entries may share it."`
	Profile string `yaml:"profile" doc:"Use this entry only under --profile NAME. It then replaces any entry without a profile that has the same output."`

	From    string        `yaml:"from" doc:"A directory or a glob of directories, each with a kustomization or the addon layout."`
	Concat  []string      `yaml:"concat" doc:"Instead of from: directories and files that are joined in this order. One of them may be a glob, which gives a target for each match."`
	File    string        `yaml:"file" doc:"Instead of from: one file, which is copied without running kustomize."`
	Run     []string      `yaml:"run" doc:"Instead of from: a program and its arguments, run without a shell. What it prints is the output, unless outputs is set."`
	Outputs []string      `yaml:"outputs" doc:"The files that the run program writes into the empty directory {out}. Each becomes one output."`
	Reads   []string      `yaml:"reads" doc:"Globs of all the files that the run program reads. With them its result is cached, and --since and deps cover it."`
	Timeout time.Duration `yaml:"timeout" doc:"How long the run program may take, such as 30s. The default is 5m."`
	Exclude []string      `yaml:"exclude" doc:"Globs of sources to skip. A glob with a slash is matched against the path, and one without against the name."`

	Describe     []string          `yaml:"describe" doc:"Instead of from: the groups, outputs or source directories to describe on a page of Markdown, with their flavors and variables."`
	Descriptions map[string]string `yaml:"descriptions" doc:"What each variable means, by its name, for the page that describe writes."`

	To            string   `yaml:"to" doc:"The output's path. {name} is the source's name, {parent} the name of the directory that holds it, and {path} its path below the glob's fixed start. Without this key, from is built and checked, and nothing is written."`
	DefaultFlavor string   `yaml:"defaultFlavor" doc:"The source name for which -{name} is left out of the path; the default is default. If set, it applies to {parent} when to has no {name}."`
	Keep          []string `yaml:"keep" doc:"Hand-written templates, as paths or globs. They are linted, compared and released, and never pruned. An entry may have only this key."`
	Committed     bool     `yaml:"committed" doc:"Set to false if git ignores the output. verify then builds it, but does not compare it."`

	LoadRestrictor string `yaml:"loadRestrictor" enum:"rootOnly,none" doc:"With none, a kustomization may read files outside its own directory."`
	Order          string `yaml:"order" enum:"kustomize,source" doc:"With source, objects stay in the order of their sources instead of being sorted."`
	Quotes         string `yaml:"quotes" enum:"kustomize,keep" doc:"With keep, a ${VAR} scalar that is quoted in its source stays quoted."`
	Remote         bool   `yaml:"remote" doc:"Allow resources from URLs and git repositories."`
	Helm           bool   `yaml:"helm" doc:"Allow helmCharts, which runs helm."`

	Replace   map[string]string `yaml:"replace" doc:"Literal text to replace in the built output, as OLD: NEW. NEW may use values, as in << .Token | b64enc >>."`
	Processor string            `yaml:"processor" doc:"The processor that fills in the built output."`
	Values    Values            `yaml:"values" doc:"Values for replace and for the processor."`
	Header    string            `yaml:"header" doc:"Text to write above the output, such as a quoted # DO NOT EDIT comment."`

	file string
	node *yaml.Node
}

// NewEntry is an entry in which no key is set.
func NewEntry() Entry { return Entry{DefaultFlavor: "default", Committed: true} }

// Pattern is the key's value that names the entry's outputs: from, file, or the glob or else the first item of concat.
func (e *Entry) Pattern() string {
	if len(e.Concat) == 0 {
		return cmp.Or(e.From, e.File)
	}
	return e.Concat[max(0, slices.IndexFunc(e.Concat, tree.IsGlob))]
}

// GlobStart is the directory that {path} starts from.
func (e *Entry) GlobStart() string {
	if e.Pattern() == "" {
		return "."
	}
	start, _ := doublestar.SplitPattern(e.Pattern())
	return start
}

// OutputOf is the path that `to` gives for a source directory, or for a file's path without its extension.
func (e *Entry) OutputOf(source string) string {
	below := strings.TrimPrefix(source, e.GlobStart()+"/")
	if source == e.GlobStart() { // dir/** matches dir too
		below = path.Base(source)
	}
	return e.output(path.Base(source), path.Base(path.Dir(source)), below)
}

// OutputFor is the path that `to` gives for a source with this name, in a directory named parent.
func (e *Entry) OutputFor(name, parent string) string { return e.output(name, parent, name) }

func (e *Entry) output(name, parent, below string) string {
	to := e.To
	if name == e.DefaultFlavor {
		to = strings.ReplaceAll(to, "-{name}", "")
	}
	// Configs that do not set defaultFlavor rely on a parent named default keeping its name.
	isSet := e.DefaultFlavor != NewEntry().DefaultFlavor || manifest.Text(e.node, "defaultFlavor") != ""
	if isSet && parent == e.DefaultFlavor && !strings.Contains(e.To, "{name}") {
		to = strings.ReplaceAll(to, "-{parent}", "")
	}
	return path.Clean(strings.NewReplacer("{name}", name, "{parent}", parent, "{path}", below).Replace(to))
}

// IsKeepOnly reports whether the entry builds nothing, and only lists hand-written files.
func (e *Entry) IsKeepOnly() bool { return len(e.Keep) > 0 && e.To == "" && e.From == "" }

// IsPage reports whether the entry describes templates, and is no template itself.
func (e *Entry) IsPage() bool { return len(e.Describe) > 0 }

// Unrestricted reports whether kustomize's load restrictor is off.
func (e *Entry) Unrestricted() bool { return e.LoadRestrictor == "none" }

// KeepsOrder reports whether objects stay in the order of their sources.
func (e *Entry) KeepsOrder() bool { return e.Order == "source" }

// KeepsQuotes reports whether quoted variables stay quoted.
func (e *Entry) KeepsQuotes() bool { return e.Quotes == "keep" }

// UsesValues reports whether values can change the entry's outputs.
func (e *Entry) UsesValues() bool {
	hasAction := func(text string) bool { return strings.Contains(text, "<<") }
	return e.Processor != "" || slices.ContainsFunc(slices.Collect(maps.Values(e.Replace)), hasAction)
}

// HeaderLines is the text that stands above the output, with its last newline.
func (e *Entry) HeaderLines() string {
	if e.Header == "" || strings.HasSuffix(e.Header, "\n") {
		return e.Header
	}
	return e.Header + "\n"
}

// CommandLine is run as one line, to show to the user.
func (e *Entry) CommandLine() string { return strings.Join(e.Run, " ") }

// Pos is where one of the entry's keys is written, or else where the entry is.
func (e *Entry) Pos(keys ...string) finding.Pos { return nearestPos(e.file, e.node, keys) }
