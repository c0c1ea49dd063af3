package release

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release/clusterctl"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// developmentVersion derives a version in the newest series from the content.
func (c *content) developmentVersion(ctx context.Context, images []string, values vars.Values) (string, error) {
	series, err := clusterctl.NewestSeries(c.metadata.source, c.metadata.data)
	if err != nil {
		return "", err
	}
	digest, err := c.digest(ctx, images, values)
	return fmt.Sprintf("%s.0-h%.6x", series, digest), err
}

// digest covers everything that the release's bytes depend on, and nothing that differs
// between two checkouts. Of a file's mode it takes only the executable bit, as git does.
func (c *content) digest(ctx context.Context, images []string, values vars.Values) ([]byte, error) {
	settings, err := pluginSettings(c.config)
	if err != nil {
		return nil, err
	}
	summary := fmt.Appendf(nil, "images %q\nplugin %q\n", images, settings)
	if release := c.config.Release; len(release.Images) > 0 || release.ImagePullPolicy != "" {
		summary = fmt.Appendf(summary, "configured %q %q\n", release.Images, release.ImagePullPolicy)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		summary = fmt.Appendf(summary, "value %q %q %x\n", name, values.Text(name), manifest.FingerprintOf(&value))
	}
	for _, a := range c.assets {
		hash := sha256.New()
		if err := a.copyTo(ctx, hash); err != nil {
			return nil, finding.In(a.source, "cannot be read: %s", finding.Reason(err)).Then("check that it exists, and its permissions")
		}
		summary = fmt.Appendf(summary, "file %q %t %x\n", a.name, a.mode&0o100 != 0, hash.Sum(nil))
	}
	digest := sha256.Sum256(summary)
	return digest[:], nil
}
