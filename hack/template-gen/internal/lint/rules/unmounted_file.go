package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/kube"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules/kubeadm"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

const unmountedFileRule = "unmounted-file"

var _ = register(Rule{
	Name:        unmountedFileRule,
	Severity:    finding.Warning,
	Description: "A control plane flag that names a file which is not mounted into its Pod",
	each:        unmountedFiles,
})

func unmountedFiles(t *project.Template) (found []*finding.Finding) {
	for _, config := range kubeadmConfigs(t) {
		for _, component := range config.Components() {
			for _, arg := range component.List() {
				if problem := unmountedFile(config, component, arg); problem != nil {
					found = append(found, problem)
				}
			}
		}
	}
	return found
}

func unmountedFile(config *kubeadm.Config, component kubeadm.Component, arg kubeadm.Arg) *finding.Finding {
	name := path.Clean(arg.Value.Known())
	file := writtenFile(config, name)
	isAround := func(dir string) bool { return placeholder.IsMasked(dir) || isWithin(dir, name) }
	if !file.IsSet() || !path.IsAbs(name) || slices.ContainsFunc(defaultMounts(config, component.Program), isAround) {
		return nil
	}
	shown := placeholder.Restore(name)
	next := fmt.Sprintf("add a volume with %s as its hostPath and its mountPath to extraVolumes", path.Dir(shown))
	for _, volume := range component.Volumes.Items() {
		host, inPod := volume.Get("hostPath").Known(), volume.Get("mountPath").Known()
		switch {
		case volume.IsUnknown(), isAround(inPod) && bringsFile(config, host, inPod, name):
			return nil
		case isWithin(host, name):
			next = "write " + placeholder.Restore(moved(name, host, inPod)) + ", which is where a volume puts the file"
		case isAround(inPod):
			next = "correct the hostPath of the volume that is mounted at " + placeholder.Restore(inPod)
		}
	}
	if !config.IsComplete || component.Volumes.IsUnknown() || patchesStaticPod(config, component.Program) {
		config.Object.Template.Skip(project.Skip{
			Rule: unmountedFileRule, What: "whether " + string(component.Program) + " can read " + shown, Why: "a patch or a variable may add the volume",
		})
		return nil
	}
	return finding.At(arg.Value.Pos(shown), "%s of %s names %s, and no volume brings that file into its Pod", arg.Name.Text(),
		component.Program, shown).
		Then("%s", next).Marking(shown).Noting(file.Pos(shown), "the file is written here, on the machine")
}

// writtenFile returns the path field of the file that the config writes at a place. It is absent if there is none.
func writtenFile(config *kubeadm.Config, name string) kubeadm.Value {
	for _, file := range config.Files() {
		if path.Clean(file.Get("path").Known()) == name {
			return file.Get("path")
		}
	}
	return kubeadm.Value{}
}

// bringsFile reports whether a volume that is mounted around a name may have a file there.
func bringsFile(config *kubeadm.Config, host, inPod, name string) bool {
	return placeholder.IsMasked(host+inPod) || writtenFile(config, moved(name, inPod, host)).IsSet() || config.Mentions(host)
}

// defaultMounts returns what kubeadm mounts into a Pod, at the same path as on the machine.
func defaultMounts(config *kubeadm.Config, program kube.Program) []string {
	certificates := []string{
		cmp.Or(config.Get("clusterConfiguration", "certificatesDir").Known(), "/etc/kubernetes/pki"),
		"/etc/ssl/certs", "/etc/pki", "/etc/ca-certificates", "/usr/share/ca-certificates", "/usr/local/share/ca-certificates",
	}
	switch program {
	case kube.APIServer:
		return certificates
	case kube.ControllerManager:
		return append(certificates, "/etc/kubernetes/controller-manager.conf", "/usr/libexec/kubernetes/kubelet-plugins/volume/exec")
	}
	return []string{"/etc/kubernetes/scheduler.conf"}
}

// patchesStaticPod reports whether kubeadm's own patches, or a script, may change the Pod of a program.
func patchesStaticPod(config *kubeadm.Config, program kube.Program) bool {
	return config.Mentions("manifests/"+string(program)) || config.Mentions("patches/"+string(program)) ||
		slices.ContainsFunc(config.Files(), func(file kubeadm.Value) bool {
			return config.Get(kubeadm.Init, "patches").IsSet() && strings.HasPrefix(path.Base(file.Get("path").Text()), string(program))
		})
}

// isWithin reports whether an absolute path is a directory or a file, or lies below it.
func isWithin(dir, name string) bool {
	return dir != "" && strings.HasPrefix(name+"/", strings.TrimSuffix(path.Clean(dir), "/")+"/")
}

// moved returns the path that a file within one directory has within another.
func moved(name, from, to string) string {
	return path.Join(to, strings.TrimPrefix(name, path.Clean(from)))
}
