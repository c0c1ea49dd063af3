package rules

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/version"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release/clusterctl"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var _ = register(Rule{
	Name:     "contract",
	Severity: finding.Warning,
	Description: "A CRD whose contract label is missing, names a version that is not served, " +
		"or disagrees with metadata.yaml",
	each: contractProblems,
})

// providerCRD is a CRD in the components.
type providerCRD struct {
	*project.Object
	kind   capi.Kind
	served []string
}

func contractLabelPath(contract string) manifest.Path {
	return manifest.Path{"metadata", "labels", capi.ContractLabel(contract)}
}

// label returns the versions that the CRD gives for a contract, as they are written.
func (c providerCRD) label(contract string) string {
	return manifest.Text(contractLabelPath(contract).In(c.Node))
}

// declared is what the metadata says of the newest series. Its contract is "" if that is not known.
type declared struct {
	series   clusterctl.Series
	contract string
	pos      finding.Pos
}

func contractProblems(t *project.Template) []*finding.Finding {
	release, _ := t.ComponentsOf()
	if release == nil {
		return nil
	}
	metadata, crds := declaredIn(t.Project, release.MetadataFile()), providerCRDs(t)
	var found []*finding.Finding
	var unlabelled []providerCRD
	for _, c := range crds {
		contracts := slice.Filter(capi.Contracts(), func(contract string) bool { return c.label(contract) != "" })
		switch {
		case !c.kind.NeedsContractLabel():
			continue
		case metadata.contract != "" && c.label(metadata.contract) != "":
		case len(contracts) == 0:
			unlabelled = append(unlabelled, c)
		case capi.Known(metadata.contract) != nil: // the metadata rule reports any other
			found = addForKind(found, c, otherContract(c, contracts[0], metadata))
		}
		found = addForKind(found, c, wrongName(c))
		for _, contract := range contracts {
			found = addForKind(found, c, unservedVersion(c, contract, crds))
		}
	}
	for _, c := range unlabelled { // one label in a kustomization usually fixes them all
		found = addForKind(found, c, missingLabel(unlabelled[0], metadata))
	}
	return found
}

func declaredIn(p *project.Project, name string) declared {
	file, err := p.Plan.Tree.Read(name)
	if err != nil {
		return declared{} // the metadata rule reports it
	}
	series, contract, err := clusterctl.NewestSeries(name, file.Data)
	if err != nil {
		return declared{}
	}
	return declared{series, contract.Value, manifest.PosOf(name, contract)}
}

func providerCRDs(t *project.Template) (crds []providerCRD) {
	for _, o := range t.OfKind(crd.Kind) {
		if d := crd.Of(o.Manifest()); d != nil {
			served := slice.Map(d.Versions, func(v *crd.Version) string { return v.Name })
			crds = append(crds, providerCRD{o, capi.Kind{Group: d.Group, Name: d.Kind}, served})
		}
	}
	return crds
}

// addForKind adds a problem, which may be nil. The CRDs that have the same problem are listed in its last note.
func addForKind(found []*finding.Finding, c providerCRD, problem *finding.Finding) []*finding.Finding {
	if problem == nil {
		return found
	}
	for _, same := range found {
		if same.Pos == problem.Pos && same.Cause == problem.Cause {
			same.Notes[len(same.Notes)-1].Text += ", " + c.kind.Name
			return found
		}
	}
	return append(found, problem.Noting(finding.Pos{}, "this concerns %s", c.kind.Name))
}

func missingLabel(c providerCRD, metadata declared) *finding.Finding {
	contract := capi.Newest().Name
	if capi.Known(metadata.contract) != nil {
		contract = metadata.contract
	}
	return finding.At(c.Pos(namePath),
		"a CRD has no contract label, so Cluster API cannot follow a reference to its kind").
		Then("add the label %s: %s, usually under `labels` in the CRDs' kustomization",
			capi.ContractLabel(contract), strings.Join(c.served, "_"))
}

// wrongName checks the name by which Cluster API looks a CRD up. The plural of each contract's kind ends in -s.
func wrongName(c providerCRD) *finding.Finding {
	plural := strings.ToLower(c.kind.Name) + "s"
	if c.ID.Name == plural+"."+c.kind.Group {
		return nil
	}
	return finding.At(c.Pos(namePath), "Cluster API looks for this CRD under the name %s.%s", plural, c.kind.Group).
		Then("give the kind the plural %s", plural)
}

func otherContract(c providerCRD, labelled string, metadata declared) *finding.Finding {
	return finding.At(c.Pos(contractLabelPath(labelled)),
		"a CRD is labelled for the contract %s, but the metadata promises %s", labelled, metadata.contract).
		Noting(metadata.pos, "clusterctl goes by the contract of the series %s, and the controllers go by the label",
			metadata.series).
		Then("add the label %s if the CRDs implement that contract, or else correct the metadata",
			capi.ContractLabel(metadata.contract))
}

// unservedVersion checks one label. Cluster API uses only the highest version in it. One label usually
// covers all CRDs, so a lower version counts only if none of them serves it.
func unservedVersion(c providerCRD, contract string, all []providerCRD) *finding.Finding {
	label := c.label(contract)
	if placeholder.Has(label) {
		return nil
	}
	pos, versions := c.Pos(contractLabelPath(contract)), strings.Split(label, "_")
	highest := slices.MaxFunc(versions, version.CompareKubeAwareVersionStrings)
	if !slices.Contains(c.served, highest) {
		return finding.At(pos, "the label %s makes Cluster API use the version %s, which the CRD does not serve",
			capi.ContractLabel(contract), highest).
			Marking(highest).Then("list versions that the CRD serves: %s", strings.Join(c.served, "_"))
	}
	for _, name := range versions {
		serves := func(other providerCRD) bool {
			return other.label(contract) == label && slices.Contains(other.served, name)
		}
		if !slices.ContainsFunc(all, serves) {
			return finding.At(pos, "the label %s names the version %s, which no CRD with this label serves",
				capi.ContractLabel(contract), name).
				Marking(name).Then("remove the version from the label")
		}
	}
	return nil
}
