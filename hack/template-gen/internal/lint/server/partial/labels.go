package partial

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// CheckLabels checks a map of labels.
func (f Field) CheckLabels() {
	f.KeysMust(LabelKey)
	for _, label := range f.Entries() {
		label.Must(LabelValue)
	}
}

// CheckLabelsAndAnnotations checks those two fields of an object's or a template's metadata.
func (f Field) CheckLabelsAndAnnotations() {
	f.Get("labels").CheckLabels()
	annotations, anyCase := f.Get("annotations"), LabelKey
	anyCase.Valid = func(key string) bool { return LabelKey.Valid(strings.ToLower(key)) }
	annotations.KeysMust(anyCase)
	size := 0
	for key, annotation := range annotations.Entries() {
		size += len(key) + annotation.MinSize()
	}
	if size > validation.TotalAnnotationSizeLimitB {
		annotations.Refuse("holds more than the limit of 256 KiB").Then("move the long values to a ConfigMap")
	}
}

// MinSize is the least number of bytes that a text can have.
func (f Field) MinSize() int {
	if u, isUnknown := f.Value.(Unknown); isUnknown {
		return len(u.Fill(""))
	}
	text, _ := f.Text()
	return len(text)
}

// CheckSelector checks the form of a label selector.
func (f Field) CheckSelector() {
	f.Get("matchLabels").CheckLabels()
	for _, expression := range f.Get("matchExpressions").Items() {
		operator, values := expression.Get("operator"), expression.Get("values")
		expression.Get("key").Must(LabelKey)
		for _, value := range values.Items() {
			value.Must(LabelValue)
		}
		switch {
		case operator.Is("In", "NotIn") && values.IsEmpty():
			expression.Refuse("has no values, which In and NotIn need").Then("add values, or use the operator Exists")
		case operator.Is("Exists", "DoesNotExist") && values.IsSet():
			values.Refuse("is not allowed with Exists and DoesNotExist").Then("remove values, or use the operator In")
		case !operator.IsMissing() && operator.IsNot("In", "NotIn", "Exists", "DoesNotExist"):
			operator.Refuse("is not an allowed value").Then("use one of In, NotIn, Exists, DoesNotExist")
		}
	}
}

// SelectsAll reports whether a label selector has no conditions.
func (f Field) SelectsAll() bool {
	return f.Get("matchLabels").IsEmpty() && f.Get("matchExpressions").IsEmpty()
}

// MustSelect reports each condition of a label selector that some labels do not meet.
func (f Field) MustSelect(labels Field) {
	refuse := func(condition Field) {
		condition.Refuse("does not match %s", labels.Path).Then("make the selector and the labels agree")
	}
	given, _ := labels.Value.(map[string]any)
	areAllKnown := labels.Get("").IsMissing() // no label has that key, unless a variable stands for it
	for key, wanted := range f.Get("matchLabels").Entries() {
		label := given[key]
		isUnmet := label == nil && areAllKnown || Differ(label, wanted.Value)
		if isUnmet && !placeholder.Has(key) && wanted.Value != nil {
			refuse(wanted)
		}
	}
	for _, expression := range f.Get("matchExpressions").Items() {
		if key, isKnown := expression.Get("key").Text(); isKnown && failsExpression(labels.Get(key), expression) {
			refuse(expression)
		}
	}
}

// failsExpression reports whether a label fails an item of matchExpressions, whatever is filled in.
func failsExpression(label, expression Field) bool {
	values := expression.Get("values").Items()
	switch operator, _ := expression.Get("operator").Text(); operator {
	case "In":
		mayEqual := func(value Field) bool { return !Differ(value.Value, label.Value) }
		return label.IsMissing() || len(values) > 0 && !slices.ContainsFunc(values, mayEqual)
	case "NotIn":
		text, isKnown := label.Text()
		return isKnown && slices.ContainsFunc(values, func(value Field) bool { return value.Is(text) })
	case "Exists":
		return label.IsMissing()
	case "DoesNotExist":
		return label.Value != nil
	}
	return false
}
