package adopt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
)

// This file spells the release section.

// lines are the lines below the key release.
func (s releaseSection) lines() (lines []string) {
	if len(s.providers) == 0 {
		return nil
	}
	if s.metadata != config.MetadataName {
		lines = configedit.Text("metadata", s.metadata).Lines()
	}
	if only := s.providers[0]; len(s.providers) == 1 {
		templates := configedit.List("templates", only.templates).Lines()
		return slices.Concat([]string{"provider: " + only.identity().String()}, lines, templates, only.lines())
	}
	lines = append(lines, "templates: []", "providers:")
	for _, p := range s.providers {
		var item []string
		for _, key := range p.identity() {
			item = append(item, key.Lines()...)
		}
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
		if c.isGuessed {
			lines = append(lines, "  # A guess: init found no rule that writes this file.")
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
		images["controller"] = "<< ." + registryValue + " >>/" + p.name + ":" + versionAction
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
	remarks := []string{"Check and uncomment this: " + strings.Join(strings.Fields(missing), " ") + "."}
	if strings.Contains(strings.Join(lines, ""), "<< ."+registryValue) {
		remarks = append(remarks, "Write the registry here, or pass it with --set "+registryValue+"=….")
	}
	lines = slices.Concat(remarks, lines)
	for i, line := range lines {
		lines[i] = "# " + line
	}
	return lines
}
