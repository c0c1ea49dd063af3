package release

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release/clusterctl"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// developmentVersion derives a version from the content, in the newest series of the first provider.
func developmentVersion(ctx context.Context, providers []*provider, images []string) (string, error) {
	metadata := providers[0].metadata
	series, _, err := clusterctl.NewestSeries(metadata.source, metadata.data)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	for _, p := range providers {
		summary, err := p.summary(ctx, images)
		if err != nil {
			return "", err
		}
		hash.Write(summary)
	}
	return fmt.Sprintf("%s.0-h%.6x", series, hash.Sum(nil)), nil
}

// summary covers everything that the release's bytes depend on, and nothing that differs
// between two checkouts. Of a file's mode it takes only the executable bit, as git does.
func (p *provider) summary(ctx context.Context, images []string) ([]byte, error) {
	summary := fmt.Appendf(nil, "images %q\nplugin %q\n", images, p.config)
	if release := p.settings; len(release.Images) > 0 || release.ImagePullPolicy != "" {
		summary = fmt.Appendf(summary, "configured %q %q\n", release.Images, release.ImagePullPolicy)
	}
	for _, name := range slices.Sorted(maps.Keys(p.values)) {
		value := p.values[name]
		summary = fmt.Appendf(summary, "value %q %q %x\n", name, p.values.Text(name), manifest.FingerprintOf(&value))
	}
	for _, a := range p.assets {
		hash := sha256.New()
		if err := a.copyTo(ctx, hash); err != nil {
			return nil, finding.In(a.source, "cannot be read: %s", finding.Reason(err)).
				Then("check that it exists, and its permissions")
		}
		summary = fmt.Appendf(summary, "file %q %t %x\n", a.name, a.mode&0o100 != 0, hash.Sum(nil))
	}
	return summary, nil
}
