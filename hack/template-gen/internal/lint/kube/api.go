package kube

import (
	_ "embed"
	"slices"
	"strings"
)

//go:embed apis.txt
var apisFile string

// Lifetime is the versions of Kubernetes that serve one version of a built-in kind. A bound that is not known is 0.
type Lifetime struct{ Introduced, Removed Minor }

// LifetimeOf returns the zero Lifetime for a kind that has no known bound.
func LifetimeOf(apiVersion, kind string) Lifetime {
	for line := range strings.Lines(apisFile) {
		if !strings.HasPrefix(line, apiVersion+" ") {
			continue
		}
		if row := strings.Fields(line); slices.Contains(row[3:], kind) {
			return Lifetime{minorOf(row[1]), minorOf(row[2])}
		}
	}
	return Lifetime{}
}
