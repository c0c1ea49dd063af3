package test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/template-gen/template-gen/test/testkit"
)

var convertSeeds = flag.Int("convert.seeds", 12, "how many generated projects to convert")

// overlayMaker writes a project whose overlays share patches and components, and stack them in any order.
type overlayMaker struct {
	*rand.Rand
	files testkit.Files
}

const generatedObject = "apiVersion: bootstrap.cluster.x-k8s.io/v1beta1\nkind: KubeadmConfig\nmetadata:\n  name: %s\n"

var argumentMaps = [][3]string{{"joinConfiguration", "nodeRegistration", "kubeletExtraArgs"}, {"clusterConfiguration", "apiServer", "extraArgs"}}

func generateOverlays(seed uint64) testkit.Files {
	m := overlayMaker{rand.New(rand.NewPCG(seed, 1)), testkit.Files{
		"template-gen.yaml": "version: 1\ntargets:\n- {from: overlays/*, to: 'out/{name}.yaml', loadRestrictor: none}\n",
	}}
	for i := range 2 {
		m.files[fmt.Sprintf("bases/%d/objects.yaml", i)] = m.object("a", false) + "---\n" + m.object("b", false)
		m.files[fmt.Sprintf("bases/%d/kustomization.yaml", i)] = "resources:\n- objects.yaml\n"
	}
	for i := range 3 {
		m.files[fmt.Sprintf("patches/merge-%d.yaml", i)] = m.object(m.pick("a", "b"), true)
		m.files[fmt.Sprintf("patches/json-%d.yaml", i)] = m.operations()
	}
	m.files["patches/two.yaml"] = m.object("a", true) + "---\n" + m.object("b", true)
	for i := range 2 {
		m.files[fmt.Sprintf("components/%d/kustomization.yaml", i)] = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" + m.patches()
	}
	for i := range 5 {
		base := fmt.Sprint("../../bases/", m.IntN(2))
		if i > 0 {
			base = m.pick(base, base, fmt.Sprint("../", m.IntN(i)), fmt.Sprintf("../../out/%d.yaml", m.IntN(i)))
		}
		m.files[fmt.Sprintf("overlays/%d/kustomization.yaml", i)] = "resources:\n- " + base + "\n" +
			m.pick("", "", "components:\n- ../../components/0\n", "components:\n- ../../components/1\n- ../../components/0\n") +
			m.pick("", "", "patchesStrategicMerge:\n- ../../patches/merge-0.yaml\n", "patchesStrategicMerge:\n- ../../patches/two.yaml\n- ../../patches/merge-1.yaml\n") +
			m.patches()
	}
	for i := range 2 { // convert would list a component that no overlay uses
		if !strings.Contains(fmt.Sprint(m.files), fmt.Sprint("- ../../components/", i)) {
			delete(m.files, fmt.Sprintf("components/%d/kustomization.yaml", i))
		}
	}
	for name, text := range m.files {
		if seed%4 == 3 {
			m.files[name] = strings.ReplaceAll(text, "\n", "\r\n")
		}
	}
	return m.files
}

func (m overlayMaker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

// object is a resource or a merge patch. Every resource has the maps that the JSON patches add to.
func (m overlayMaker) object(name string, isPatch bool) string {
	text := fmt.Sprintf(generatedObject, name) + "spec:\n"
	for i, at := range argumentMaps {
		if isPatch && i > 0 && m.IntN(2) == 0 {
			continue
		}
		var arguments []string
		for _, key := range m.Perm(4)[:m.IntN(4)] {
			value := m.pick(`"1"`, "two")
			if isPatch && m.IntN(5) == 0 {
				value = "null"
			}
			arguments = append(arguments, fmt.Sprintf("arg-%d: %s", key, value))
		}
		if isPatch && m.IntN(8) == 0 {
			arguments = append(arguments, "$patch: replace")
		}
		text += fmt.Sprintf("  %s:\n    %s:\n      %s:", at[0], at[1], at[2])
		if len(arguments) == 0 || m.IntN(4) == 0 {
			text += " {" + strings.Join(arguments, ", ") + "}\n"
		} else {
			text += "\n        # a comment\n        " + strings.Join(arguments, "\n        ") + "\n"
		}
		if i > 0 && m.IntN(3) == 0 {
			text += "      timeoutForControlPlane: " + m.pick("5m", "20m") + "\n"
		}
	}
	if !isPatch || m.IntN(4) == 0 {
		text += "  preKubeadmCommands: " + m.pick("[]", "[first]") + "\n"
	}
	return text
}

func (m overlayMaker) operations() (text string) {
	for range 1 + m.IntN(3) {
		at := argumentMaps[m.IntN(2)]
		arguments := "/spec/" + strings.Join(at[:], "/")
		one := fmt.Sprintf("- op: add\n  path: %s/arg-%d\n  value: %s\n", arguments, m.IntN(5), m.pick(`"1"`, "three"))
		text += m.pick(one, one, one,
			"- {op: replace, path: "+arguments+", value: {arg-1: whole}}\n",
			"- op: add\n  path: /spec/preKubeadmCommands/"+m.pick("-", "0")+"\n  value: more\n",
			"- op: add\n  path: /spec/clusterConfiguration/apiServer/timeoutForControlPlane\n  value: 1h\n",
			fmt.Sprintf("- {op: add, path: %[1]s/arg-2, value: x}\n- {op: remove, path: %[1]s/arg-2}\n", arguments))
	}
	return text
}

func (m overlayMaker) patches() string {
	text := "patches:\n"
	for range 1 + m.IntN(2) {
		target := "  target: {kind: KubeadmConfig" + m.pick("", ", name: a", ", version: v1beta1") + "}\n"
		inline := func(patch string) string {
			return "- patch: |-\n    " + strings.ReplaceAll(strings.TrimSpace(patch), "\n", "\n    ") + "\n"
		}
		text += m.pick(
			fmt.Sprintf("- path: ../../patches/merge-%d.yaml\n", m.IntN(3))+m.pick("", target),
			fmt.Sprintf("- path: ../../patches/json-%d.yaml\n", m.IntN(3))+target,
			"- path: ../../patches/two.yaml\n",
			inline(m.object("a", true)),
			inline(m.operations())+target)
	}
	return text
}
