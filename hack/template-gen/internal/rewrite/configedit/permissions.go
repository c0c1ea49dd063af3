package configedit

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
)

// Permissions are the keys that allow a build what it needs.
func Permissions(needs source.Options) (keys []Key) {
	if needs.Unrestricted {
		keys = append(keys, Text("loadRestrictor", "none"))
	}
	if needs.Remote {
		keys = append(keys, Bool("remote", true))
	}
	if needs.Helm {
		keys = append(keys, Bool("helm", true))
	}
	return keys
}
