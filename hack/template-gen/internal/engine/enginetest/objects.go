package enginetest

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

type object struct{ apiVersion, kind, name, namespace string }

func (o object) header() string {
	header := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n", o.apiVersion, o.kind, o.name)
	if o.namespace != "" {
		header += "  namespace: " + o.namespace + "\n"
	}
	return header
}

// In a body, <Kind> stands for the name of an object of that kind, and <Kind namespace> for its namespace.
const podTemplate = `  replicas: 1
  serviceName: <Service>
  selector:
    matchLabels: {tier: web}
  template:
    metadata:
      labels: {tier: web}
    spec:
      serviceAccountName: <ServiceAccount>
      initContainers:
      volumes:
      - {name: v, secret: {secretName: <Secret>}}
      containers:
      - name: main
        image: app:1.0
        args: ['$(VAR)', '--at=$(VAR)']
        envFrom: [{configMapRef: {name: <ConfigMap>}}, {configMapRef: {name: c}}]
`

const binding = `roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: <ClusterRole>}
subjects:
- {kind: ServiceAccount, name: <ServiceAccount>, namespace: <ServiceAccount namespace>}
- {kind: ServiceAccount, name: default}
`

const ingress = `  tls: [{secretName: <Secret>}]
  defaultBackend: {service: {name: <Service>}}
`

const webhooks = "webhooks: [{clientConfig: {service: {name: <Service>, namespace: <Service namespace>}}}]\n"

const conversion = "  conversion: {webhook: {clientConfig: {service: {namespace: system}}}}\n"

// bodies continue an object's spec, by its API version and kind.
var bodies = map[string]string{
	"example.test/v1 Widget": "  ref: {name: <ConfigMap>}\n  pod: {containers: [{name: a, image: app}]}\n",
	"example.test/v2 Widget": "",
	"example.test/v1 Gadget": "  ref: {name: <Widget>}\n",
	"example/v1 Namespace":   "",

	"v1 Namespace":      "",
	"v1 Secret":         "",
	"v1 ConfigMap":      "data: {json: '{\"a\": 1}'}\n",
	"v1 ServiceAccount": "",
	"v1 Service":        "  ports: [{port: 80}]\n",

	"apps/v1 Deployment":  podTemplate,
	"apps/v1 StatefulSet": podTemplate + "  volumeClaimTemplates: [{metadata: {name: data}}]\n",
	"batch/v1 CronJob":    "  jobTemplate:\n    spec:\n" + indented(podTemplate, "    "),

	"autoscaling/v2 HorizontalPodAutoscaler":          "  scaleTargetRef: {kind: Deployment, name: <Deployment>}\n",
	"networking.k8s.io/v1 Ingress":                    ingress,
	"rbac.authorization.k8s.io/v1 ClusterRole":        "rules: [{resourceNames: [<Secret>, <ConfigMap>]}]\n",
	"rbac.authorization.k8s.io/v1 RoleBinding":        binding,
	"rbac.authorization.k8s.io/v1 ClusterRoleBinding": binding,

	"admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration": webhooks,
	"apiextensions.k8s.io/v1 CustomResourceDefinition":               conversion,
}

// referredTypes are the kinds that others refer to.
var referredTypes = []string{
	"example.test/v1 Widget", "apps/v1 Deployment", "apps/v1 Deployment",
	"v1 ConfigMap", "v1 Secret", "v1 Service", "v1 ServiceAccount",
}

// someTypes has those more often than the rest.
var someTypes = slices.Concat(referredTypes, slices.Sorted(maps.Keys(bodies)))

var someMetadata = []string{
	"", "", "",
	"  annotations: {n: 1}\n",
	"  annotations: {}\n",
	"  labels: {l: v}\n",
	"  labels: {l: v}\n  annotations: {at: $(VAR)}\n",
	"  labels:\n",
	"  annotations: {config.kubernetes.io/local-config: 'true'}\n",
}

var tameFields = []string{
	"    a: 'x'\n    b: yes\n    empty:\n",
	"    a: 1000000 # many\n    nested: {none: null, mode: 0644, at: '1:30'}\n",
	"    b: |\n      two\n      lines\n    nested:\n      gone:\n",
}

const aliasedFields = `  first: &shared {a: 1, b: [x]}
  second: *shared
  third: {<<: *shared, a: 2}
`

var reference = regexp.MustCompile(`<(\w+)( namespace)?>`)

// freeFields are mostly tame, since one value that kustomize refuses fails every build on top of it.
func (p *Project) freeFields() string {
	if p.oneIn(10, "awkward") {
		return BlockMapping(p.t, "    ", 1)
	}
	return p.pick("tame", tameFields...)
}

func (p *Project) drawObject(number string, others []object) (object, string) {
	kind := p.pick("type", someTypes...)
	var o object
	o.apiVersion, o.kind, _ = strings.Cut(kind, " ")
	o.name = p.pick("name", "a", "a", "Z", "v${N}") + "-" + number
	o.namespace = p.pick("namespace", "", "", "", "default", "n1")
	metadata := p.pick("metadata", someMetadata...)
	aliases := p.pick("aliases", "", "", "", "", "", "", "", aliasedFields)
	text := p.pick("text", "a-b-c", "'a-b-c'", "'1-2-3: x'")
	spec := "spec:\n  list: [1]\n  text: " + text + "\n" + aliases + "  free:\n" + p.freeFields()
	return o, o.header() + metadata + spec + referringTo(others, bodies[kind])
}

// referringTo fills in each reference of a body with the last object of its kind.
func referringTo(others []object, body string) string {
	return reference.ReplaceAllStringFunc(body, func(text string) string {
		match, found := reference.FindStringSubmatch(text), object{name: "none"}
		for _, other := range others {
			if other.kind == match[1] {
				found = other
			}
		}
		if match[2] == "" {
			return "'" + found.name + "'"
		}
		return cmp.Or(found.namespace, "default")
	})
}
