package release

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// series is a major and a minor version.
type series [2]int

func (s series) String() string { return fmt.Sprintf("v%d.%d", s[0], s[1]) }

// seriesOf reads a semantic version, which is all that clusterctl takes for a directory's name.
func seriesOf(version string) (series, error) {
	const (
		number = `(0|[1-9]\d{0,8})`
		word   = `(0|[1-9]\d*|\d*[A-Za-z-][0-9A-Za-z-]*)`
		whole  = `^v?` + number + `\.` + number + `\.` + number + `(-` + word + `(\.` + word + `)*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?$`
	)
	parts := regexp.MustCompile(whole).FindStringSubmatch(version)
	if parts == nil {
		return series{}, finding.New("%.60q is no semantic version", version).Then("write it as v1.2.3 or v1.2.3-rc.1")
	}
	major, _ := strconv.Atoi(parts[1]) // nine digits at most
	minor, _ := strconv.Atoi(parts[2])
	return series{major, minor}, nil
}

// readSeries returns the release series of a metadata file, oldest first. It
// refuses a file that clusterctl would.
func readSeries(file string, data []byte) ([]series, error) {
	const apiVersion = "clusterctl.cluster.x-k8s.io/v1alpha3"
	objects, err := manifest.Parse(file, data)
	if err != nil {
		return nil, err
	}
	if len(objects) == 0 || objects[0].APIVersion != apiVersion || objects[0].ID.Kind != "Metadata" && objects[0].ID.Kind != "" {
		return nil, finding.In(file, "this is not clusterctl's metadata").Then("open it with apiVersion: %s and kind: Metadata", apiVersion)
	}
	var all []series
	for _, item := range manifest.Items(manifest.Get(objects[0].Node, "releaseSeries")) {
		var s series
		for i, key := range []string{"major", "minor"} {
			if node := manifest.Get(item, key); node == nil || node.ShortTag() != "!!int" || node.Decode(&s[i]) != nil || s[i] < 0 {
				return nil, finding.At(manifest.PosOf(file, item), "the series has no whole number for %s", key).Then("write it as {major: 1, minor: 2, contract: v1beta2}")
			}
		}
		if manifest.Text(item, "contract") == "" {
			return nil, finding.At(manifest.PosOf(file, item), "the series %s has no contract", s).Then("name the Cluster API contract that it keeps, such as v1beta2")
		}
		all = append(all, s)
	}
	if len(all) == 0 {
		return nil, finding.In(file, "there is no series under releaseSeries").Then("add one, such as {major: 0, minor: 1, contract: v1beta2}")
	}
	slices.SortFunc(all, func(a, b series) int { return slices.Compare(a[:], b[:]) })
	return all, nil
}

// version checks the version that was asked for, or else derives one.
func (c *content) version(ctx context.Context, options Options, values vars.Values) (string, error) {
	known, err := readSeries(c.metadata.source, c.metadata.data)
	if err != nil {
		return "", err
	}
	if options.Version == "" {
		digest, err := c.digest(ctx, options.Images, values)
		return fmt.Sprintf("%s.0-h%.6x", known[len(known)-1], digest), err
	}
	wanted, err := seriesOf(options.Version)
	if err == nil && !slices.Contains(known, wanted) {
		err = finding.In(c.metadata.source, "releaseSeries lacks %s, the series of %s", wanted, options.Version).
			Then("add {major: %d, minor: %d} with its contract", wanted[0], wanted[1]).
			Noting(finding.Pos{}, "it has: %s", strings.Trim(fmt.Sprint(known), "[]"))
	}
	return options.Version, err
}

// digest covers all that the release's bytes follow from, and nothing that differs
// between two checkouts: of a mode, it takes only what git records.
func (c *content) digest(ctx context.Context, images []string, values vars.Values) ([]byte, error) {
	settings, err := pluginSettings(c.config)
	if err != nil {
		return nil, err
	}
	summary := fmt.Appendf(nil, "images %q\nplugin %q\n", images, settings)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		summary = fmt.Appendf(summary, "value %q %q %x\n", name, values.Text(name), manifest.FingerprintOf(&value))
	}
	for _, a := range c.assets {
		hash := sha256.New()
		if err := a.copyTo(ctx, hash); err != nil {
			return nil, finding.In(a.source, "cannot be read: %s", finding.Reason(err))
		}
		summary = fmt.Appendf(summary, "file %q %t %x\n", a.name, a.mode&0o100 != 0, hash.Sum(nil))
	}
	digest := sha256.Sum256(summary)
	return digest[:], nil
}
