package impact

import (
	"hash/crc32"
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// sampleVersion is for a class that lists no versions of its own.
const sampleVersion = "v1.34.0"

// sample is a made-up Cluster that was created under the earlier class.
type sample struct {
	cluster   manifest.Object
	condition string // what sets it apart from the plainest one, such as "set `proxy`"
}

// values are the entries of a map, or a Cluster's variables.
type values map[string]*yaml.Node

// samplesFor returns the plainest Cluster, then one for each value that a variable
// may have, and last one that sets all variables. Each has a worker of each worker class.
func samplesFor(old, now manifest.Object) []sample {
	plainest := values{}
	for _, variable := range classVariablesOf(old) {
		if variable.hasDefault() { // the webhook has written it into the Cluster
			plainest[variable.name] = server.NewSchema(variable.schema).Default(nil)
		} else if variable.isRequired {
			plainest[variable.name] = sampleOf(variable, 0, false)
		}
	}
	samples := []sample{{cluster: clusterWith(old, now, plainest)}}
	fullest := maps.Clone(plainest)
	for _, variable := range classVariablesOf(old) {
		later := classVariablesOf(now).find(variable.name)
		if later == nil {
			continue
		}
		tried := []*yaml.Node{plainest[variable.name]}
		for choice := range choicesIn(variable.schema) {
			value := sampleOf(variable, choice, true)
			if isAmong(tried, value) || isNoLongerAllowed(value, later) {
				continue
			}
			tried = append(tried, value)
			chosen := maps.Clone(plainest)
			chosen[variable.name] = value
			samples = append(samples, sample{clusterWith(old, now, chosen), conditionOf(variable, value)})
		}
		fullest[variable.name] = sampleOf(variable, 0, true)
	}
	return append(samples, sample{clusterWith(old, now, fullest), "set several of its variables"})
}

func isNoLongerAllowed(value *yaml.Node, variable *classVariable) bool {
	enum := manifest.Items(manifest.Get(variable.schema, "enum"))
	return len(enum) > 0 && !isAmong(enum, value)
}

func isAmong(nodes []*yaml.Node, value *yaml.Node) bool {
	return slices.ContainsFunc(nodes, func(other *yaml.Node) bool { return manifest.Equal(other, value) })
}

func conditionOf(variable *classVariable, value *yaml.Node) string {
	if value.Kind == yaml.ScalarNode && choicesIn(variable.schema) > 1 {
		return "set " + code(variable.name) + " to " + code(value.Value)
	}
	return "set " + code(variable.name)
}

// choicesIn is the number of samples in which each boolean and each enum of a schema gets its values.
func choicesIn(schema *yaml.Node) (choices int) {
	const most = 8
	choices = 1
	for _, part := range sharedParts(schemaPart{old: schema, now: schema}) {
		choices = max(choices, len(manifest.Items(manifest.Get(part.now, "enum"))))
		if manifest.Text(part.now, "type") == "boolean" {
			choices = max(choices, 2)
		}
	}
	return min(choices, most)
}

// sampleOf returns a value with the defaults that it got when its Cluster was created.
func sampleOf(variable *classVariable, choice int, isFull bool) *yaml.Node {
	value := sampler{choice: choice, isFull: isFull}.value(variable.name, variable.schema)
	return server.NewSchema(variable.schema).Default(value)
}

// sampler makes up the values of one sample.
type sampler struct {
	choice   int  // which value each boolean and each enum has
	isFull   bool // the optional fields are set too
	isInList bool
}

// value makes up a value. Texts and numbers differ by their names, so that a patch which reads another shows.
func (s sampler) value(name string, schema *yaml.Node) *yaml.Node {
	if enum := manifest.Items(manifest.Get(schema, "enum")); len(enum) > 0 {
		return enum[s.choice%len(enum)]
	}
	switch manifest.Text(schema, "type") {
	case "boolean":
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: strconv.FormatBool(s.choice%2 == 0)}
	case "integer", "number":
		return number(2 + int(crc32.ChecksumIEEE([]byte(name))%1000))
	case "array":
		return s.list(name, schema)
	case "object":
		return s.object(name, schema)
	}
	if example := manifest.Get(schema, "example"); example != nil { // a patch may parse it
		return example
	}
	return manifest.String("some-" + name)
}

// list has a few items, since a patch may read them by index. A list within a list has one.
func (s sampler) list(name string, schema *yaml.Node) *yaml.Node {
	list := manifest.List()
	length := 3
	if s.isInList {
		length = 1
	}
	s.isInList = true
	if most, err := strconv.Atoi(manifest.Text(schema, "maxItems")); err == nil {
		length = min(length, most)
	}
	for i := range length {
		item := s.value(name+"-"+strconv.Itoa(i), manifest.Get(schema, "items"))
		list.Content = append(list.Content, item)
	}
	return list
}

func (s sampler) object(name string, schema *yaml.Node) *yaml.Node {
	object := manifest.Map()
	required := manifest.Items(manifest.Get(schema, "required"))
	for key, property := range manifest.Fields(manifest.Get(schema, "properties")) {
		if s.isFull || isAmong(required, key) {
			manifest.Set(object, key.Value, s.value(name+"-"+key.Value, property))
		}
	}
	if others := manifest.Get(schema, "additionalProperties"); manifest.IsMap(others) && s.isFull {
		manifest.Set(object, "key", s.value(name, others))
	}
	return object
}

func number(n int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: strconv.Itoa(n)}
}

// fields makes a YAML map.
func fields(entries values) *yaml.Node {
	mapping := manifest.Map()
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		manifest.Set(mapping, key, entries[key])
	}
	return mapping
}

func clusterWith(old, now manifest.Object, chosen values) manifest.Object {
	variables, workers := manifest.List(), manifest.Map()
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		variable := fields(values{"name": manifest.String(name), "value": chosen[name]})
		variables.Content = append(variables.Content, variable)
	}
	for _, kind := range capi.WorkerKinds {
		list := manifest.List()
		for _, class := range manifest.Items(manifest.Get(old.Node, "spec", "workers", kind.List)) {
			name := manifest.String(manifest.Text(class, "class"))
			list.Content = append(list.Content, fields(values{"class": name, "name": name, "replicas": number(2)}))
		}
		manifest.Set(workers, kind.List, list)
	}
	version := manifest.String(sampleVersion)
	if listed := manifest.Items(manifest.Get(now.Node, "spec", "kubernetesVersions")); len(listed) > 0 {
		version = listed[0]
	}
	blocks := func(cidr string) *yaml.Node {
		return fields(values{"cidrBlocks": manifest.List(manifest.String(cidr))})
	}
	return manifest.NewObject(fields(values{
		"apiVersion": manifest.String(capi.Group + "/" + capi.Newest().Name),
		"kind":       manifest.String(capi.Cluster.Name),
		"metadata":   fields(values{"name": manifest.String("sample"), "namespace": manifest.String("default")}),
		"spec": fields(values{
			"clusterNetwork": fields(values{
				"pods":          blocks("192.168.0.0/16"),
				"services":      blocks("10.96.0.0/12"),
				"serviceDomain": manifest.String("cluster.local"),
			}),
			"topology": fields(values{
				"classRef":     fields(values{"name": manifest.String(now.ID.Name)}),
				"version":      version,
				"controlPlane": fields(values{"replicas": number(3)}),
				"workers":      workers,
				"variables":    variables,
			}),
		}),
	}))
}

// withSampleVersion returns a copy of a Cluster in which a patch can compare the version, even if users choose it.
func withSampleVersion(cluster manifest.Object) manifest.Object {
	cluster.Node = manifest.Expand(cluster.Node)
	version := manifest.Get(cluster.Node, "spec", "topology", "version")
	if version != nil && placeholder.Has(version.Value) && vars.DefaultOf(version) == nil {
		version.Value = sampleVersion
	}
	return cluster
}
