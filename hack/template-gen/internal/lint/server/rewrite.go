package server

import (
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/webhooks"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
)

// rewrite says whether a webhook encodes the object anew from its Go type before it is validated.
// That drops the optional fields that are empty, and adds the required ones with empty values.
type rewrite int

const (
	notRewritten rewrite = iota
	rewritten
	rewrittenForSomeValues // of a variable
	mayBeRewritten         // by a provider's webhook, which lint cannot see
)

// mutate runs the defaulting webhook. Cluster API's take the newest version, so an older object is converted
// for them, and is converted back only if they change it. An older Cluster API rewrote every object.
func (k *resource) mutate(object *webhooks.Object) rewrite {
	if k.webhooks == nil {
		if k.isFromGo && capi.IsFamily(k.group()) {
			return mayBeRewritten
		}
		return notRewritten
	}
	switch isChanged, mayBeChanged := k.webhooks.Default(object); {
	case object.Version == capi.Newest():
	case isChanged || k.isOld:
		return rewritten
	case mayBeChanged:
		return rewrittenForSomeValues
	}
	return notRewritten
}

// reportMissing reports a required field that is missing. It is a warning if a webhook may add the field.
func (v *validator) reportMissing(name string) {
	schema := v.schema.Properties[name]
	problem := v.at.Refuse("lacks the required field %s", name).Then("add " + name)
	switch {
	case v.rewrite == mayBeRewritten && (schema.Description == hasDefault || fits(zeroOf(&schema), &schema)):
		problem.Next += "; a cluster refuses the object unless the provider's webhook fills that in"
		problem.MayPass = true
	case v.rewrite == rewritten && fits(zeroOf(&schema), &schema):
		problem.Next += "; Cluster API only fills it in with an empty value"
		problem.MayPass = true
	}
}

// zeroOf is what Go writes for a field that was not set.
func zeroOf(schema *spec.Schema) any {
	switch {
	case schema.Type.Contains("integer"), schema.Type.Contains("number"):
		return int64(0)
	case schema.Type.Contains("string"):
		return ""
	case schema.Type.Contains("boolean"):
		return false
	case len(schema.Properties) == 0: // a list or a map
		return nil
	}
	fields := map[string]any{}
	for _, name := range schema.Required {
		fields[name] = zeroOf(new(schema.Properties[name]))
	}
	return fields
}

// reportEmpty reports a value that is empty or 0, unless a webhook drops it.
func (v *validator) reportEmpty(code int32) {
	cause, next, mayPass := isEmpty, "give it a value", false
	if !v.at.IsEmpty() {
		cause, next = v.describe(code)
	}
	switch {
	case !v.isOptional:
	case v.rewrite == rewritten:
		return
	case v.rewrite == rewrittenForSomeValues:
		next, mayPass = "remove it; a cluster takes it only if the version is given without its v", true
	case v.rewrite == mayBeRewritten && v.at.IsEmpty():
		next, mayPass = "remove it; a cluster refuses the object unless the provider's webhook drops it", true
	default:
		next += ", or remove it"
	}
	problem := v.at.Refuse("%s", cause).Then(next)
	problem.MayPass = mayPass
}

const isEmpty = "is empty, which its schema forbids"
