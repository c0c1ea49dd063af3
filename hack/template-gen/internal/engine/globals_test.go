package engine

import (
	"log"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/test/testkit"
)

func TestACrashInTheLibraryIsThatBuildsError(t *testing.T) {
	files, err := tree.OnDisk(testkit.Project(t, testkit.Files{"kustomization.yaml": "resources: []"}))
	testkit.Must(t, err)
	graph, err := new(Builder).Load(files, ".", Options{})
	testkit.Must(t, err)
	for name, crash := range map[string]func(){
		"log.Fatal": func() { log.Fatal("out of luck") },
		"panic":     func() { panic("out of luck") },
	} {
		err := withKustomize([]*source.Graph{graph}, Options{}, func() error { crash(); return nil })
		if err == nil || !strings.HasPrefix(err.Error(), "kustomization.yaml: ") || !strings.Contains(err.Error(), "out of luck") {
			t.Errorf("%s gave %v", name, err)
		}
	}
	if err := withKustomize([]*source.Graph{graph}, Options{}, func() error { log.Print("a remark"); return nil }); err != nil {
		t.Errorf("log.Print gave %v", err)
	}
}
