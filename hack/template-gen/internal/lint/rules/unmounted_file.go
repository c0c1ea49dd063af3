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
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

var _ = register(Rule{
	Name:        "unmounted-file",
	Severity:    finding.Warning,
	Description: "A control plane flag that names a file which is not mounted into its Pod",
	each:        unmountedFiles,
})

func unmountedFiles(t *project.Template) (found []*finding.Finding) {
	for _, config := range kubeadm.Configs(t) {
		for _, component := range config.Components() {
			for _, arg := range component.List() {
				for name := range strings.SplitSeq(arg.Value.Known(), ",") {
					found = append(found, unmountedFile(config, component, arg, path.Clean(name))...)
				}
			}
		}
	}
	return found
}

func unmountedFile(config *kubeadm.Config, component kubeadm.Component, arg kubeadm.Arg, name string) []*finding.Finding {
	isAround := func(dir string) bool { return mayBeWithin(dir, name) }
	if !path.IsAbs(name) || slices.ContainsFunc(defaultMounts(config, component.Program), isAround) {
		return nil
	}
	file := writtenFile(config, name)
	if !file.IsSet() {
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
			What: "whether " + string(component.Program) + " can read " + shown,
			Why:  "a patch or a variable may add the volume",
		})
		return nil
	}
	problem := finding.At(arg.Value.Pos(shown), "%s of %s names %s, and no volume brings that file into its Pod",
		arg.Name.Text(), component.Program, shown)
	problem.Then("%s", next).Marking(shown).Noting(file.Pos(shown), "the file is written here, on the machine")
	return []*finding.Finding{problem}
}

// absolutePath matches a path in a command or in Ignition's config.
var absolutePath = memo.Regexp(`(?:^|[\s"'>=])(/[^\s"';&|<>)]+)`)

// writtenFile returns the value that puts a file on the machine. It is absent if there is none.
// A command that names the file either writes it or relies on it.
func writtenFile(config *kubeadm.Config, name string) kubeadm.Value {
	for _, file := range config.Files() {
		if path.Clean(file.Get("path").Known()) == name {
			return file.Get("path")
		}
	}
	for _, text := range append(config.Get("preKubeadmCommands").Items(), config.Ignition()) {
		for _, match := range absolutePath().FindAllStringSubmatch(text.Known(), -1) {
			if match[1] == name {
				return text
			}
		}
	}
	return kubeadm.Value{}
}

// bringsFile reports whether a volume that is mounted around a name may have a file there.
func bringsFile(config *kubeadm.Config, host, inPod, name string) bool {
	return placeholder.IsMasked(host+inPod) || writtenFile(config, moved(name, inPod, host)).IsSet() ||
		config.Mentions(host)
}

// withoutAllOfPKI is the first version whose kubeadm mounts only two directories of /etc/pki.
const withoutAllOfPKI kube.Minor = 31

// defaultMounts returns what kubeadm mounts into a Pod, at the same path as on the machine.
// It follows cmd/kubeadm/app/phases/controlplane/volumes.go in Kubernetes.
func defaultMounts(config *kubeadm.Config, program kube.Program) []string {
	if program == kube.Scheduler {
		return []string{"/etc/kubernetes/scheduler.conf"}
	}
	cluster := config.Get("clusterConfiguration")
	mounts := []string{
		cmp.Or(cluster.Get("certificatesDir").Known(), "/etc/kubernetes/pki"),
		"/etc/ssl/certs", "/etc/pki/ca-trust", "/etc/pki/tls/certs",
		"/etc/ca-certificates", "/usr/share/ca-certificates", "/usr/local/share/ca-certificates",
	}
	if slices.Max(config.Versions.Minors) < withoutAllOfPKI {
		mounts = append(mounts, "/etc/pki")
	}
	if program == kube.ControllerManager {
		plugins := kubeadm.Args{Value: cluster.Get("controllerManager", "extraArgs")}.Find("flex-volume-plugin-dir")
		return append(mounts, "/etc/kubernetes/controller-manager.conf",
			cmp.Or(plugins.Value.Known(), "/usr/libexec/kubernetes/kubelet-plugins/volume/exec"))
	}
	for _, field := range []string{"caFile", "certFile", "keyFile"} {
		if file := cluster.Get("etcd", "external", field).Known(); path.IsAbs(file) {
			mounts = append(mounts, path.Dir(file))
		} else if placeholder.IsMasked(file) {
			mounts = append(mounts, file)
		}
	}
	return mounts
}

// patchesStaticPod reports whether kubeadm's own patches, or a script, may change the Pod of a program.
func patchesStaticPod(config *kubeadm.Config, program kube.Program) bool {
	isPatch := func(file kubeadm.Value) bool {
		return strings.HasPrefix(path.Base(file.Get("path").Text()), string(program))
	}
	return config.Mentions("manifests/"+string(program)) || config.Mentions("patches/"+string(program)) ||
		config.Get(kubeadm.Init, "patches").IsSet() && slices.ContainsFunc(config.Files(), isPatch)
}

// mayBeWithin is isWithin for a directory that may have a placeholder.
func mayBeWithin(dir, name string) bool {
	if start, _, isOpen := strings.Cut(dir, placeholder.MaskMark); isOpen {
		known, _, isNameOpen := strings.Cut(name, placeholder.MaskMark)
		return strings.HasPrefix(known+"/", start) || isNameOpen && strings.HasPrefix(start, known)
	}
	return isWithin(dir, name)
}

// isWithin reports whether an absolute path is a directory or a file, or lies below it.
func isWithin(dir, name string) bool {
	return dir != "" && strings.HasPrefix(name+"/", strings.TrimSuffix(path.Clean(dir), "/")+"/")
}

// moved returns the path that a file within one directory has within another.
func moved(name, from, to string) string {
	return path.Join(to, strings.TrimPrefix(name, path.Clean(from)))
}
