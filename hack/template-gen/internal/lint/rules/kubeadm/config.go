// Package kubeadm finds the kubeadm configs that a template's machines get, as they are written
// or as a ClusterClass patches them, and the versions of Kubernetes that each must work with.
package kubeadm

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/kube"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Role is the kind of machine that a config is for.
type Role int

// The roles.
const (
	AnyMachine Role = iota // a KubeadmConfig that may be for the control plane
	ControlPlane
	Worker
)

// Config is one KubeadmConfigSpec.
type Config struct {
	Value
	Object     *project.Object // the one that holds it, before any patch of a class
	PatchedFor *project.Object // the Cluster or the class, or nil
	Role       Role
	Versions   Versions
	// IsComplete is false if the config may get further fields, from an external patch or a variable for a block.
	IsComplete bool
}

// Cluster is the configs of machines that belong together.
type Cluster []*Config

// WithRole returns the configs for one kind of machine.
func (c Cluster) WithRole(role Role) []*Config {
	return slice.Filter(c, func(config *Config) bool { return config.Role == role })
}

// The two sections that configure a kubelet: that of the first node, and that of every other.
const (
	Init = "initConfiguration"
	Join = "joinConfiguration"
)

// Arg is one of a program's extra arguments.
type Arg struct{ Name, Value Value }

// Args is the extra arguments of one program.
type Args struct {
	Value
	Program kube.Program
}

// KubeletArgs returns the kubelet's arguments in Init or Join.
func (c *Config) KubeletArgs(section string) Args {
	return Args{c.Get(section, "nodeRegistration", "kubeletExtraArgs"), kube.Kubelet}
}

// Component is a program of the control plane, which runs in a static Pod.
type Component struct {
	Args
	Volumes Value
}

// Components returns none for a worker, since kubeadm ignores its clusterConfiguration.
func (c *Config) Components() []Component {
	if c.Role == Worker {
		return nil
	}
	component := func(key string, program kube.Program) Component {
		section := c.Get("clusterConfiguration", key)
		return Component{Args{section.Get("extraArgs"), program}, section.Get("extraVolumes")}
	}
	return []Component{
		component("apiServer", kube.APIServer),
		component("controllerManager", kube.ControllerManager),
		component("scheduler", kube.Scheduler),
	}
}

// Etcd runs in a static Pod too. Package kube does not know its flags.
const Etcd kube.Program = "etcd"

// LocalEtcd returns the etcd that kubeadm starts. It has no arguments on a worker.
func (c *Config) LocalEtcd() Component {
	if c.Role == Worker {
		return Component{}
	}
	return Component{Args: Args{c.Get("clusterConfiguration", "etcd", "local", "extraArgs"), Etcd}}
}

// AllArgs returns the arguments of each of Kubernetes' programs that the config starts.
func (c *Config) AllArgs() []Args {
	all := []Args{c.KubeletArgs(Join)}
	if c.Role != Worker {
		all = append(all, c.KubeletArgs(Init))
	}
	for _, component := range c.Components() {
		all = append(all, component.Args)
	}
	return all
}

// List reads a map of names to values, or a list of them. The API versions differ in that.
func (a Args) List() (args []Arg) {
	for key := range manifest.Fields(a.Node) {
		value := a.Get(key.Value)
		name := value
		name.Node = key
		args = append(args, Arg{name, value})
	}
	for _, item := range a.Items() {
		args = append(args, Arg{item.Get("name"), item.Get("value")})
	}
	return args
}

// Find returns an argument. Its name is absent if the list lacks it.
func (a Args) Find(name string) Arg {
	return slice.Find(a.List(), func(arg Arg) bool {
		return kube.Flag{Name: strings.TrimLeft(arg.Name.Text(), "-")}.PlainName() == name
	})
}

// Has reports whether the list has an argument.
func (a Args) Has(name string) bool { return a.Find(name).Name.IsSet() }

// IsOpen reports whether a variable may add an argument.
func (a Args) IsOpen() bool {
	return a.IsUnknown() || slices.ContainsFunc(a.List(), func(arg Arg) bool {
		return arg.Name.IsUnknown() || placeholder.Has(arg.Name.Text())
	})
}

// Commands returns the commands that run before and after kubeadm, in one script.
func (c *Config) Commands() []Value {
	return slices.Concat(c.Get("preKubeadmCommands").Items(), c.Get("postKubeadmCommands").Items())
}

// Files returns the files that the config writes.
func (c *Config) Files() []Value { return c.Get("files").Items() }

// Ignition returns Ignition's own config, which is YAML in a text.
func (c *Config) Ignition() Value {
	return c.Get("ignition", "containerLinuxConfig", "additionalConfig")
}

// Texts returns all that may change the machine in other ways: the commands, the files' contents and Ignition's config.
func (c *Config) Texts() []Value {
	texts := slices.Concat(c.Commands(), c.Get("bootCommands").Items(), []Value{c.Ignition()})
	for _, file := range c.Files() {
		texts = append(texts, file.Get("content"))
	}
	return texts
}

// Mentions reports whether one of the Texts has a line with all of some words.
func (c *Config) Mentions(words ...string) bool {
	for _, text := range c.Texts() {
		for line := range strings.Lines(text.Text()) {
			if slice.All(words, func(word string) bool { return strings.Contains(line, word) }) {
				return true
			}
		}
	}
	return false
}

var windowsSign = memo.Regexp(`(?i)powershell|pwsh|npipe:|(^|[\s"'])([a-z]:\\|[c-e]:/)|\w\.(ps1|exe)\b`)

// IsForWindows reports whether the config has a path, a socket or a command that only Windows has.
func (c *Config) IsForWindows() bool {
	texts := append(c.Commands(), c.Get(Join, "nodeRegistration", "criSocket"))
	for _, file := range c.Files() {
		texts = append(texts, file.Get("path"))
	}
	hasSign := func(text Value) bool {
		firstLine, _, _ := strings.Cut(text.Text(), "\n")
		return windowsSign().MatchString(firstLine)
	}
	return c.KubeletArgs(Join).Has("windows-priorityclass") || slices.ContainsFunc(texts, hasSign)
}
