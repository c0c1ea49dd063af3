package webhooks

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
)

// set overwrites the field at a dotted path below spec.
func (o *Object) set(path string, value any) {
	if o.Get("spec").Set(value, strings.Split(path, ".")...) {
		o.isChanged = true
	}
}

// fill is set for a field that is missing, or that is an empty text.
func (o *Object) fill(path string, value any) {
	_, isText := value.(string)
	if o.spec(path).IsMissing() || isText && o.spec(path).Is("") {
		o.set(path, value)
	}
}

// addV puts a v before a version that lacks it.
func (o *Object) addV(path string) {
	if version, _ := o.spec(path).Text(); version != "" && !strings.HasPrefix(version, "v") {
		o.set(path, "v"+version)
	}
	if version, isUnknown := o.spec(path).Value.(partial.Unknown); isUnknown && version.MayMatch("^[0-9]") {
		o.mayBeChanged = true
	}
}

// label sets a label, below the object, to the value of another field.
func (o *Object) label(path, key string, from partial.Field) {
	if !from.IsSet() {
		return
	}
	keys := append(strings.Split(path, "."), key)
	isChanged := o.Set(from.Value, keys...)
	// Set does nothing where a variable stands for all the labels. That variable is unlikely to hold this label.
	if isChanged || o.Get(keys...).Value == nil {
		o.isChanged = true
	}
}

func (o *Object) labelWithCluster(path string) {
	o.label(path, capi.ClusterNameLabel, o.spec("clusterName"))
}

// selectOwnMachines gives an empty selector a label that the template gets too.
func (o *Object) selectOwnMachines(key string) {
	if o.spec("selector").SelectsAll() {
		// The true value is the object's name, which is checked on its own.
		name := partial.Field{Value: "name"}
		o.label("spec.selector.matchLabels", key, name)
		o.label("spec.template.metadata.labels", key, name)
	}
}

func (o *Object) fillDeletionTimeout(machine string) {
	if !o.Version.HasTextDurations {
		o.fill(machine+o.Version.Path(capi.NodeDeletionTimeout).String(), int64(10))
	}
}

func defaultCluster(o *Object) { o.addV("topology.version") }

func defaultMachine(o *Object) {
	o.labelWithCluster("metadata.labels")
	o.addV("version")
	o.fillDeletionTimeout("")
}

func defaultSet(o *Object) {
	o.labelWithCluster("metadata.labels")
	o.selectOwnMachines(capi.SetNameLabel)
	o.addV("template.spec.version")
}

func defaultDeployment(o *Object) {
	o.labelWithCluster("metadata.labels")
	o.selectOwnMachines(capi.DeploymentNameLabel)
	o.labelWithCluster("spec.selector.matchLabels")
	o.labelWithCluster("spec.template.metadata.labels")
	o.addV("template.spec.version")
	strategy := o.Version.Path(capi.Rollout).String()
	o.fill(strategy+".type", "RollingUpdate")
	if o.spec(strategy + ".type").Is("RollingUpdate") {
		o.fill(strategy+".rollingUpdate.maxSurge", int64(1))
		o.fill(strategy+".rollingUpdate.maxUnavailable", int64(0))
	}
}

func defaultPool(o *Object) {
	o.labelWithCluster("metadata.labels")
	o.addV("template.spec.version")
	o.fillDeletionTimeout("template.spec.")
}

func defaultHealthCheck(o *Object) {
	o.labelWithCluster("metadata.labels")
	if !o.Version.HasTextDurations {
		o.fill(o.Version.Path(capi.NodeStartupTimeout).String(), int64(600))
	}
}

func defaultResourceSet(o *Object) { o.fill("strategy", "ApplyOnce") }

func defaultControlPlane(o *Object) {
	o.fill("replicas", int64(1))
	o.addV("version")
	strategy := o.Version.Path(capi.ControlPlaneRollout).String()
	kind := o.spec(strategy + ".type")
	if _, isText := kind.Text(); isText || kind.IsMissing() { // the webhook overwrites any other type
		o.set(strategy+".type", "RollingUpdate")
	}
	o.fill(strategy+".rollingUpdate.maxSurge", int64(1))
}
