package clusterctl

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"go.yaml.in/yaml/v3"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Series is a major and a minor version.
type Series [2]int32

func (s Series) String() string { return fmt.Sprintf("v%d.%d", s[0], s[1]) }

// SeriesOf parses the version of a release.
func SeriesOf(version string) (Series, error) {
	parsed, err := semver.Parse(strings.TrimPrefix(version, "v"))
	switch {
	case err != nil || max(parsed.Major, parsed.Minor) > math.MaxInt32:
		return Series{}, finding.New("%.60q is not a semantic version", version).
			Then("write it as v1.2.3 or v1.2.3-rc.1")
	case version[0] != 'v':
		return Series{}, finding.New("the version %.60s does not start with v", version).
			Noting(finding.Pos{}, "clusterctl adds the v when it looks for the latest release, and then finds none").
			Then("write it as v%.60s", version)
	}
	return Series{int32(parsed.Major), int32(parsed.Minor)}, nil //nolint:gosec // both fit
}

// seriesEntry is one item of releaseSeries.
type seriesEntry struct {
	series   Series
	contract *yaml.Node
}

func readMetadata(name string, data []byte) ([]seriesEntry, error) {
	objects, err := manifest.Parse(name, data)
	if err != nil {
		return nil, err
	}
	if len(objects) == 0 || objects[0].APIVersion != capi.MetadataAPIVersion ||
		cmp.Or(objects[0].ID.Kind, "Metadata") != "Metadata" {
		return nil, finding.In(name, "this is not clusterctl's metadata").
			Then("start the file with apiVersion: %s and kind: Metadata", capi.MetadataAPIVersion)
	}
	if first, _ := jsonyaml.YAMLToJSON(data); string(first) == "null" {
		return nil, finding.In(name, "clusterctl reads only the first YAML document, which is empty").
			Then("remove the --- lines above apiVersion")
	}
	var entries []seriesEntry
	for _, item := range manifest.Items(manifest.Get(objects[0].Node, "releaseSeries")) {
		entry := seriesEntry{contract: manifest.Get(item, "contract")}
		for i, key := range []string{"major", "minor"} {
			node := manifest.Get(item, key)
			isNumber := node != nil && node.ShortTag() == "!!int" && node.Decode(&entry.series[i]) == nil
			if !isNumber || entry.series[i] < 0 {
				return nil, finding.At(manifest.PosOf(name, item), "the series has no whole number for %s", key).
					Then("write it as {major: 1, minor: 2, contract: %s}", capi.Newest().Name)
			}
		}
		if manifest.Text(item, "contract") == "" || manifest.ScalarOf(entry.contract).Type != "string" {
			return nil, finding.At(manifest.PosOf(name, item), "the series %s has no contract", entry.series).
				Then("add the Cluster API contract that it implements, such as contract: %s", capi.Newest().Name)
		}
		entries = append(entries, entry)
	}
	if len(entries) == 0 {
		return nil, finding.In(name, "there is no series under releaseSeries").
			Then("add one, such as {major: 0, minor: 1, contract: %s}", capi.Newest().Name)
	}
	return entries, nil
}

func newest(entries []seriesEntry) seriesEntry {
	return slices.MaxFunc(entries, func(a, b seriesEntry) int { return slices.Compare(a.series[:], b.series[:]) })
}

// NewestSeries returns the highest series in a metadata file, and its contract.
func NewestSeries(name string, data []byte) (series Series, contract *yaml.Node, err error) {
	entries, err := readMetadata(name, data)
	if err != nil {
		return Series{}, nil, err
	}
	return newest(entries).series, newest(entries).contract, nil
}

// CheckMetadata checks that a metadata file lists the release's series, with a contract that
// clusterctl accepts. A release without a version is taken to be of the newest series.
func (r Release) CheckMetadata(name string, data []byte) []*finding.Finding {
	entries, err := readMetadata(name, data)
	if err != nil {
		return finding.All(err)
	}
	f := &file{Release: r, name: name}
	objects, _ := manifest.Parse(name, data) // readMetadata has parsed it
	f.checkType(objects[0], reflect.TypeFor[struct{ Metadata meta.ObjectMeta }]())
	wanted := newest(entries).series
	if r.Version != "" {
		wanted, _ = SeriesOf(r.Version) // a release with another version is never started
	}
	own := slices.IndexFunc(entries, func(entry seriesEntry) bool { return entry.series == wanted })
	var known []string
	for i, entry := range entries {
		known = append(known, entry.series.String())
		f.checkContract(entry, i == own)
	}
	if own < 0 {
		f.report(nil, "releaseSeries lacks %s, the series of %s", wanted, r.Version).
			Noting(finding.Pos{}, "it has: %s", strings.Join(known, " ")).
			Then("add {major: %d, minor: %d} with its contract", wanted[0], wanted[1])
	}
	return f.findings
}

func (f *file) checkContract(entry seriesEntry, isReleased bool) {
	switch contract := entry.contract.Value; {
	case !regexp.MustCompile(`^v[1-9]\d*((alpha|beta)[1-9]\d*)?$`).MatchString(contract):
		found := f.report(entry.contract, "the contract %.60q of the series %s is not an API version",
			contract, entry.series).Marking(contract).Then("write it as %s", capi.ContractNames())
		if !isReleased {
			found.AsWarning()
		}
	case isReleased && !slices.Contains(capi.Contracts(), contract):
		f.report(entry.contract, "clusterctl v1.14 cannot install a provider with the contract %s", contract).
			Then("use %s, unless this release is for another version of Cluster API", capi.ContractNames()).
			Marking(contract).AsWarning()
	}
}
