package builtin

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const maxDataSize = 1 << 20

var dataKey = partial.Format{
	Name: "a valid key", Next: "use only letters, digits, -, _ and .",
	Valid: partial.Passes(validation.IsConfigMapKey),
}

// checkData checks the keys and the size of a ConfigMap or a Secret.
func checkData(object, plain, encoded partial.Field) {
	size := 0
	plain.KeysMust(dataKey)
	for _, value := range plain.Entries() {
		size += value.MinSize()
	}
	encoded.KeysMust(dataKey)
	for _, value := range encoded.Entries() {
		size += value.MinSize() / 4 * 3
	}
	if size > maxDataSize {
		object.Refuse("holds more than the limit of 1 MiB").Then("split the data over several objects")
	}
}

func checkConfigMap(object partial.Field) {
	checkData(object, object.Get("data"), object.Get("binaryData"))
	for key, value := range object.Get("binaryData").Entries() {
		if object.Get("data", key).Value != nil {
			value.Refuse("is also a key of data").Then("remove one of the two")
		}
	}
}

// secretKeys lists the keys that each type of Secret needs: one from each inner list.
var secretKeys = map[string][][]string{
	"kubernetes.io/tls":              {{"tls.crt"}, {"tls.key"}},
	"kubernetes.io/basic-auth":       {{"username", "password"}},
	"kubernetes.io/ssh-auth":         {{"ssh-privatekey"}},
	"kubernetes.io/dockercfg":        {{".dockercfg"}},
	"kubernetes.io/dockerconfigjson": {{".dockerconfigjson"}},
}

func checkSecret(object partial.Field) {
	checkData(object, object.Get("stringData"), object.Get("data"))
	mayHave := func(key string) bool {
		for _, data := range []partial.Field{object.Get("data"), object.Get("stringData")} {
			fields, _ := data.Value.(map[string]any)
			if _, isThere := fields[key]; isThere || !data.Get(key).IsMissing() { // a null value counts
				return true
			}
		}
		return false
	}
	kind := object.Get("type")
	name, _ := kind.Text()
	for _, keys := range secretKeys[name] {
		if !slices.ContainsFunc(keys, mayHave) {
			kind.Refuse("needs the key %s in data or stringData", partial.Alternatives(keys)).
				Then("add the key, or use the type Opaque")
		}
	}
	const account = "kubernetes.io/service-account.name"
	if kind.Is("kubernetes.io/service-account-token") && object.Get("metadata", "annotations", account).IsEmpty() {
		kind.Refuse("needs the annotation %s", account).Then("add the annotation")
	}
}

func checkService(object partial.Field) {
	spec := object.Get("spec")
	kind, clusterIP := spec.Get("type"), spec.Get("clusterIP")
	if kind.IsNot("ExternalName") && clusterIP.IsNot("None") && spec.Get("clusterIPs").IsEmpty() {
		spec.Need("ports")
	}
	if kind.Is("ExternalName") {
		spec.Need("externalName")
	}
	if kind.Is("NodePort", "LoadBalancer") && clusterIP.Is("None") {
		clusterIP.Refuse("may be None only in a Service of the type ClusterIP").
			Then("remove clusterIP, or set the type to ClusterIP")
	}
	isInternal := kind.IsNot("NodePort", "LoadBalancer", "ExternalName")
	policy := spec.Get("externalTrafficPolicy")
	if policy.IsSet() && isInternal && spec.Get("externalIPs").IsEmpty() {
		policy.Refuse("is not allowed in a Service of the type ClusterIP").
			Then("remove externalTrafficPolicy, or set the type to NodePort or LoadBalancer")
	}
	checkServicePorts(spec.Get("ports").Items(), isInternal)
}

func checkServicePorts(ports []partial.Field, isInternal bool) {
	partial.NeedUnique(ports, "name")
	mayNotBeTCP := func(port partial.Field) bool {
		return !port.Get("protocol").IsEmpty() && !port.Get("protocol").Is("TCP")
	}
	partial.NeedUnique(slice.Without(ports, mayNotBeTCP), "port")
	for _, port := range ports {
		if len(ports) > 1 && port.Get("name").IsEmpty() {
			port.Refuse("has no name, which it needs beside other ports").Then("give each port a name")
		}
		if number, _ := port.Get("nodePort").Int(); number != 0 && isInternal {
			port.Get("nodePort").Refuse("is not allowed in a Service of the type ClusterIP").
				Then("remove nodePort, or set the type to NodePort")
		}
	}
}

func checkIngressPath(path partial.Field) {
	if path.Get("pathType").Is("Exact", "Prefix") {
		path.Need("path")
	}
	path.Get("path").MustIfSet(absolutePath)
}

func checkClaim(object partial.Field) {
	object.Get("spec").Need("accessModes")
	object.Get("spec", "resources", "requests").Need("storage")
}

func checkDisruptionBudget(object partial.Field) {
	object.Get("spec").Exclude("minAvailable", "maxUnavailable")
}

func checkRole(object partial.Field) {
	for _, rule := range object.Get("rules").Items() {
		if rule.Get("nonResourceURLs").IsEmpty() {
			rule.Need("apiGroups", "resources")
		}
		rule.Exclude("nonResourceURLs", "resources")
		if urls := rule.Get("nonResourceURLs"); urls.IsSet() && object.Get("kind").Is("Role") {
			urls.Refuse("is not allowed in a Role").Then("move the rule to a ClusterRole")
		}
	}
}

func checkBinding(object partial.Field) {
	const group = "rbac.authorization.k8s.io"
	allow := func(field partial.Field, values ...string) {
		if field.IsSet() && field.IsNot(values...) {
			field.Refuse("is not an allowed value").Then("use " + partial.Alternatives(values))
		}
	}
	isClusterWide := object.Get("kind").Is("ClusterRoleBinding")
	allow(object.Get("roleRef", "apiGroup"), group)
	if isClusterWide {
		allow(object.Get("roleRef", "kind"), "ClusterRole")
	} else {
		allow(object.Get("roleRef", "kind"), "Role", "ClusterRole")
	}
	for _, subject := range object.Get("subjects").Items() {
		allow(subject.Get("kind"), "ServiceAccount", "User", "Group")
		if subject.Get("kind").Is("ServiceAccount") {
			allow(subject.Get("apiGroup"), "")
			subject.Get("name").Must(partial.Name)
			if isClusterWide {
				subject.Need("namespace")
			}
		}
	}
}

func checkDefinition(object partial.Field) {
	spec := object.Get("spec")
	checkJoinedName(object, spec.Get("names", "plural"), spec.Get("group"))
	partial.NeedUnique(spec.Get("versions").Items(), "name")
}

// checkJoinedName checks the name of a kind that must be named after two of its fields.
func checkJoinedName(object, first, second partial.Field) {
	start, hasStart := first.Text()
	end, hasEnd := second.Text()
	name := object.Get("metadata", "name")
	if hasStart && hasEnd && name.IsSet() && name.IsNot(start+"."+end) {
		name.Refuse("is not made of %s and %s", first.Path, second.Path).Then("write " + start + "." + end)
	}
}

func checkWebhooks(object partial.Field) {
	webhooks := object.Get("webhooks").Items()
	partial.NeedUnique(webhooks, "name")
	for _, webhook := range webhooks {
		versions := webhook.Get("admissionReviewVersions")
		mayBeServed := func(version partial.Field) bool { return !version.IsNot("v1", "v1beta1") }
		if items := versions.Items(); len(items) > 0 && !slices.ContainsFunc(items, mayBeServed) {
			versions.Refuse("has neither v1 nor v1beta1").Then("add v1")
		}
	}
}
