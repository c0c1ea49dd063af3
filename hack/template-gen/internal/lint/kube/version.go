package kube

import (
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Minor is a minor version of Kubernetes: 33 for v1.33.4.
type Minor int

func (m Minor) String() string { return "1." + strconv.Itoa(int(m)) }

var (
	versionPattern = memo.Regexp(`^v?1\.(\d\d?)(?:\.|$)`)
	rangePattern   = memo.Regexp(`^v?1\.(\d\d?)(?: *- *v?1\.(\d\d?))?$`)
)

// MinorOf reads the start of a version, such as v1.33.4+k3s1.
func MinorOf(version string) (minor Minor, isVersion bool) {
	match := versionPattern().FindStringSubmatch(version)
	if match == nil {
		return 0, false
	}
	return minorOf(match[1]), true
}

func minorOf(digits string) Minor {
	number, _ := strconv.Atoi(digits) // a pattern has matched them, or they are in an embedded table
	return Minor(number)
}

// Versions is a set of minor versions, the oldest first.
type Versions []Minor

func between(first, last Minor) (versions Versions) {
	for minor := first; minor <= last; minor++ {
		versions = append(versions, minor)
	}
	return versions
}

// ParseRange reads a range such as v1.31-v1.34, or one minor version. It returns nil for any other text.
func ParseRange(text string) Versions {
	switch match := rangePattern().FindStringSubmatch(text); {
	case match == nil:
		return nil
	case match[2] == "":
		return Versions{minorOf(match[1])}
	default:
		return between(minorOf(match[1]), minorOf(match[2]))
	}
}

// Covered returns the versions that the table was generated from.
func Covered() Versions { return between(loadTable().first, loadTable().last) }

// Newest returns the three newest covered versions, which is as many as Kubernetes supports at a time.
func Newest() Versions { return between(loadTable().last-2, loadTable().last) }

// With returns the versions of both sets.
func (v Versions) With(other Versions) Versions {
	return slice.Unique(slices.Concat(v, other))
}

// Uncovered returns the versions that the table does not cover.
func (v Versions) Uncovered() Versions {
	return slice.Filter(v, func(m Minor) bool { return !loadTable().covers(m) })
}

// String writes each run of versions as a range: "1.29, 1.32 to 1.34".
func (v Versions) String() string {
	var runs []string
	for start, end := 0, 1; start < len(v); end++ {
		if end < len(v) && v[end] == v[end-1]+1 {
			continue
		}
		run := v[start].String()
		if end-start > 1 {
			run += " to " + v[end-1].String()
		}
		runs, start = append(runs, run), end
	}
	return strings.Join(runs, ", ")
}
