package main

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	flagLine    = regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?--([a-z0-9_-]+)(?: (\S+))?  `)
	pluginList  = regexp.MustCompile(`Comma-delimited list of admission plugins: ([\w, ]+)\.`)
	labelsLists = regexp.MustCompile(`allowed prefix \((.*?)\) or be in the specifically allowed set \((.*?)\)`)
)

// checkedTypes maps the types that --help prints to those whose values lint checks.
var checkedTypes = map[string]string{
	"": "bool", "int": "int", "int32": "int32", "Level": "int32", "float": "float", "float32": "float",
	"duration": "duration", "ip": "ip", "quantity": "quantity", "[]v1.Taint": "taints", "portRange": "ports",
}

// flags returns the flags that --help lists, and those that the program accepts without listing them.
func (p program) flags(help string) (facts []fact, err error) {
	isListed := map[string]bool{}
	for _, match := range flagLine.FindAllStringSubmatch(help, -1) {
		name, valueType := strings.ReplaceAll(match[1], "_", "-"), checkedTypes[match[2]]
		if match[2] == "mapStringString" { // several syntaxes share this name
			valueType = typeByComplaint(p.refusal("--" + name + "=?"))
		}
		if !isListed[name] {
			facts = append(facts, fact{"flag", name, valueType})
		}
		isListed[name] = true
	}
	if len(facts) == 0 {
		return nil, fmt.Errorf("%s --help lists no flags: %s", p.path(), help)
	}
	candidates, err := wordsInFlagCode(p.path())
	for _, name := range candidates {
		if isListed[name] {
			continue
		}
		if said := p.refusal("--" + name + "=?"); !strings.Contains(said, "unknown flag") {
			facts = append(facts, fact{"flag", name, typeByComplaint(said)})
		}
	}
	return facts, err
}

// typeByComplaint tells the type of a flag from what the program says about the value "?".
func typeByComplaint(said string) string {
	for parser, valueType := range map[string]string{
		"strconv.ParseBool": "bool", "strconv.ParseInt": "int", "strconv.ParseFloat": "float",
		"invalid duration": "duration", "expect string=string": "pairs", "expect string<string": "thresholds",
	} {
		if strings.Contains(said, parser) {
			return valueType
		}
	}
	return ""
}

func admissionPlugins(help string) (facts []fact) {
	if match := pluginList.FindStringSubmatch(help); match != nil {
		for name := range strings.SplitSeq(match[1], ", ") {
			facts = append(facts, fact{kind: "plugin", name: name})
		}
	}
	return facts
}

// nodeLabels returns the labels of Kubernetes' own domains that a kubelet may set, and the domains that are open to it.
func nodeLabels(help string) (facts []fact) {
	if match := labelsLists.FindStringSubmatch(help); match != nil {
		for name := range strings.SplitSeq(match[1]+", "+match[2], ", ") {
			facts = append(facts, fact{kind: "label", name: name})
		}
	}
	return facts
}
