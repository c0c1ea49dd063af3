package kube

import (
	_ "embed"
	"slices"
	"strings"
)

//go:embed apis.txt
var apisFile string

// LifetimeOf returns the versions of Kubernetes that first serve and first refuse one version of a built-in kind.
// A bound that is not known is 0.
func LifetimeOf(apiVersion, kind string) (introduced, removed Minor) {
	for line := range strings.Lines(apisFile) {
		if !strings.HasPrefix(line, apiVersion+" ") {
			continue
		}
		if row := strings.Fields(line); slices.Contains(row[3:], kind) {
			return minorOf(row[1]), minorOf(row[2])
		}
	}
	return 0, 0
}
