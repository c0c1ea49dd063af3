package topology

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology/valuetemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// Environment is what a class needs from the rest of the project.
type Environment struct {
	Server  *server.Server
	Objects []manifest.Object // those that may be the class's templates

	PosOf func(Place) finding.Pos // where a finding about a value points to
	Open  placeholder.Syntax      // the placeholders that the objects may still hold
}

// Class is a ClusterClass of any API version. It is not safe for concurrent use.
type Class struct {
	placeholders
	env     Environment
	spec    located
	refs    []templateRef
	matcher capi.Matcher

	isUnreadable  bool // see unknownStructure
	goTemplates   map[*yaml.Node]*valuetemplate.Template
	hasOwnProblem map[*yaml.Node]bool // the operations and conditions that have a problem whatever the Cluster
	ownResult     Result              // what the class's own checks found
}

// NewClass reads a ClusterClass and checks it as its webhook does.
func NewClass(object manifest.Object, env Environment) *Class {
	c := &Class{
		placeholders:  placeholders{open: env.Open},
		matcher:       capi.Matcher{Open: env.Open},
		refs:          templateRefsOf(object),
		ownResult:     Result{posOf: env.PosOf},
		env:           env,
		spec:          rootOf(object).get("spec"),
		goTemplates:   map[*yaml.Node]*valuetemplate.Template{},
		hasOwnProblem: map[*yaml.Node]bool{},
	}
	if at := c.unknownStructure(); at != nil {
		c.isUnreadable = true
		why := "a variable stands for all of its " + at.String()
		c.ownResult.skip("the ClusterClass "+strconv.Quote(object.ID.Name), why)
		return c
	}
	c.checkReferences()
	c.checkRequiredTemplates()
	c.checkControlPlaneHealthCheck()
	c.checkWorkerClasses()
	c.checkNaming()
	c.checkVersions()
	c.checkVariables()
	c.checkPatches()
	return c
}

// structurePath matches the paths of the objects and lists that give a class its templates and its variables.
var structurePath = memo.Regexp(`^spec(/(` + templateKeys + `|` + variableKeys + `|\d+))*$`)

const (
	templateKeys = `controlPlane|infrastructure|machineInfrastructure|` +
		`workers|machineDeployments|machinePools|template|bootstrap`
	variableKeys = `variables|schema|openAPIV3Schema|items|additionalProperties|properties(/[^/]+)?`
)

// unknownStructure returns the first path that matches structurePath and whose value is a placeholder, or nil.
// Too little is then known to check anything.
func (c *Class) unknownStructure() (found manifest.Path) {
	manifest.Walk(c.spec.Object.Node, func(path manifest.Path, node *yaml.Node) {
		if found == nil && c.isUnknown(node) && structurePath().MatchString(strings.Join(path, "/")) {
			found = slices.Clone(path)
		}
	})
	return found
}

func (c *Class) posOf(at located) finding.Pos { return c.env.PosOf(at.Place) }

// problemAt reports a problem that the class has whatever the Cluster.
func (c *Class) problemAt(at located, format string, args ...any) *finding.Finding {
	return c.ownResult.add(at.Place, format, args...)
}

// schemaFor returns the schema of an object's kind, or nil.
func (c *Class) schemaFor(object manifest.Object) *server.Schema {
	return c.env.Server.SchemaOf(object.APIVersion, object.ID.Kind)
}

func (c *Class) workers(kind capi.WorkerKind) located { return c.spec.get("workers", kind.List) }

func (c *Class) sameName(a, b string) bool { return c.open.Equal(a, b) == placeholder.Yes }

// itemNamed finds the item of a list whose field has a name. Failing that, mayExist
// says whether a placeholder could still make one of them match.
func (c *Class) itemNamed(list located, field, name string) (item located, mayExist bool) {
	for _, item := range list.items() {
		if c.sameName(item.text(field), name) {
			return item, true
		}
		mayExist = mayExist || c.mayEqual(item.text(field), name) || c.isUnknown(item.node)
	}
	return located{}, mayExist || c.isUnknown(list.node)
}

// DiscoversVariables reports whether an extension adds variables that the class does not list.
func (c *Class) DiscoversVariables() bool {
	return slices.ContainsFunc(c.spec.get("patches").items(), func(patch located) bool {
		return patch.get("external", "discoverVariablesExtension").isSet()
	})
}

// hasHealthCheck reports whether a control plane or a worker defines a health check, apart from enabling it.
func hasHealthCheck(owner located) bool {
	for key, value := range manifest.Fields(healthCheckOf(owner).node) {
		if key.Value != "enable" && key.Value != "enabled" && !manifest.IsNull(value) && !isEmpty(value) {
			return true
		}
	}
	return false
}

func healthCheckOf(owner located) located {
	return owner.versioned(capi.HealthCheck)
}
