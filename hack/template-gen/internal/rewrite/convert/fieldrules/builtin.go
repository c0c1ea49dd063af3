package fieldrules

import (
	"embed"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
)

//go:embed cluster-api-*.yaml
var builtIn embed.FS

// ClusterAPI is the name of the built-in rules that lead to Cluster API's newest version.
func ClusterAPI() string { return "cluster-api/" + capi.Newest().Name }

// BuiltIn returns the text of the built-in rules of that name, or nil.
func BuiltIn(name string) []byte {
	version, found := strings.CutPrefix(name, "cluster-api/")
	if !found {
		return nil
	}
	data, _ := builtIn.ReadFile("cluster-api-" + version + ".yaml") // nil for an unknown version
	return data
}
