package builtin

import (
	"encoding/json"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
)

// APIService stands in for the type of k8s.io/kube-aggregator, which is too large a dependency for one kind.
type APIService struct {
	meta.TypeMeta `json:",inline"`

	Metadata meta.ObjectMeta `json:"metadata"`
	Spec     apiServiceSpec  `json:"spec"`
	Status   json.RawMessage `json:"status"`
}

type apiServiceSpec struct {
	Service               *apiServiceBackend `json:"service"`
	Group                 string             `json:"group"`
	Version               string             `json:"version"`
	InsecureSkipTLSVerify bool               `json:"insecureSkipTLSVerify"`
	CABundle              []byte             `json:"caBundle"`
	GroupPriorityMinimum  int32              `json:"groupPriorityMinimum"`
	VersionPriority       int32              `json:"versionPriority"`
}

type apiServiceBackend struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Port      int32  `json:"port"`
}

func checkAPIService(object partial.Field) {
	spec := object.Get("spec")
	checkJoinedName(object, spec.Get("version"), spec.Get("group"))
}
