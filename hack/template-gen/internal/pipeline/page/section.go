package page

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// section describes one template, less what has been said of all.
func (l *layout) section(t *template, said common) {
	l.add("### " + markup.Text(t.title))
	if t.description != "" {
		l.add(markup.Paragraph(t.description))
	}
	l.code("sh", markup.ShellLine(t.command()))
	l.ownVariables(t, said.variables)
	l.neededClasses(t)
	for _, class := range t.classes() {
		l.class(t, class)
	}
	l.ownAddons(t, said.addons)
	l.objects(t)
}

func (l *layout) ownVariables(t *template, said shared[variable]) {
	d := said.differenceOf(t.variableRows(), isSameVariable)
	switch {
	case !d.standsApart:
	case len(said.ofAll) > 0 && len(d.own) > 0:
		l.add("It has the variables of every flavor, and only these others:")
	case len(said.ofAll) > 0:
		l.add("It has only the variables of every flavor.")
	case len(d.own) > 0:
		l.add("In place of the shared variables, it has only these:")
	default:
		l.add("It has none of the shared variables.")
	}
	l.variables(d.own)
	if len(d.lacking) > 0 {
		names := slice.Map(d.lacking, func(v variable) string { return markup.Code(v.name) })
		l.add("It does not use " + joined(names, "or") + ".")
	}
}

func (l *layout) ownAddons(t *template, said shared[addon]) {
	d := said.differenceOf(t.addons, isSameAddon)
	replaced := without(said.ofMost, t.addons)
	otherVersions := slice.Filter(d.own, func(own addon) bool {
		return slices.ContainsFunc(replaced, func(usual addon) bool { return isSameAddon(own, usual) })
	})
	switch {
	case d.standsApart && len(d.own) == 0:
		l.add("Its template lacks the addons that most flavors have.")
	case d.standsApart:
		l.addons("Its template lacks the addons that most flavors have, and installs", d.own)
	case len(d.own) < len(t.addons) || len(otherVersions) > 0:
		l.addons("In place of the shared version, it installs", otherVersions)
		l.addons("It also installs", without(d.own, otherVersions))
	default:
		l.addons("It installs", d.own)
	}
	l.addons("Its template lacks", d.lacking) // its class or a script may still install them
}

// neededClasses names the class of each Cluster that the template does not hold itself.
func (l *layout) neededClasses(t *template) {
	nameOf := func(cluster manifest.Object) string { return capi.ClassOf(cluster).Name }
	for _, clusters := range slice.GroupBy(t.objects, nameOf) {
		name := nameOf(clusters[0])
		if name == "" || t.find(capi.ClusterClass.Name, name) >= 0 {
			continue
		}
		sentence := "Its Cluster needs the ClusterClass " + markup.Code(t.example(name))
		beside := path.Join(path.Dir(t.Name), capi.ClassFile(t.example(name)))
		classFile := slice.Find(l.classFiles, func(other *template) bool { return other.Name == beside })
		holders := slice.Filter(slices.Concat(l.flavors, l.classFiles), func(other *template) bool {
			i := other.find(capi.ClusterClass.Name, name)
			return i >= 0 && hasWorkersOf(other.objects[i], clusters[0])
		})
		switch {
		case classFile != nil && t.IsPublished:
			sentence += ". clusterctl adds it from " + link(classFile) + ", so set the variables of that file too"
		case len(holders) > 0:
			sentence += ", which is in " + joined(slice.Map(holders, link), "or")
		}
		l.add(sentence + ".")
	}
}

// class lists the variables of a class. If they are many, the fields within them are folded away.
func (l *layout) class(t *template, class manifest.Object) {
	const mostUnfolded = 12
	fields := fieldsOf(class)
	start := "It defines the ClusterClass " + markup.Code(t.example(class.ID.Name)) + ", which"
	same := slices.IndexFunc(l.listed, func(other listedClass) bool {
		return other.in != t && slices.Equal(other.fields, fields)
	})
	switch {
	case len(fields) == 0:
		l.add(start + " has no variables of its own.")
		return
	case same >= 0 && len(l.listed[same].in.classes()) == 1:
		l.add(start + " takes the same variables as the one in " + link(l.listed[same].in) + ".")
		return
	}
	l.listed = append(l.listed, listedClass{fields, t})
	l.add(start + " takes these under a Cluster's `spec.topology.variables`:")
	nested := slice.Filter(fields, func(f field) bool { return f.isNested })
	if len(fields) <= mostUnfolded || len(nested) == 0 {
		l.fields(fields)
		return
	}
	l.fields(slice.Filter(fields, func(f field) bool { return !f.isNested }))
	l.folded("The fields within these variables", func() { l.fields(nested) })
}

func (l *layout) fields(fields []field) {
	l.table([]string{"Variable", "Type", "Default", "Description"}, slice.Map(fields, func(f field) []string {
		description := cmp.Or(l.descriptions[f.name], f.description)
		return []string{markup.CodeInCell(f.name), f.kind, f.byDefault, prose(description)}
	}))
}

func (l *layout) objects(t *template) {
	if len(t.objects) == 0 {
		return
	}
	drawing := pictureOf(t)
	l.folded(fmt.Sprintf("Objects (%d)", len(t.objects)), func() {
		start := "Kinds: "
		if len(drawing.arrows) > 0 {
			l.code("mermaid", drawing.mermaid()...)
			start = "Not in the picture: "
			if len(drawing.boxes) > len(t.objects) {
				l.add("An object with a dashed outline is not in the template.")
			}
		}
		if others := drawing.undrawn(); len(others) > 0 {
			l.add(start + strings.Join(others, ", ") + ".")
		}
	})
}
