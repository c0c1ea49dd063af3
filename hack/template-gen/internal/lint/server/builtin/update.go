package builtin

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// fixedFields are the fields that no update may change, by the group and the kind.
var fixedFields = map[string][]string{
	"/Secret":                     {"type"},
	"apps/DaemonSet":              {"spec.selector"},
	"apps/Deployment":             {"spec.selector"},
	"apps/StatefulSet":            {"spec.selector"},
	"storage.k8s.io/StorageClass": {"provisioner", "parameters"},

	"rbac.authorization.k8s.io/ClusterRoleBinding": {"roleRef.kind", "roleRef.name"},
	"rbac.authorization.k8s.io/RoleBinding":        {"roleRef.kind", "roleRef.name"},
}

// CheckUpdate reports the fields of a built-in kind that cannot change once the object exists.
func CheckUpdate(before, after manifest.Object) (problems []partial.Problem) {
	check := func(cause string, fields ...string) {
		for _, field := range fields {
			path := manifest.Path(strings.Split(field, "."))
			old, now := path.In(before.Node), path.In(after.Node)
			bothUnset := isUnset(before, path) && isUnset(after, path)
			if !bothUnset && !manifest.Equal(old, now) {
				problems = append(problems, partial.Problem{Path: path, Cause: cause})
			}
		}
	}
	check("Kubernetes lets no update change that", fixedFields[after.ID.Group+"/"+after.ID.Kind]...)
	if after.ID.Group == "" && manifest.IsTrue(manifest.Get(before.Node, "immutable")) {
		check("it is marked as immutable", "immutable", "data", "binaryData", "stringData")
	}
	return problems
}

// isUnset reports whether a field is absent, empty, or the default type of a Secret.
func isUnset(object manifest.Object, path manifest.Path) bool {
	node := path.In(object.Node)
	if manifest.IsNull(node) {
		return true
	}
	isEmpty := len(node.Content) == 0 && node.Value == ""
	return isEmpty || path[0] == "type" && node.Value == "Opaque"
}
