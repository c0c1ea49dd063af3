package kube

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Flag is an argument of a program. What is not known of its name or its value is masked, as by placeholder.Mask.
type Flag struct {
	Program     Program
	Name, Value string
}

// Fault is one reason why a program would not start.
type Fault struct {
	Cause, Next string
	Word        string // the part of the name or the value that is at fault
	IsInName    bool
	IsFromNotes bool // it rests on Kubernetes' release notes, and not on the program
	IsTooNew    bool // a later version accepts it
	IsByVersion bool // some version accepts it, or might
}

func fault(word, format string, args ...any) Fault {
	return Fault{Word: word, Cause: fmt.Sprintf(format, args...)}
}

func (f Fault) then(format string, args ...any) Fault {
	f.Next = fmt.Sprintf(format, args...)
	return f
}

// The flags whose values are names too.
const (
	FeatureGates   = "feature-gates"
	enablePlugins  = "enable-admission-plugins"
	disablePlugins = "disable-admission-plugins"
	labelsFlag     = "node-labels"
)

// CloudProvider is the flag that names a cloud, or else says that an external controller serves it.
const CloudProvider = "cloud-provider"

// withoutBuiltInClouds is the first version whose programs have no cloud's code.
const withoutBuiltInClouds Minor = 31

// windowsFlags exist only in the kubelet for Windows, which the table does not cover.
var windowsFlags = []string{"windows-priorityclass", "windows-service"}

// PlainName returns the name as the program looks it up.
func (f Flag) PlainName() string { return strings.ReplaceAll(f.Name, "_", "-") }

// Check returns why the program would not start with the flag, in any of some versions.
func (f Flag) Check(versions Versions) []Fault {
	if bare := strings.TrimLeft(f.Name, "-"); bare != f.Name {
		dashes := fault(f.Name, "kubeadm puts -- before the name itself, so %s gets --%s and will not start",
			f.Program, placeholder.Restore(f.Name))
		dashes.IsInName = true
		return []Fault{dashes.then("write %s", placeholder.Restore(bare))}
	}
	if name, _, hasValue := strings.Cut(f.Name, "="); hasValue {
		return f.withValueInName(name, versions)
	}
	name := f.PlainName()
	if placeholder.IsMasked(name) || name == "" || f.Program == Kubelet && slices.Contains(windowsFlags, name) {
		return nil
	}
	flags := list{f.Program, flagNames}
	if faults := flags.check(name, versions); len(faults) > 0 {
		faults[0].IsInName, faults[0].Word = true, f.Name
		return faults
	}
	if faults := f.checkType(flags.history(name), versions); len(faults) > 0 {
		return faults
	}
	var faults []Fault
	for _, item := range f.items() {
		faults = append(faults, f.checkItem(item, versions)...)
	}
	return faults
}

// checkItem checks one of the parts of a value between its commas.
func (f Flag) checkItem(item string, versions Versions) []Fault {
	switch f.PlainName() {
	case FeatureGates:
		return f.checkGate(item, versions)
	case enablePlugins, disablePlugins:
		return f.checkPlugin(item, versions)
	case CloudProvider:
		return f.checkCloud(item, versions)
	case labelsFlag:
		return checkLabel(item)
	case "kube-reserved", "system-reserved":
		return checkReserved(item)
	}
	return nil
}

// withValueInName checks a name such as v=2. kubeadm joins it to the value all the same, which gives --v=2=.
func (f Flag) withValueInName(name string, versions Versions) []Fault {
	whole := f.Name + "=" + f.Value
	faults := Flag{f.Program, name, whole[len(name)+1:]}.Check(versions)
	for i := range faults {
		faults[i].IsInName, faults[i].Next = true, "give the name and the value separately"
	}
	return faults
}

// items returns the parts of a value between its commas.
func (f Flag) items() (items []string) {
	for item := range strings.SplitSeq(f.Value, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

var kindWords = map[nameKind]string{flagNames: "flag", gateNames: "feature gate", pluginNames: "admission plugin"}

// check returns the fault of a name in the versions that refuse it, if there are any.
// Outside the versions that the table covers, only a removal is known.
func (l list) check(name string, versions Versions) []Fault {
	if placeholder.IsMasked(name) {
		return nil
	}
	h := l.history(name)
	lacks := func(when string) Fault {
		f := fault(name, "%s has no %s %.80q %s, and will not start", l.program, kindWords[l.kind], name, when)
		f.IsByVersion = true
		return f
	}
	removal, isMeasured := h.removal()
	if removal != 0 && slices.Max(versions) >= removal {
		f := lacks("from Kubernetes " + removal.String() + " on").then("remove it")
		f.IsFromNotes = !isMeasured
		return []Fault{f}
	}
	refusing := slice.Filter(versions, func(m Minor) bool { return loadTable().covers(m) && !h.isAcceptedIn(m) })
	switch addition, isMeasured := h.addition(); {
	case len(refusing) == 0:
		return nil
	case slices.Max(refusing) < addition:
		f := lacks("before Kubernetes " + addition.String()).then("remove it, or use a later version")
		f.IsTooNew, f.IsFromNotes = true, !isMeasured
		return []Fault{f}
	}
	return []Fault{lacks("in Kubernetes "+refusing.String()).then("%s", l.advice(name, refusing))}
}

// advice returns the next step for an unknown name.
func (l list) advice(name string, versions Versions) string {
	for _, other := range []Program{APIServer, ControllerManager, Scheduler, Kubelet} {
		if slices.ContainsFunc(versions, list{other, l.kind}.history(name).isAcceptedIn) {
			return "remove it, or move it to " + string(other)
		}
	}
	const mostEdits = 3
	if nearest := finding.NearestWithin(min(mostEdits, len(name)/3), name, l.names(versions)); nearest != "" {
		return "write " + nearest
	}
	return "correct the name, or remove it"
}

func (f Flag) checkGate(item string, versions Versions) []Fault {
	name, value, _ := strings.Cut(item, "=")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if f.Program != Kubelet { // the others may name the component that a gate is for
		name = strings.TrimPrefix(name, "kube:")
	}
	gates := list{f.Program, gateNames}
	isOn, err := strconv.ParseBool(value)
	hasValue := err == nil
	// A gate is locked before it is removed, so the lock is where the template starts to fail.
	lock := gates.history(name).lockAgainst(isOn, versions)
	if hasValue && lock != nil {
		locked := fault(name, "the feature gate %s is locked to %s from Kubernetes %s on, so %s will not start",
			name, lock.detail, lock.first, f.Program)
		locked.IsByVersion = true
		return []Fault{locked.then("remove it")}
	}
	faults := gates.check(name, versions)
	if len(faults) > 0 || hasValue || placeholder.IsMasked(item) {
		return faults
	}
	unset := fault(name, "the feature gate %.80q is not set to true or false, so %s will not start", name, f.Program)
	return []Fault{unset.then("write %.80s=true or %.80s=false", name, name)}
}

func (f Flag) checkPlugin(name string, versions Versions) []Fault {
	faults := list{f.Program, pluginNames}.check(name, versions)
	if len(faults) > 0 || placeholder.IsMasked(name) || slices.Contains(strings.Split(f.Value, ","), name) {
		return faults
	}
	spaced := fault(name, "%s takes the space beside %.80q as part of the name, and will not start", f.Program, name)
	return []Fault{spaced.then("remove the spaces around the commas")}
}

func (f Flag) checkCloud(name string, versions Versions) []Fault {
	isBuiltIn := name != "external" && !placeholder.IsMasked(name)
	if !isBuiltIn || f.Program == APIServer || slices.Max(versions) < withoutBuiltInClouds {
		return nil
	}
	builtIn := fault(name, "%s has no cloud provider %.80q from Kubernetes %s on, and will not start",
		f.Program, name, withoutBuiltInClouds)
	builtIn.IsByVersion, builtIn.IsFromNotes = true, true
	return []Fault{builtIn.then("write external, and run the cloud's own controller manager")}
}
