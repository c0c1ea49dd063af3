package vars

import (
	"cmp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// The variables that `clusterctl generate cluster` sets itself.
const (
	ClusterName       = "CLUSTER_NAME"
	Namespace         = "NAMESPACE"
	ControlPlaneCount = "CONTROL_PLANE_MACHINE_COUNT"
	WorkerCount       = "WORKER_MACHINE_COUNT"
)

// Cluster holds the values of those variables.
type Cluster map[string]string

// NewCluster computes the values as clusterctl does. A NAMESPACE from --set or --values
// stands for --target-namespace. Like clusterctl, it ignores NAMESPACE in the environment.
func NewCluster(name string, sources Sources) (Cluster, error) {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, finding.New("clusterctl does not accept the cluster name %q", name).
			Then("use at most 253 lower-case letters, digits, - and .")
	}
	cluster := Cluster{ClusterName: name, Namespace: "default"}
	if given := sources.Given.Text(Namespace); given != "" {
		if len(validation.IsDNS1123Label(given)) > 0 {
			return nil, finding.New("the value of %s is not a valid namespace name", Namespace).
				Then("use at most 63 lower-case letters, digits and -")
		}
		cluster[Namespace] = given
	}
	var workersErr, controlPlaneErr error
	cluster[WorkerCount], workersErr = machineCount(WorkerCount, 0, sources)
	cluster[ControlPlaneCount], controlPlaneErr = machineCount(ControlPlaneCount, 1, sources)
	if err := cmp.Or(workersErr, controlPlaneErr); err != nil {
		return nil, err
	}
	return cluster, nil
}

// machineCount reads one of the two counts. Its least value is also its default.
func machineCount(variable string, least int64, sources Sources) (string, error) {
	values := sources.AsClusterctl([]string{variable})
	if _, isSet := values[variable]; !isSet {
		return strconv.FormatInt(least, 10), nil
	}
	count, err := strconv.ParseInt(values.Text(variable), 10, 64)
	if err != nil || count < least {
		return "", finding.New("the value of %s is not a whole number of at least %d", variable, least).
			Then("correct the value, or leave it unset")
	}
	return strconv.FormatInt(count, 10), nil
}

// Values returns the cluster's values for those of the names that it sets, ignoring case.
func (c Cluster) Values(names []string) Values {
	values := Values{}
	for _, name := range names {
		if text, isSet := c[strings.ToUpper(name)]; isSet {
			values[name] = scalar(text)
		}
	}
	return values
}

const setByClusterctl = "set by clusterctl generate cluster"

// Apply makes the variables that the cluster sets optional, with the values that they get.
func (c Cluster) Apply(variables []Variable) {
	for i := range variables {
		v := &variables[i]
		text, isSet := c[strings.ToUpper(v.Name)]
		if !isSet {
			continue
		}
		v.Note = setByClusterctl
		if v.Default != "" && v.Default != text {
			v.Note += ", which ignores the template's default"
		}
		v.Required, v.Default = false, text
	}
}
