package kube

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// checkType reports a value that the flag's own parser refuses.
func (f Flag) checkType(h history, versions Versions) []Fault {
	for _, minor := range versions {
		s := h.lastSpanFor(minor)
		if s == nil {
			continue
		}
		if wanted, fits := f.fitsType(s.detail); !fits {
			wrong := fault("", "the value of %s is of the wrong type, so %s will not start", f.Name, f.Program)
			return []Fault{wrong.then("give %s", wanted)}
		}
	}
	return nil
}

var portRange = memo.Regexp(`^\s*(\d+([-+]\d+)?)?\s*$`)

// fitsType takes one of the types that tools/kubeflags writes. The value of any other flag always fits.
func (f Flag) fitsType(valueType string) (wanted string, fits bool) {
	eachItemHas := func(sign string) bool {
		return f.eachItem(func(item string) bool { return strings.Contains(item, sign) })
	}
	value := placeholder.FillMasks(f.Value, "1") // so that ${SIZE}Mi is no whole number
	var err error
	switch valueType {
	case "pairs":
		return "KEY=VALUE pairs, with commas between them", eachItemHas("=")
	case "thresholds":
		return "thresholds such as memory.available<100Mi", eachItemHas("<")
	case "taints":
		return "taints such as key=value:NoSchedule", f.eachItem(hasTaintEffect)
	case "ports":
		return "a range of ports, such as 30000-32767", portRange().MatchString(value) || placeholder.IsMasked(f.Value)
	case "ip":
		isAddress := net.ParseIP(strings.TrimSpace(f.Value)) != nil
		return "an IP address", isAddress || f.Value == "" || placeholder.IsMasked(f.Value)
	case "bool":
		wanted = "true or false"
		_, err = strconv.ParseBool(value)
	case "int":
		wanted = "a whole number"
		_, err = strconv.ParseInt(value, 0, 64)
	case "int32":
		wanted = "a whole number that fits into 32 bits"
		_, err = strconv.ParseInt(value, 0, 32)
	case "float":
		wanted = "a number"
		_, err = strconv.ParseFloat(value, 64)
	case "duration":
		wanted = "a number and a unit, such as 30s or 10m"
		_, err = time.ParseDuration(value)
	case "quantity":
		wanted = "a quantity, such as 64Ki"
		_, err = resource.ParseQuantity(value)
	}
	return wanted, err == nil || strings.HasSuffix(f.Value, placeholder.MaskMark)
}

// eachItem reports whether all items fit, apart from those that are not known.
func (f Flag) eachItem(fits func(item string) bool) bool {
	return slice.All(slice.Without(f.items(), placeholder.IsMasked), fits)
}

func hasTaintEffect(taint string) bool {
	_, effect, _ := strings.Cut(taint, ":")
	return slices.Contains([]string{"NoSchedule", "PreferNoSchedule", "NoExecute"}, effect)
}

// checkReserved takes one RESOURCE=QUANTITY of kube-reserved or system-reserved.
func checkReserved(item string) []Fault {
	name, amount, _ := strings.Cut(item, "=")
	if _, err := resource.ParseQuantity(strings.TrimSpace(amount)); err == nil || placeholder.IsMasked(item) {
		return nil
	}
	wrong := fault(amount, "the amount of %.80q to reserve is not a quantity, so the kubelet will not start", name)
	return []Fault{wrong.then("write a number with an optional unit, such as 100m or 1Gi")}
}

// checkLabel takes one KEY=VALUE of node-labels.
func checkLabel(item string) []Fault {
	key, value, _ := strings.Cut(item, "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	domain, _, hasDomain := strings.Cut(key, "/")
	isIn := func(parent string) bool {
		return hasDomain && (domain == parent || strings.HasSuffix(domain, "."+parent))
	}
	isAllowed := func(allowed string) bool {
		return isIn(allowed) || placeholder.MayEqual(placeholder.Restore(key), allowed)
	}
	isReserved := (isIn("kubernetes.io") || isIn("k8s.io")) && !placeholder.IsMasked(domain)
	shown := placeholder.Restore(key)
	switch {
	case isReserved && !slices.ContainsFunc(allowedLabels(), isAllowed):
		return []Fault{fault(shown, "the kubelet may not give its own node the label %.80q, and will not start", shown).
			then("use a domain of your own, or put the label on the Machine: " +
				"Cluster API copies node-role.kubernetes.io labels to the node")}
	case !placeholder.IsMasked(key) && len(validation.IsQualifiedName(key)) > 0:
		return []Fault{fault(key, "%.80q is not a valid label, so the kubelet will not start", key).
			then("use at most 63 letters, digits, -, _ and ., after an optional domain and /")}
	case !placeholder.IsMasked(value) && len(validation.IsValidLabelValue(value)) > 0:
		return []Fault{fault(shown, "the value of the label %.80q is not valid, so the kubelet will not start", shown).
			then("use at most 63 letters, digits, -, _ and ., with a letter or digit at each end")}
	}
	return nil
}

// allowedLabels returns the labels and the domains that a kubelet may set, among those that are Kubernetes' own.
func allowedLabels() []string { return list{Kubelet, labelNames}.names(Newest()) }
