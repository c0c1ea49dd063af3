package builtin

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
)

const maxDataSize = 1 << 20

var dataKey = partial.Format{Name: "a valid key", Next: "use only letters, digits, -, _ and .", Valid: partial.Passes(validation.IsConfigMapKey)}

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
		object.Refuse("split the data over several objects", "holds more than the limit of 1 MiB")
	}
}

func checkConfigMap(object partial.Field) {
	checkData(object, object.Get("data"), object.Get("binaryData"))
	for key, value := range object.Get("binaryData").Entries() {
		if object.Get("data", key).Value != nil {
			value.Refuse("remove one of the two", "is also a key of data")
		}
	}
}

// secretKeys lists, for a type of Secret, the sets of keys of which it needs one each.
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
			kind.Refuse("add the key, or use the type Opaque", "needs the key %s in data or stringData", partial.Alternatives(keys))
		}
	}
	const account = "kubernetes.io/service-account.name"
	if kind.Is("kubernetes.io/service-account-token") && object.Get("metadata", "annotations", account).IsEmpty() {
		kind.Refuse("add the annotation", "needs the annotation %s", account)
	}
}

func checkService(object partial.Field) {
	spec := object.Get("spec")
	spec.Get("selector").CheckLabels()
	if spec.Get("type").IsNot("ExternalName") && spec.Get("clusterIP").IsNot("None") && spec.Get("clusterIPs").IsEmpty() {
		spec.Need("ports")
	}
	ports := spec.Get("ports").Items()
	partial.NeedUnique(ports, "name")
	for _, port := range ports {
		checkPort(port.Get("port"))
		if target := port.Get("targetPort"); target.IsSet() && target.Value != int64(0) {
			checkPort(target)
		}
		if name := port.Get("name"); name.IsSet() {
			name.Must(partial.ShortName)
		} else if len(ports) > 1 && name.IsEmpty() {
			port.Refuse("give each port a name", "has no name, which it needs beside other ports")
		}
		if number, _ := port.Get("nodePort").Int(); number != 0 && spec.Get("type").IsNot("NodePort", "LoadBalancer", "ExternalName") {
			port.Get("nodePort").Refuse("remove nodePort, or set the type to NodePort", "is not allowed in a Service of the type ClusterIP")
		}
	}
}

func checkClaim(object partial.Field) {
	object.Get("spec").Need("accessModes")
	object.Get("spec", "resources", "requests").Need("storage")
}

func checkDisruptionBudget(object partial.Field) {
	object.Get("spec").Exclude("minAvailable", "maxUnavailable")
	object.Get("spec", "selector").CheckSelector()
}

func checkRole(object partial.Field) {
	for _, rule := range object.Get("rules").Items() {
		if rule.Get("nonResourceURLs").IsEmpty() {
			rule.Need("apiGroups", "resources")
		}
		rule.Exclude("nonResourceURLs", "resources")
	}
}

func checkBinding(object partial.Field) {
	const group = "rbac.authorization.k8s.io"
	allow := func(field partial.Field, values ...string) {
		if field.IsSet() && field.IsNot(values...) {
			field.Refuse("use "+partial.Alternatives(values), "is not an allowed value")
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
	spec, name := object.Get("spec"), object.Get("metadata", "name")
	group, hasGroup := spec.Get("group").Text()
	if plural, hasPlural := spec.Get("names", "plural").Text(); hasGroup && hasPlural && name.IsSet() && name.IsNot(plural+"."+group) {
		name.Refuse("write "+plural+"."+group, "is not made of spec.names.plural and spec.group")
	}
	partial.NeedUnique(spec.Get("versions").Items(), "name")
}

func checkWebhooks(object partial.Field) {
	webhooks := object.Get("webhooks").Items()
	partial.NeedUnique(webhooks, "name")
	for _, webhook := range webhooks {
		webhook.Get("name").MustIfSet(partial.Name)
		webhook.Get("clientConfig").Exclude("url", "service")
	}
}
