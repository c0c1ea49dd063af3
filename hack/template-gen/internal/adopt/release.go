package adopt

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// releaseSection is the key release. It has no providers if there is nothing to write.
type releaseSection struct {
	providers []*provider
	metadata  string
	needs     source.Options // what the builds of the components must be allowed
	warnings  []*finding.Finding
}

type provider struct {
	kind, name string
	components []*components
	templates  []string
	files      []config.ReleaseFile
}

const (
	infrastructure = "infrastructure"
	providerKind   = `(infrastructure|bootstrap|control-plane|ipam|runtime-extension|addon|core)`
)

var (
	// providerID is how clusterctl names a provider, as in infrastructure-aws.
	providerID    = regexp.MustCompile(`^` + providerKind + `-([a-z0-9][a-z0-9-]*)$`)
	kindInName    = regexp.MustCompile(`^` + providerKind + `-components`)
	providerLabel = regexp.MustCompile(`(?m)^[^#\n]*` + regexp.QuoteMeta(capi.ProviderLabel) + `: ["']?([a-z0-9][a-z0-9-]*)`)
	projectName   = regexp.MustCompile(`cluster-api-(?:(ipam|addon|bootstrap|control-plane)-)?provider-([a-z0-9][a-z0-9-]*)`)
)

// release describes what the release rule publishes, and guesses where there is none.
func (f *pairing) release(rule *releaseRule, planned *plan.Plan) (section releaseSection) {
	if rule == nil {
		return section
	}
	section.metadata = f.metadataFile()
	at := cmp.Or(rule.file, planned.Config.File)
	warn := func(cause, next string) {
		section.warnings = append(section.warnings, finding.In(at, "%s", cause).Then("%s", next).AsWarning())
	}
	all := rule.components
	if len(all) == 0 {
		all = f.guessComponents(warn)
	}
	isTyped := func(c *components) int { return oneIf(kindInName.MatchString(c.name)) }
	slices.SortStableFunc(all, func(a, b *components) int { return isTyped(b) - isTyped(a) })
	for _, c := range all {
		section.add(c, f)
		for _, note := range c.notes {
			warn(note, "compare what `template-gen release` writes with what the rule writes")
		}
	}
	if len(section.providers) == 0 {
		kind, name := f.providerOf("")
		section.providers = []*provider{{kind: kind, name: name}}
	}
	for _, p := range section.providers {
		if missing := p.missing(); missing != "" {
			warn(missing, "check `images` for "+p.kind+"-"+p.name+" in "+planned.Config.File+", and uncomment it")
		}
	}
	if f.known.Config.File != "" && section.needs != (source.Options{}) {
		warn("the components are built with the config's defaults",
			"make sure that `defaults` has "+configedit.Entry(permissions(section.needs)).String())
	}
	section.addFiles(rule, planned, warn)
	return section
}

// add gives a components file to the provider of its type, which its name or else its label tells.
func (s *releaseSection) add(c *components, f *pairing) {
	kind, name := f.providerOf(c.sources[0])
	named := kindInName.FindStringSubmatch(c.name)
	if named != nil {
		kind = named[1]
	}
	i := slices.IndexFunc(s.providers, func(p *provider) bool { return p.kind == kind })
	if i < 0 && named == nil && len(s.providers) > 0 { // clusterctl would not find it as a provider of its own
		i = 0
	} else if i < 0 {
		i, s.providers = len(s.providers), append(s.providers, &provider{kind: kind, name: name})
	}
	s.providers[i].components = append(s.providers[i].components, c)
	for _, dir := range c.sources {
		if o := f.byDir[dir]; o != nil {
			s.needs.Unrestricted = s.needs.Unrestricted || o.needs.Unrestricted
			s.needs.Remote, s.needs.Helm = s.needs.Remote || o.needs.Remote, s.needs.Helm || o.needs.Helm
		}
	}
}

// metadataFile returns clusterctl's metadata that lies nearest to the top, or "".
func (r *repository) metadataFile() (best string) {
	for _, name := range r.files {
		isOwn := !r.ignored[name] && !isExample(name) && !strings.Contains(name, "test") && !strings.Contains(name, "e2e")
		isMetadata := path.Base(name) == config.MetadataName && strings.Contains(r.text[name], "releaseSeries")
		if isOwn && isMetadata && (best == "" || strings.Count(name, "/") < strings.Count(best, "/")) {
			best = name
		}
	}
	return best
}

// guessComponents takes the nearest config/default for each type of provider. One that has CRDs is the better guess.
func (f *pairing) guessComponents(warn func(cause, next string)) (guessed []*components) {
	candidates := slice.Filter(f.overlays, func(o *overlay) bool {
		isUsual := strings.HasSuffix("/"+o.dir, "/config/default") || o.dir == "config" && f.byDir["config/default"] == nil
		return isUsual && !strings.Contains(o.dir, "test")
	})
	hasCRDs := func(o *overlay) bool { return crdKind.MatchString(o.built) || o.needsOutside() }
	if slices.ContainsFunc(candidates, hasCRDs) {
		candidates = slice.Filter(candidates, hasCRDs)
	}
	slices.SortStableFunc(candidates, func(a, b *overlay) int { return strings.Count(a.dir, "/") - strings.Count(b.dir, "/") })
	for _, o := range candidates {
		kind, _ := f.providerOf(o.dir)
		c := &components{name: kind + "-components.yaml", sources: []string{o.dir}}
		if slices.ContainsFunc(guessed, func(other *components) bool { return other.name == c.name }) {
			continue
		}
		c.setImages(c.compare(o.built, o.built), nil)
		c.missing, c.isGuessed = "init found no release rule that sets the manager's image", true
		guessed = append(guessed, c)
		warn("init found no rule that writes the components, so it guessed that "+c.name+" is built from "+o.dir,
			"check `components` under `release`")
	}
	if len(guessed) == 0 {
		warn("init found no rule that writes the components, and no config/default", "add `components` under `release`")
	}
	return guessed
}

// providerOf finds a provider's type and name: in its label, or in the name of the module or the directory.
func (r *repository) providerOf(from string) (kind, name string) {
	label := ""
	labelled := r.readText(path.Join(from, "kustomization.yaml")) + r.text[from] + r.buildOf(from, sorted)
	if found := providerLabel.FindStringSubmatch(labelled); found != nil {
		label = found[1]
	}
	module, dir := modfile.ModulePath([]byte(r.readText("go.mod"))), strings.ToLower(filepath.Base(r.tree.Root()))
	if label == "cluster-api" || label == "" && module == clusterAPI {
		return "core", "cluster-api"
	}
	for _, found := range [][]string{
		providerID.FindStringSubmatch(label), projectName.FindStringSubmatch(module), projectName.FindStringSubmatch(dir),
	} {
		if found != nil {
			return cmp.Or(found[1], infrastructure), found[2]
		}
	}
	dir = strings.Trim(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(dir, "-"), "-")
	return infrastructure, cmp.Or(label, dir, "provider")
}

func (s releaseSection) sources() (sources []string) {
	for _, p := range s.providers {
		for _, c := range p.components {
			sources = append(sources, c.sources...)
		}
	}
	return sources
}

// values lists the values that the images need from the command line.
func (s releaseSection) values() []string {
	if slices.ContainsFunc(s.lines(), func(line string) bool { return strings.Contains(line, "<< ."+registryValue) }) {
		return []string{registryValue}
	}
	return nil
}

// missing says what the rule does not tell about the provider's images, or returns "".
func (p *provider) missing() (missing string) {
	for _, c := range p.components {
		if len(c.images) > 0 || len(p.components) == 1 { // a further file may hold only CRDs
			missing = cmp.Or(missing, c.missing)
		}
	}
	return missing
}
