package clusterctl

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
	const (
		number = `(0|[1-9]\d{0,8})`
		word   = `(0|[1-9]\d*|\d*[A-Za-z-][0-9A-Za-z-]*)`
		whole  = `^v?` + number + `\.` + number + `\.` + number + `(-` + word + `(\.` + word + `)*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?$`
	)
	parts := regexp.MustCompile(whole).FindStringSubmatch(version)
	switch {
	case parts == nil:
		return Series{}, finding.New("%.60q is not a semantic version", version).Then("write it as v1.2.3 or v1.2.3-rc.1")
	case version[0] != 'v':
		return Series{}, finding.New("the version %.60s does not start with v", version).
			Noting(finding.Pos{}, "clusterctl adds the v when it looks for the latest release, and then finds none").Then("write it as v%.60s", version)
	}
	major, _ := strconv.ParseInt(parts[1], 10, 32) // nine digits at most
	minor, _ := strconv.ParseInt(parts[2], 10, 32)
	return Series{int32(major), int32(minor)}, nil
}

// seriesEntry is one item of releaseSeries.
type seriesEntry struct {
	series   Series
	contract *yaml.Node
}

func readMetadata(name string, data []byte) ([]seriesEntry, error) {
	const apiVersion = capi.ClusterctlGroup + "/v1alpha3"
	objects, err := manifest.Parse(name, data)
	if err != nil {
		return nil, err
	}
	if len(objects) == 0 || objects[0].APIVersion != apiVersion || objects[0].ID.Kind != "Metadata" && objects[0].ID.Kind != "" {
		return nil, finding.In(name, "this is not clusterctl's metadata").Then("start the file with apiVersion: %s and kind: Metadata", apiVersion)
	}
	if first, _ := jsonyaml.YAMLToJSON(data); string(first) == "null" {
		return nil, finding.In(name, "clusterctl reads only the first YAML document, which is empty").Then("remove the --- lines above apiVersion")
	}
	var entries []seriesEntry
	for _, item := range manifest.Items(manifest.Get(objects[0].Node, "releaseSeries")) {
		entry := seriesEntry{contract: manifest.Get(item, "contract")}
		for i, key := range []string{"major", "minor"} {
			if node := manifest.Get(item, key); node == nil || node.ShortTag() != "!!int" || node.Decode(&entry.series[i]) != nil || entry.series[i] < 0 {
				return nil, finding.At(manifest.PosOf(name, item), "the series has no whole number for %s", key).Then("write it as {major: 1, minor: 2, contract: v1beta2}")
			}
		}
		if manifest.Text(item, "contract") == "" || manifest.ScalarOf(entry.contract).Type != "string" {
			return nil, finding.At(manifest.PosOf(name, item), "the series %s has no contract", entry.series).Then("add the Cluster API contract that it implements, such as contract: v1beta2")
		}
		entries = append(entries, entry)
	}
	if len(entries) == 0 {
		return nil, finding.In(name, "there is no series under releaseSeries").Then("add one, such as {major: 0, minor: 1, contract: v1beta2}")
	}
	return entries, nil
}

// NewestSeries returns the highest series in a metadata file.
func NewestSeries(name string, data []byte) (Series, error) {
	entries, err := readMetadata(name, data)
	if err != nil {
		return Series{}, err
	}
	return slices.MaxFunc(entries, func(a, b seriesEntry) int { return slices.Compare(a.series[:], b.series[:]) }).series, nil
}

// CheckMetadata checks that a metadata file lists the release's series, with a contract that clusterctl accepts.
func (r Release) CheckMetadata(name string, data []byte) []*finding.Finding {
	entries, err := readMetadata(name, data)
	if err != nil {
		return finding.All(err)
	}
	f := &file{name: name}
	objects, _ := manifest.Parse(name, data) // readMetadata has parsed it
	f.checkType(objects[0], nil, objects[0].Node, reflect.TypeFor[struct{ Metadata meta.ObjectMeta }]())
	wanted, _ := SeriesOf(r.Version) // a release with another version is never started
	own := slices.IndexFunc(entries, func(entry seriesEntry) bool { return entry.series == wanted })
	var known []string
	for i, entry := range entries {
		known = append(known, entry.series.String())
		switch contract := entry.contract.Value; {
		case !regexp.MustCompile(`^v[1-9]\d*((alpha|beta)[1-9]\d*)?$`).MatchString(contract):
			found := f.report(entry.contract, "the contract %.60q of the series %s is not an API version", contract, entry.series).Marking(contract).Then("write it as v1beta2 or v1beta1")
			if i != own {
				found.AsWarning()
			}
		case i == own && capi.Known(contract) == nil:
			f.report(entry.contract, "clusterctl v1.14 cannot install a provider with the contract %s", contract).Marking(contract).
				Then("use v1beta2 or v1beta1, unless this release is for another version of Cluster API").AsWarning()
		}
	}
	if own < 0 {
		f.report(nil, "releaseSeries lacks %s, the series of %s", wanted, r.Version).
			Noting(finding.Pos{}, "it has: %s", strings.Join(known, " ")).Then("add {major: %d, minor: %d} with its contract", wanted[0], wanted[1])
	}
	return f.findings
}
