package fieldrules

import (
	"cmp"
	"embed"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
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

// options are the further keys that go with each verb.
var options = map[verb][]string{
	move: {"to"}, duplicate: {"to"}, list: {"to", "key", "value", "sorted"},
	drop:    {"help", "quiet", "sameAs", "of", "implied"},
	seconds: {"to"}, negate: {"to"}, wrap: {"to"}, reference: {"to", "keep"}, fill: {"value"},
	omitEmpty: {"except"}, omitZero: {}, within: {"use", "fields"},
}

// maxSteps stops named lists that use each other over and over.
const maxSteps = 10_000

type parser struct {
	file     string
	shared   *yaml.Node
	using    []string
	steps    int
	problems []*finding.Finding
}

// Parse reads a file of rules, and reports every mistake in it.
func Parse(file string, data []byte) (*Set, error) {
	documents, err := manifest.Decode(file, data)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 || manifest.Text(documents[0], "version") != "1" {
		return nil, finding.In(file, "this is not a file of conversion rules in format 1").
			Then("write one YAML document that starts with `version: 1` and lists its `kinds`")
	}
	root := manifest.Expand(documents[0])
	p := parser{file: file, shared: manifest.Get(root, "shared"), problems: manifest.DuplicateKeys(file, root)}
	p.allow(root, "version", "kinds", "shared")
	set := &Set{}
	for name, node := range manifest.Fields(manifest.Get(root, "kinds")) {
		set.Kinds = append(set.Kinds, p.kind(name, node))
	}
	if len(set.Kinds) == 0 {
		p.fail(root, "the rules name no kind", "add one under kinds, such as `example.io/Widget: {from: v1, to: v2}`")
	}
	return set, finding.Join(finding.Merge(p.problems))
}

func (p *parser) fail(at *yaml.Node, cause, help string) {
	p.problems = append(p.problems, finding.At(manifest.PosOf(p.file, at), "%s", cause).Then("%s", help))
}

func (p *parser) allow(node *yaml.Node, keys ...string) {
	for key := range manifest.Fields(node) {
		if !slices.Contains(keys, key.Value) {
			p.fail(key, "the key "+key.Value+" does not belong here", "use one of: "+strings.Join(keys, ", "))
		}
	}
}

func (p *parser) kind(name, node *yaml.Node) *Kind {
	p.allow(node, "from", "to", "fields")
	kind := &Kind{From: manifest.Text(node, "from"), To: manifest.Text(node, "to")}
	var grouped bool
	kind.Group, kind.Name, grouped = strings.Cut(name.Value, "/")
	if !grouped || kind.Name == "" || strings.Contains(kind.Name, "/") {
		p.fail(name, name.Value+" is not a group and a kind", "write it as GROUP/KIND, such as example.io/Widget")
	}
	if kind.From == "" || kind.To == "" || kind.From == kind.To || strings.Contains(kind.From+kind.To, "/") {
		p.fail(name, name.Value+" needs two different versions",
			"give them without the group, such as `from: v1` and `to: v2`")
	}
	kind.steps = p.fields(nil, manifest.Get(node, "fields"))
	return kind
}

func (p *parser) fields(base manifest.Path, rules *yaml.Node) (steps []step) {
	if !manifest.IsNull(rules) && rules.Kind != yaml.SequenceNode {
		p.fail(rules, "the field rules must be a list", "start each rule with a dash")
	}
	for _, rule := range manifest.Items(rules) {
		p.steps++
		if p.steps > maxSteps {
			p.fail(p.shared, "the shared lists expand to too many rules", "use them fewer times")
			return nil
		}
		steps = append(steps, p.rule(base, rule)...)
	}
	return steps
}

func (p *parser) rule(base manifest.Path, node *yaml.Node) (steps []step) {
	for key, value := range manifest.Fields(node) {
		if keys, isVerb := options[verb(key.Value)]; isVerb {
			p.allow(node, append([]string{key.Value}, keys...)...)
			for _, path := range p.paths(base, value, verb(key.Value) == omitZero) {
				steps = append(steps, p.expand(step{verb: verb(key.Value), path: path}, base, node)...)
			}
			return steps
		}
	}
	if name := manifest.Get(node, "use"); name != nil {
		p.allow(node, "use")
		return p.use(base, name)
	}
	p.fail(node, "this rule does not say what to do", "start it with move, copy, drop, list, wrap, seconds, negate, "+
		"reference, default, omitEmpty, omitZero, in or use")
	return nil
}

// paths reads one path or a list of them.
func (p *parser) paths(base manifest.Path, node *yaml.Node, anyDepth bool) (paths []manifest.Path) {
	nodes := []*yaml.Node{node}
	if node == nil || node.Kind == yaml.SequenceNode {
		nodes = manifest.Items(node)
	}
	for _, each := range nodes {
		path := strings.Split(each.Value, ".")
		isMalformed := slices.Contains(path, "") || strings.ContainsAny(each.Value, "[]/")
		if isMalformed || !anyDepth && slices.Contains(path, "**") {
			p.fail(each, "this is not the path of a field",
				"join its keys with dots, and write * for each item of a list, such as spec.ports.*.name")
			continue
		}
		paths = append(paths, slices.Concat(base, path))
	}
	return paths
}

// expand turns one rule about one path into steps.
func (p *parser) expand(s step, base manifest.Path, node *yaml.Node) []step {
	switch s.verb {
	case within:
		return append(p.use(s.path, manifest.Get(node, "use")), p.fields(s.path, manifest.Get(node, "fields"))...)
	case omitEmpty:
		s.except = p.paths(s.path, manifest.Get(node, "except"), true)
	case drop:
		s.help = manifest.Text(node, "help")
		s.isQuiet = manifest.Text(node, "quiet") == "true"
		for _, path := range p.paths(nil, manifest.Get(node, "sameAs"), false) {
			s.sameAs = path
		}
		s.of, s.implied = manifest.Text(node, "of"), edit.Detached(manifest.Get(node, "implied"))
		if s.of != "" && s.sameAs == nil {
			p.fail(node, "`of` names the kind that has the field at sameAs", "add `sameAs:` with that field's path")
		}
	case list:
		s.items.Key = cmp.Or(manifest.Text(node, "key"), "name")
		s.items.Value = cmp.Or(manifest.Text(node, "value"), "value")
		s.items.IsSorted = manifest.IsTrue(manifest.Get(node, "sorted"))
	case fill:
		s.value = manifest.Get(node, "value")
		if s.value == nil {
			p.fail(node, "default needs a value", "add `value:`")
		}
	}
	if s.verb != reference && s.verb != omitZero && s.path[len(s.path)-1] == "*" {
		p.fail(node, string(s.verb)+" needs a field, not the items of a list", "end the path with a key")
	}
	steps, to := []step{s}, p.destination(s, base, node)
	switch s.verb {
	case move, duplicate, wrap:
		steps[0].to = to
		return steps
	case reference:
		steps = p.reference(s.path, node)
	}
	if !slices.Equal(to, s.path) {
		steps = append(steps, step{verb: move, path: s.path, to: to})
	}
	return steps
}

// destination reads the `to` of a rule. Without one, the field stays where it is.
func (p *parser) destination(s step, base manifest.Path, node *yaml.Node) manifest.Path {
	to := p.paths(base, manifest.Get(node, "to"), false)
	if len(to) > 1 || len(to) == 0 && (s.verb == move || s.verb == duplicate) {
		p.fail(node, string(s.verb)+" needs one destination", "add `to:` with one path")
	}
	if len(to) != 1 {
		return s.path
	}
	n := shared(s.path, to[0])
	if slices.Contains(to[0][n:], "0") || slices.Contains(to[0][n:], "-") {
		p.fail(node, "a destination cannot be an item of a list",
			"to put the value into a list, use `wrap` with the list as its `to`")
	} else if slices.Contains(s.path[n:], "*") || slices.Contains(to[0][n:], "*") {
		p.fail(node, "a field cannot move into or out of a list", "give both paths the same start, up to their last *")
	}
	return to[0]
}

func (p *parser) reference(at manifest.Path, node *yaml.Node) []step {
	steps := []step{{verb: dropNamespace, path: at.Key("namespace")}}
	for _, field := range []string{"uid", "resourceVersion", "fieldPath"} {
		steps = append(steps, step{verb: drop, path: at.Key(field), loss: loss{isQuiet: true}})
	}
	switch manifest.Text(node, "keep") {
	case "apiGroup":
		from := at.Key("apiVersion")
		steps = append(steps, step{verb: keepGroup, path: from}, step{verb: move, path: from, to: at.Key("apiGroup")})
	case "apiVersion":
	default:
		p.fail(node, "this reference rule does not say whether to keep the API group or the apiVersion",
			"add `keep: apiGroup` or `keep: apiVersion`")
	}
	return steps
}

func (p *parser) use(base manifest.Path, name *yaml.Node) []step {
	if name == nil {
		return nil
	}
	rules := manifest.Get(p.shared, name.Value)
	if rules == nil || slices.Contains(p.using, name.Value) {
		p.fail(name, "there is no shared list "+name.Value+", or it uses itself", "define it once under `shared`")
		return nil
	}
	p.using = append(p.using, name.Value)
	defer func() { p.using = p.using[:len(p.using)-1] }()
	return p.fields(base, rules)
}
