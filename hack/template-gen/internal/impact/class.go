package impact

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var (
	variablesPath = manifest.Path{"spec", "variables"}
	patchesPath   = manifest.Path{"spec", "patches"}
)

// classChange is a ClusterClass that differs, in itself or in one of its templates.
type classChange struct {
	*update
	title              string
	oldClass, newClass *topology.Class
}

// classRun is one comparison of what the controller of a class wants.
type classRun struct {
	clusters string // for which, as part of a sentence
	advice   string
	at       place
	placeOf  func(stored, diff.Leaf) place
	told     map[toldField]bool // by the earlier runs
}

type toldField struct{ role, name string }

func titleOfClass(class manifest.Object) string { return "The ClusterClass " + code(class.ID.Name) }

func (c *change) judgeClasses() {
	for _, after := range c.after.objects.OfKind(capi.ClusterClass.Name) {
		if k := c.classChangeOf(after); k != nil {
			c.judgeClass(k)
		}
	}
	for _, u := range c.updates {
		if !u.isRefused && capi.ClassOf(u.old).Name != "" && capi.ClassOf(u.now).Name != "" {
			c.judgeTopology(u)
		}
	}
}

// classChangeOf returns nil if a class is new, or if neither it nor its templates differ.
func (c *change) classChangeOf(after *project.Object) *classChange {
	if !after.Is(capi.ClusterClass) || slices.Contains(c.added, after) {
		return nil
	}
	k := &classChange{title: titleOfClass(manifestOf(after))}
	if i := slices.IndexFunc(c.updates, func(u *update) bool { return u.after == after }); i >= 0 {
		k.update = c.updates[i]
	} else {
		k.update = c.newUpdate(after, after)
	}
	// A template that is refused has its verdict, and the class goes on with the old one.
	objects, differs := c.after.objects.Manifests(), len(k.leaves) > 0
	for _, u := range c.updates {
		if u.isRefused && isTemplate(u.now) && u.before.APIVersion == u.after.APIVersion {
			objects[slices.Index(c.after.objects.Objects, u.after)] = manifestOf(u.before)
		} else if len(u.leaves) > 0 && isTemplateOf(manifestOf(after), u.after.ID) {
			differs = true
		}
	}
	if !differs {
		return nil
	}
	k.oldClass = c.readClass(manifestOf(k.before), c.before.objects.Manifests())
	k.newClass = c.readClass(manifestOf(after), objects)
	return k
}

func isTemplateOf(class manifest.Object, id manifest.ID) bool {
	return slices.ContainsFunc(capi.TemplateRefs(class), func(ref capi.TemplateRef) bool {
		return ref.Target().Kind == id.Kind && placeholder.Same(ref.Target().Name, id.Name)
	})
}

func (c *change) readClass(class manifest.Object, objects []manifest.Object) *topology.Class {
	filled := func(o manifest.Object) manifest.Object { return manifest.NewObject(c.variables.filled(o.Node)) }
	return topology.NewClass(withFixedWorkerClasses(filled(class)), topology.Environment{
		Server:  c.after.objects.Server,
		Objects: slice.Map(slice.Filter(objects, isTemplate), filled),
		Open:    placeholder.Unfilled,
		PosOf:   func(topology.Place) finding.Pos { return finding.Pos{} },
	})
}

// withFixedWorkerClasses returns a copy of a class or a Cluster in which the names of worker classes are plain words.
// With its variables left open, a selector for ${CLUSTER_NAME}-worker might pick ${CLUSTER_NAME}-worker-win as well.
func withFixedWorkerClasses(object manifest.Object) manifest.Object {
	object.Node = manifest.Expand(object.Node)
	manifest.Walk(object.Node, func(at manifest.Path, node *yaml.Node) {
		isWorkerClass := slices.Contains(at, "workers") && at[len(at)-1] == "class"
		if isWorkerClass || slices.Contains(at, "matchResources") && slices.Contains(at, "names") {
			node.Value = placeholder.Variable.MaskAll(placeholder.WithDefaults(node.Value))
		}
	})
	return object
}

func (c *change) judgeClass(k *classChange) {
	c.breaksClusters(k)
	c.changesInClass(k)
	if k.isRefused || c.refusedAsClass(k) {
		return
	}
	c.breaksPatches(k)
	name := code(k.after.ID.Name)
	workers := manifest.Path{"spec", "workers", capi.Deployments.List}
	c.rollsByFailureDomain(k.stored, workers, "class", "the clusters of "+name+" that set none")
	c.unknownExternalPatches(k.now, func(path manifest.Path) place { return c.placeAt(k.now, path) })
	c.runSamples(k)
}

// runSamples runs both versions of a class for each made-up Cluster. A field is told for the first that shows it.
func (c *change) runSamples(k *classChange) {
	name := code(k.after.ID.Name)
	run := classRun{
		advice: "Apply it at a time when all of them may roll, or publish it as a new ClusterClass.",
		at:     c.placeAt(k.now, patchesPath), told: map[toldField]bool{},
		placeOf: func(s stored, leaf diff.Leaf) place {
			if leaf.To == nil { // it may be gone from a patch or from a template
				return c.placeOfRemoval(k, s, leaf)
			}
			return c.placeOf(s, leaf)
		},
	}
	var applied, neverRun []string
	known := len(c.claims)
	for i, sample := range samplesFor(k.old, k.now) {
		run.clusters = "every cluster of " + name
		if sample.condition != "" {
			run.clusters = "the clusters of " + name + " that " + sample.condition
		}
		cluster := withFixedWorkerClasses(sample.cluster)
		old, now := k.oldClass.Desired(cluster), k.newClass.Desired(cluster)
		notRun := c.compareDesired(run, old, now)
		if i == 0 {
			neverRun = notRun
		}
		neverRun = slice.Filter(neverRun, func(role string) bool { return slices.Contains(notRun, role) })
		for _, desired := range slices.Concat(old, now) {
			applied = append(applied, desired.Patches...)
		}
	}
	run.clusters = "the clusters of " + name
	c.unknownTemplates(run, neverRun)
	if len(c.claims) == known {
		c.unknownPatches(k, applied)
	}
}

// placeOfRemoval points at the patches if they differ, and otherwise at what is left in the template.
func (c *change) placeOfRemoval(k *classChange, s stored, leaf diff.Leaf) place {
	if patches := within(k.leaves, patchesPath.String()); len(patches) > 0 {
		return c.placeOf(k.stored, patches[0])
	}
	return c.placeOf(s, leaf)
}

// compareDesired judges each role that both sides have, and returns those for which the class could not be run.
func (c *change) compareDesired(run classRun, old, now []topology.Desired) (notRun []string) {
	for _, after := range now {
		i := slices.IndexFunc(old, func(before topology.Desired) bool { return before.Name == after.Name })
		if i < 0 {
			continue
		}
		if old[i].Object.Node == nil || after.Object.Node == nil {
			notRun = append(notRun, after.Name)
			continue
		}
		s := c.store(old[i].Object, after.Object)
		s.leaves = slices.DeleteFunc(outside(s.leaves, "spec.machineTemplate"), func(leaf diff.Leaf) bool {
			return run.told[toldField{after.Name, fieldName(leaf.Path, s.old.Node, s.now.Node)}]
		})
		if len(s.leaves) == 0 {
			continue
		}
		for _, leaf := range s.leaves {
			run.told[toldField{after.Name, fieldName(leaf.Path, s.old.Node, s.now.Node)}] = true
		}
		if !c.refusedByController(run, s) {
			c.rollsInClass(run, after.Ref, s)
			c.unknownInClass(run, after.Ref, s)
		}
	}
	return notRun
}

func (run classRun) fieldsOf(s stored, leaves []diff.Leaf) []field {
	return slice.Map(leaves, func(leaf diff.Leaf) field {
		at := run.placeOf(s, leaf)
		if at.line == 0 {
			at = run.at
		}
		return field{fieldName(leaf.Path, s.old.Node, s.now.Node), at}
	})
}

// newProblems returns the errors that a check finds only in the later class.
func (k *classChange) newProblems(check func(*topology.Class) []topology.Problem) []topology.Problem {
	problems := slice.Filter(check(k.newClass), topology.Problem.IsRefused)
	if len(problems) == 0 {
		return nil
	}
	known := slice.Filter(check(k.oldClass), topology.Problem.IsRefused)
	if k.before.APIVersion != k.after.APIVersion && len(known) > 0 { // the old errors may have moved
		return nil
	}
	return slices.DeleteFunc(problems, func(problem topology.Problem) bool {
		return slices.ContainsFunc(known, func(old topology.Problem) bool { return old.Finding.Cause == problem.Finding.Cause })
	})
}

// itemWith returns the item of a list whose key has a value, or nil.
func itemWith(list *yaml.Node, key, value string) *yaml.Node {
	for _, item := range manifest.Items(list) {
		if placeholder.Same(manifest.Text(item, key), value) {
			return item
		}
	}
	return nil
}

// missingItems names the items of an earlier list that a later one lacks: by a key, or else by their own text.
func missingItems(old, now *yaml.Node, key ...string) (names []string) {
	for _, item := range manifest.Items(old) {
		name := manifest.Text(item, key...)
		mayBeIt := func(other *yaml.Node) bool { return placeholder.MayEqual(name, manifest.Text(other, key...)) }
		if !slices.ContainsFunc(manifest.Items(now), mayBeIt) && !placeholder.Unfilled.MayBeAnything(now) {
			names = append(names, name)
		}
	}
	return names
}
