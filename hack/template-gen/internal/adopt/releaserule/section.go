package releaserule

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Section is the config's key release. The zero value has nothing to write.
type Section struct {
	From     string         // the file with the rule, or "" if there is none
	Needs    source.Options // what the builds of the components must be allowed
	Warnings []*finding.Finding

	metadata  string
	providers []*provider
	remarks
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
	providerID    = memo.Regexp(`^` + providerKind + `-([a-z0-9][a-z0-9-]*)$`)
	kindInName    = memo.Regexp(`^` + providerKind + `-components`)
	providerLabel = memo.Regexp(`(?m)^[^#\n]*` + regexp.QuoteMeta(capi.ProviderLabel) + `: ["']?([a-z0-9][a-z0-9-]*)`)
	projectName   = memo.Regexp(`cluster-api-(?:` + providerKind + `-)?provider-([a-z0-9][a-z0-9-]*)`)
	notInName     = memo.Regexp(`[^a-z0-9]+`)
)

// Section describes the rule for a config with these targets, and guesses where there is none. It takes a nil rule too.
func (rule *Rule) Section(planned *plan.Plan) Section {
	if rule == nil {
		return Section{}
	}
	s := &Section{From: rule.file, metadata: rule.metadata}
	s.add(rule.remarks...)
	all := slices.Clone(rule.components)
	if len(all) == 0 {
		all = s.guessComponents(rule.repo)
	}
	slices.SortStableFunc(all, func(a, b *components) int {
		return survey.OneIf(kindInName().MatchString(b.name)) - survey.OneIf(kindInName().MatchString(a.name))
	})
	for _, c := range all {
		s.addComponents(c, rule.repo)
		s.add(c.remarks...)
	}
	if len(s.providers) == 0 {
		kind, name := providerOf(rule.repo, "")
		s.providers = []*provider{{kind: kind, name: name}}
	}
	s.Needs = rule.repo.NeedsOf(s.Sources())
	s.addFiles(rule, planned)
	at := finding.Pos{File: cmp.Or(rule.file, planned.Config.File)}
	s.Warnings = slice.Map(s.remarks, func(remark string) *finding.Finding { return warningFor(at, remark) })
	for _, p := range s.providers {
		if missing := p.missing(); missing != "" && rule.file != "" {
			s.Warnings = append(s.Warnings, finding.At(at, "%s", missing).
				Then("check `images` for %s-%s in the config, and uncomment it", p.kind, p.name).AsWarning())
		}
	}
	return *s
}

// addComponents gives a components file to the provider of its type, which its name or else its label tells.
func (s *Section) addComponents(c *components, repo *survey.Repository) {
	kind, name := providerOf(repo, c.sources[0])
	named := kindInName().FindStringSubmatch(strings.Replace(c.name, "controlplane", "control-plane", 1))
	if named != nil {
		kind = named[1]
	}
	owner := s.provider(kind)
	switch {
	case owner != nil:
	case named == nil && len(s.providers) > 0: // clusterctl would not find it as a provider of its own
		owner = s.providers[0]
	default:
		owner = &provider{kind: kind, name: name}
		s.providers = append(s.providers, owner)
	}
	owner.components = append(owner.components, c)
}

// provider returns the provider of a type, or nil.
func (s *Section) provider(kind string) *provider {
	return slice.Find(s.providers, func(p *provider) bool { return p.kind == kind })
}

// guessComponents takes the nearest config/default for each type of provider. One that has CRDs is the better guess.
func (s *Section) guessComponents(repo *survey.Repository) (guessed []*components) {
	candidates := slice.Filter(repo.Overlays, func(o *survey.Overlay) bool {
		isOldLayout := o.Dir == "config" && repo.ByDir["config/default"] == nil
		return (isOldLayout || strings.HasSuffix("/"+o.Dir, "/config/default")) && !isForTests(o.Dir)
	})
	hasCRDs := func(o *survey.Overlay) bool { return survey.HoldsCRD(o.Built) || o.NeedsOutside() }
	if slices.ContainsFunc(candidates, hasCRDs) {
		candidates = slice.Filter(candidates, hasCRDs)
	}
	slices.SortStableFunc(candidates, func(a, b *survey.Overlay) int { return compareDepths(a.Dir, b.Dir) })
	for _, o := range candidates {
		kind, _ := providerOf(repo, o.Dir)
		c := &components{name: kind + "-components.yaml", sources: []string{o.Dir}, repo: repo}
		if slices.ContainsFunc(guessed, func(other *components) bool { return other.name == c.name }) {
			continue
		}
		containers, _ := compare(o.Built, o.Built)
		c.setImages(containers, nil)
		c.missing, c.remarks = "no rule sets the manager's image", nil
		guessed = append(guessed, c)
		s.doubt("init found no release rule, so it guessed that %s is built from %s", c.name, o.Dir)
	}
	if len(guessed) == 0 {
		s.doubt("init found no release rule and no config/default, so `components` is missing")
	}
	return guessed
}

// providerOf finds a provider's type and name: in its label, or in the name of the module or the directory.
func providerOf(repo *survey.Repository, from string) (kind, name string) {
	label := ""
	labelled := repo.Text[path.Join(from, "kustomization.yaml")] + repo.Text[from] + repo.BuildOf(from, survey.Sorted)
	if found := providerLabel().FindStringSubmatch(labelled); found != nil {
		label = found[1]
	}
	module := modulePath(repo)
	if label == "cluster-api" || label == "" && module == survey.ClusterAPI {
		return "core", "cluster-api"
	}
	dir := strings.ToLower(filepath.Base(repo.Tree.Root()))
	for _, found := range [][]string{
		providerID().FindStringSubmatch(label), projectName().FindStringSubmatch(module + " " + dir),
	} {
		if found != nil {
			return cmp.Or(found[1], infrastructure), found[2]
		}
	}
	return infrastructure, cmp.Or(label, strings.Trim(notInName().ReplaceAllString(dir, "-"), "-"), "provider")
}

func modulePath(repo *survey.Repository) string {
	return modfile.ModulePath([]byte(repo.ReadText("go.mod")))
}

// IsEmpty reports whether there is nothing to write.
func (s *Section) IsEmpty() bool { return len(s.providers) == 0 }

// Sources lists what the components are made from.
func (s *Section) Sources() []string {
	all := slice.FlatMap(s.providers, func(p *provider) []*components { return p.components })
	return slice.FlatMap(all, func(c *components) []string { return c.sources })
}

// Values lists the values that the images need from the command line.
func (s *Section) Values() []string {
	if needsRegistry(s.Lines()) {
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
