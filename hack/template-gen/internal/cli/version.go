package cli

import (
	"fmt"
	"runtime/debug"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
)

// releaseVersion is set by the linker in release archives.
var releaseVersion string

func version() string {
	if info, known := debug.ReadBuildInfo(); releaseVersion == "" && known && info.Main.Version != "" {
		return info.Main.Version
	}
	return releaseVersion
}

func versionLine() string {
	return fmt.Sprintf("template-gen %s (kustomize %s)", version(), engine.KustomizeVersion)
}
