package releaserule

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file spells the release section.

// Lines are the lines below the key release.
func (s *Section) Lines() []string {
	if s.IsEmpty() {
		return nil
	}
	return append(slice.Map(s.remarks, comment), s.keys()...)
}

// comment keeps a text on one line, whatever the repository has put into it.
func comment(text string) string { return "# " + strings.Join(strings.Fields(text), " ") + "." }

func needsRegistry(lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, registryAction) })
}

func (s *Section) keys() (lines []string) {
	if s.metadata != config.MetadataName {
		lines = configedit.Text("metadata", s.metadata).Lines()
	}
	if only := s.providers[0]; len(s.providers) == 1 {
		templates := configedit.List("templates", only.templates).Lines()
		return slices.Concat([]string{"provider: " + only.identity().String()}, lines, templates, only.lines())
	}
	lines = append(lines, "templates: []", "providers:")
	for _, p := range s.providers {
		item := slice.FlatMap(p.identity(), configedit.Key.Lines)
		if len(p.templates) > 0 {
			item = append(item, configedit.List("templates", p.templates).Lines()...)
		}
		lines = append(lines, configedit.Indented(configedit.Item(append(item, p.lines()...)))...)
	}
	return lines
}

func (p *provider) identity() configedit.Entry {
	return configedit.Entry{configedit.Text("name", p.name), configedit.Text("type", p.kind)}
}

func (p *provider) lines() (lines []string) {
	if len(p.components) > 0 {
		lines = append(lines, "components:")
	}
	for _, c := range p.components {
		key := configedit.List(c.name, c.sources)
		if len(c.sources) == 1 {
			key = configedit.Text(c.name, c.sources[0])
		}
		lines = append(lines, configedit.Indented(key.Lines())...)
	}
	lines = append(lines, p.imageLines()...)
	if len(p.files) > 0 {
		lines = append(lines, "files:")
	}
	for _, file := range p.files {
		item := configedit.InFlow(file.From)
		if file.To != "" {
			item = configedit.Entry{configedit.Text("from", file.From), configedit.Text("to", file.To)}.String()
		}
		lines = append(lines, "  - "+item)
	}
	return lines
}

// imageLines are comments if the rule does not tell all. The pull policy goes with the images that it applies to.
func (p *provider) imageLines() (lines []string) {
	images, policy := map[string]string{}, ""
	for _, c := range p.components {
		maps.Copy(images, c.images)
		policy = cmp.Or(policy, c.policy)
	}
	missing := p.missing()
	if missing != "" && len(images) == 0 {
		images["controller"] = registryAction + "/" + p.name + ":" + versionAction
	}
	if len(images) > 0 {
		lines = configedit.Map("images", images).Lines()
	}
	if policy != "" {
		lines = append(lines, configedit.Text("imagePullPolicy", policy).Lines()...)
	}
	if missing == "" {
		return lines
	}
	advice := []string{comment("Check and uncomment this: " + missing)}
	if needsRegistry(lines) {
		advice = append(advice, comment("Write the registry here, or pass it with --set "+registryValue+"=…"))
	}
	return append(advice, slice.Map(lines, func(line string) string { return "# " + line })...)
}
