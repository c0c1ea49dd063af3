package adopt

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// configFile is the config as init finds it. Its text is empty if there is none yet.
type configFile struct {
	name string
	text string
	plan *plan.Plan
}

func openConfig(files *tree.Tree, request Request) (*configFile, error) {
	for _, name := range []string{request.Config, config.FileName, config.OtherFileName} {
		if !exists(files, name) {
			continue
		}
		if !request.Update {
			return nil, finding.In(name, "already exists, and init overwrites nothing").
				Then("run `template-gen init --update` to add what is new, or move the file away to start again")
		}
		cfg, err := config.Load(files, name)
		if err != nil {
			return nil, err
		}
		file, _ := files.Read(name) // it was just loaded
		planned, err := plan.Partial(cfg, files)
		return &configFile{name, string(file.Data), planned}, err
	}
	if request.Update {
		return nil, finding.In(request.Config, "does not exist, so there is nothing to update").Then("run `template-gen init` to write it")
	}
	return &configFile{name: request.Config, plan: &plan.Plan{Config: &config.Config{}, Tree: files}}, nil
}

func (c *configFile) root() *yaml.Node {
	documents, _ := manifest.Decode(c.name, []byte(c.text)) // it was loaded
	if len(documents) == 0 {
		return nil
	}
	return documents[0]
}

// dropKnown removes from an addition what the config has already, if only in a comment.
func (c *configFile) dropKnown(added *addition) {
	if c.text == "" {
		return
	}
	has := func(key string) bool { return regexp.MustCompile(`(?m)^[#\s]*"?` + key + `"?:`).MatchString(c.text) }
	if has("schemas") {
		added.schemas = nil
	}
	if has("release") {
		added.release = nil
	}
	added.suggestions = slices.DeleteFunc(added.suggestions, func(s suggestion) bool {
		// An overlay that an entry's glob matches, and that has no target, was excluded on purpose.
		isExcluded := slices.ContainsFunc(c.plan.Config.Targets, func(e config.Entry) bool { return len(s.dirs) > 0 && tree.Match(e.From, s.dirs[0]) })
		return isExcluded || len(s.dirs) == 0 || strings.Contains(c.text, "from: "+inFlow(s.from)+",")
	})
}

// with returns the config's text with an addition. Every line that is there stays as it is,
// except the one that ends a list in brackets.
func (c *configFile) with(added *addition) ([]byte, error) {
	if c.text == "" {
		return newConfig(added), nil
	}
	items, sections := added.targetLines(c.overrideDefaults), slices.Concat(added.schemas, added.release)
	if len(items)+len(sections) == 0 {
		return []byte(c.text), nil
	}
	root, newline := c.root(), "\n"
	if strings.Contains(c.text, "\r\n") {
		newline = "\r\n"
	}
	if root.Style&yaml.FlowStyle != 0 {
		return nil, finding.In(c.name, "init cannot add to a config that is written between braces").Then("write each top-level key on a line of its own")
	}
	lines := strings.Split(strings.TrimSuffix(c.text, newline), newline)
	key, targets := manifest.Field(root, "targets")
	if key == nil {
		return []byte(strings.Join(slices.Concat(lines, []string{"targets:"}, indented("  ", items), sections, []string{""}), newline)), nil
	}
	end, indent := endOfKey(root, key, lines), "  "
	switch {
	case len(items) == 0:
	case targets.Kind == yaml.SequenceNode && targets.Style&yaml.FlowStyle == 0:
		indent = strings.Repeat(" ", targets.Column-1)
	case len(targets.Content) == 0 && targets.Kind != yaml.AliasNode:
		lines[key.Line-1] = emptyValue.ReplaceAllString(lines[key.Line-1], ":")
	default:
		edited, err := c.withinBrackets(items)
		if err != nil {
			return nil, err
		}
		// The entries are in, and the comments among them go below the list.
		items = slices.DeleteFunc(items, func(line string) bool { return !strings.HasPrefix(line, "#") })
		grown := strings.Split(strings.TrimSuffix(edited, newline), newline)
		lines, end = grown, end+len(grown)-len(lines)
	}
	return []byte(strings.Join(slices.Concat(lines[:end], indented(indent, items), lines[end:], sections, []string{""}), newline)), nil
}

// withinBrackets returns the config's text with more entries in a targets list that is written as [a, b].
func (c *configFile) withinBrackets(items []string) (string, error) {
	added, err := manifest.Decode(c.name, []byte(strings.Join(items, "\n")))
	if err != nil || len(added) == 0 {
		return c.text, err
	}
	file, err := edit.Parse(c.name, []byte(c.text))
	if err != nil {
		return "", err
	}
	targets := manifest.Get(file.Documents[0], "targets")
	targets.Content = append(targets.Content, edit.Detached(added[0]).Content...)
	text, err := file.Bytes()
	return string(text), err
}

var emptyValue = regexp.MustCompile(`:\s*(\[\s*\]|null|~)`)

// endOfKey counts the lines up to the end of a top-level key's value. The comments
// and empty lines above the next key belong to that key.
func endOfKey(root, key *yaml.Node, lines []string) int {
	end := len(lines)
	if next := slices.Index(root.Content, key) + 2; next < len(root.Content) {
		end = root.Content[next].Line - 1
	}
	for end > key.Line && (strings.TrimSpace(lines[end-1]) == "" || strings.HasPrefix(lines[end-1], "#")) {
		end--
	}
	return end
}

// unsetValues are the values that undo a key of defaults.
var unsetValues = []key{
	{name: "profile", value: `""`},
	{name: "exclude", value: "[]"},
	{name: "defaultFlavor", value: usualDefault},
	{name: "order", value: "kustomize"},
	{name: "quotes", value: "kustomize"},
	{name: "committed", value: "true"},
	{name: "header", value: `""`},
	{name: "replace", value: "{}"},
	{name: "processor", value: `""`},
}

// overrideDefaults fits a new entry to the config's defaults, which must not change its output.
func (c *configFile) overrideDefaults(keys []key) []key {
	defaults := manifest.Get(manifest.Expand(c.root()), "defaults")
	for _, unset := range unsetValues {
		if manifest.Get(defaults, unset.name) != nil && !slices.ContainsFunc(keys, func(k key) bool { return k.name == unset.name }) {
			keys = append(keys, unset)
		}
	}
	return slices.DeleteFunc(keys, func(k key) bool {
		var value yaml.Node
		inherited := manifest.Get(defaults, k.name)
		isOption := !slices.Contains([]string{"from", "concat", "file", "run", "to"}, k.name)
		return isOption && inherited != nil && yaml.Unmarshal([]byte(k.value), &value) == nil && manifest.Equal(inherited, value.Content[0])
	})
}
