// Package configedit spells the keys of template-gen.yaml, and changes a config that exists.
// The lines that need no change keep their bytes, and no comment is lost.
package configedit

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Edit is a change to a config.
type Edit struct {
	Targets []Entry                    // to append, fitted so that the config's defaults do not change them
	Unkeep  []string                   // files that are no longer hand-written
	Remove  []*config.Entry            // entries of the plan's config
	Exclude map[*config.Entry][]string // sources that entries of the plan's config must skip from now on
	Schemas []string                   // items to append to schemas, each as one line of YAML
	Release []string                   // the lines below the key release, for a config that lacks it
}

// Apply returns the text of a plan's config with the edit. It writes nothing.
func (e Edit) Apply(p *plan.Plan) ([]byte, error) {
	name := p.Config.File
	read, err := p.Tree.Read(name)
	if err != nil {
		return nil, finding.In(name, "cannot be read: %s", finding.Reason(err)).Then("check its permissions")
	}
	file, err := edit.Parse(name, read.Data)
	if err != nil {
		return nil, err
	}
	root := file.Documents[0]
	e.remove(p, root)
	if err := e.add(name, root); err != nil {
		return nil, err
	}
	text, err := file.Bytes()
	if err != nil {
		return nil, err
	}
	return e.withRelease(text), nil
}

func (e Edit) remove(p *plan.Plan, root *yaml.Node) {
	unkeep(p, manifest.Get(root, "defaults"), e.Unkeep)
	targets := manifest.Get(root, "targets")
	var left []*yaml.Node
	for i, node := range manifest.Items(targets) {
		entry := &p.Config.Targets[i]
		exclude(node, entry, e.Exclude[entry])
		isEmptied := unkeep(p, node, e.Unkeep) && entry.IsKeepOnly()
		if !isEmptied && !slices.Contains(e.Remove, entry) {
			left = append(left, node)
		}
	}
	if manifest.IsList(targets) {
		targets.Content = left
	}
}

func exclude(node *yaml.Node, entry *config.Entry, sources []string) {
	if len(sources) == 0 {
		return
	}
	if !manifest.IsList(manifest.Get(node, "exclude")) {
		list := manifest.List(slice.Map(entry.Exclude, manifest.String)...) // those from the defaults
		list.Style = yaml.FlowStyle
		manifest.Set(node, "exclude", list)
	}
	list := manifest.Get(node, "exclude")
	for _, source := range sources {
		list.Content = append(list.Content, manifest.String(Literal(source)))
	}
}

func (e Edit) add(name string, root *yaml.Node) error {
	var lines []string
	if len(e.Targets) > 0 {
		lines = append(lines, "targets:")
	}
	for _, entry := range e.Targets {
		lines = append(lines, entry.fitted(manifest.Get(root, "defaults")).Lines()...)
	}
	if len(e.Schemas) > 0 {
		lines = append(lines, "schemas:")
	}
	for _, item := range e.Schemas {
		lines = append(lines, "- "+item)
	}
	switch {
	case len(e.Release) == 0:
	case root.Style&yaml.FlowStyle != 0:
		lines = slices.Concat(lines, []string{"release:"}, Indented(e.Release))
	default:
		lines = append(lines, releaseStandIn)
	}
	added, err := manifest.Decode(name, []byte(strings.Join(lines, "\n")))
	if err != nil || len(added) == 0 {
		return err
	}
	for key, value := range manifest.Fields(edit.Detached(added[0])) {
		if list := manifest.Get(root, key.Value); manifest.IsList(list) {
			list.Content = append(list.Content, value.Content...)
		} else {
			manifest.Set(root, key.Value, value)
		}
	}
	return nil
}

// releaseStandIn holds the place of the release section, since the editor writes no new comments.
const releaseStandIn = "release: template-gen-writes-this-section"

func (e Edit) withRelease(text []byte) []byte {
	standIn := regexp.MustCompile(`(?m)^( *)` + releaseStandIn)
	newline := "\n"
	if strings.Contains(string(text), "\r\n") {
		newline = "\r\n"
	}
	return standIn.ReplaceAllFunc(text, func(line []byte) []byte {
		margin := strings.TrimSuffix(string(line), releaseStandIn)
		return []byte(margin + strings.Join(append([]string{"release:"}, Indented(e.Release)...), newline+margin))
	})
}
