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
		for _, component := range append(config.Components(), config.LocalEtcd()) {
			found = append(found, staticPod{config, component}.unmountedFiles()...)
		}
	}
	return found
}

// staticPod is one program of a control plane, with the config that starts it.
type staticPod struct {
	config *kubeadm.Config
	kubeadm.Component
}

func (p staticPod) unmountedFiles() (found []*finding.Finding) {
	for _, arg := range p.List() {
		for name := range strings.SplitSeq(arg.Value.Known(), ",") {
			if problem := p.unmountedFile(arg, path.Clean(name)); problem != nil {
				found = append(found, problem)
			}
		}
	}
	return found
}

func (p staticPod) unmountedFile(arg kubeadm.Arg, name string) *finding.Finding {
	isAround := func(dir string) bool { return mayBeWithin(dir, name) }
	if !path.IsAbs(name) || slices.ContainsFunc(p.defaultMounts(), isAround) {
		return nil
	}
	file := writtenFile(p.config, name)
	if !file.IsSet() {
		return nil
	}
	shown := placeholder.Restore(name)
	next := fmt.Sprintf("add a volume with %s as its hostPath and its mountPath to extraVolumes", path.Dir(shown))
	if p.Program == kubeadm.Etcd { // which has no extraVolumes
		next = "write the file below " + placeholder.Restore(p.defaultMounts()[0])
	}
	for _, volume := range p.Volumes.Items() {
		host, inPod := volume.Get("hostPath").Known(), volume.Get("mountPath").Known()
		switch {
		case volume.IsUnknown(), isAround(inPod) && bringsFile(p.config, host, inPod, name):
			return nil
		case isWithin(host, name):
			next = "write " + placeholder.Restore(moved(name, host, inPod)) + ", which is where a volume puts the file"
		case isAround(inPod):
			next = "correct the hostPath of the volume that is mounted at " + placeholder.Restore(inPod)
		}
	}
	if !p.config.IsComplete || p.Volumes.IsUnknown() || p.mayBePatched() {
		p.config.Object.Template.Skip(project.Skip{
			What: "whether " + string(p.Program) + " can read " + shown,
			Why:  "a patch or a variable may add the volume",
		})
		return nil
	}
	problem := finding.At(arg.Value.Pos(shown), "%s of %s names %s, and no volume brings that file into its Pod",
		arg.Name.Text(), p.Program, shown)
	return problem.Then("%s", next).Marking(shown).Noting(file.Pos(shown), "the file is written here, on the machine")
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
func (p staticPod) defaultMounts() []string {
	if p.Program == kube.Scheduler {
		return []string{"/etc/kubernetes/scheduler.conf"}
	}
	cluster := p.config.Get("clusterConfiguration")
	certificates := cmp.Or(cluster.Get("certificatesDir").Known(), "/etc/kubernetes/pki")
	if p.Program == kubeadm.Etcd {
		data := cmp.Or(cluster.Get("etcd", "local", "dataDir").Known(), "/var/lib/etcd")
		return []string{path.Join(certificates, "etcd"), data}
	}
	mounts := []string{
		certificates,
		"/etc/ssl/certs", "/etc/pki/ca-trust", "/etc/pki/tls/certs",
		"/etc/ca-certificates", "/usr/share/ca-certificates", "/usr/local/share/ca-certificates",
	}
	if slices.Max(p.config.Versions.Minors) < withoutAllOfPKI {
		mounts = append(mounts, "/etc/pki")
	}
	if p.Program == kube.ControllerManager {
		plugins := p.Find("flex-volume-plugin-dir")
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

// mayBePatched reports whether a script, or one of kubeadm's own patches, may change the Pod.
func (p staticPod) mayBePatched() bool {
	program := string(p.Program)
	if p.config.Mentions("manifests/"+program) || p.config.Mentions("patches/"+program) {
		return true
	}
	isPatch := func(file kubeadm.Value) bool { return strings.HasPrefix(path.Base(file.Get("path").Text()), program) }
	return p.config.Get(kubeadm.Init, "patches").IsSet() && slices.ContainsFunc(p.config.Files(), isPatch)
}

// mayBeWithin is isWithin for a directory that may have a placeholder.
func mayBeWithin(dir, name string) bool {
	if !placeholder.IsMasked(dir) {
		return isWithin(dir, name)
	}
	// If the name starts with the same placeholders, and goes on with a /, their values do not matter.
	end := strings.LastIndex(dir, placeholder.MaskMark) + len(placeholder.MaskMark)
	if strings.HasPrefix(name, dir[:end]+"/") && !placeholder.IsMasked(name[end:]) {
		return isWithin(dir, name)
	}
	start, _, _ := strings.Cut(dir, placeholder.MaskMark)
	known, _, isNameOpen := strings.Cut(name, placeholder.MaskMark)
	return strings.HasPrefix(known+"/", start) || isNameOpen && strings.HasPrefix(start, known)
}

// isWithin reports whether an absolute path is a directory or a file, or lies below it.
func isWithin(dir, name string) bool {
	return dir != "" && strings.HasPrefix(name+"/", strings.TrimSuffix(path.Clean(dir), "/")+"/")
}

// moved returns the path that a file within one directory has within another.
func moved(name, from, to string) string {
	return path.Join(to, strings.TrimPrefix(name, path.Clean(from)))
}
