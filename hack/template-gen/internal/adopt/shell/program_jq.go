package shell

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// jq follows the assignments with which release rules set an image, in gojq and yq.
func (m *model) jq(in *invocation, args []string) error {
	flags, operands := options(args)
	if len(operands) > 0 && (operands[0] == "e" || operands[0] == "eval") {
		operands = operands[1:]
	}
	if len(operands) == 0 || len(operands) > 2 || !strings.Contains(operands[0], "=") {
		return errNoModel
	}
	program, files := operands[0], operands[1:]
	change := func(text string) (string, error) { return runJQ(program, text) }
	stream := m.rewritten(m.inputs(in, files), "init cannot follow what jq or yq does to it", change)
	if has(flags, "-i", "--inplace") && len(files) == 1 {
		m.write(resolve(in.dir, files[0]), stream)
	} else {
		in.print(stream)
	}
	return nil
}

const jqPath = `((?:\.?\[\d+\]|\.\w+)+)`

var (
	jqAssignment = memo.Regexp(`(?s)^` + jqPath + `\s*=\s*(["{\[].*["}\]])$`)
	jqDeletion   = memo.Regexp(`^del\(` + jqPath + `\)$`)
	jqStep       = memo.Regexp(`\w+`)
	errOtherJQ   = errors.New("it does more than set and delete values")
)

// runJQ applies `.a[0].b = VALUE | del(.c)` to a text of one document.
func runJQ(program, text string) (string, error) {
	documents, err := manifest.Decode("", []byte(text))
	if err != nil || len(documents) != 1 {
		return "", errOtherJQ
	}
	for filter := range strings.SplitSeq(program, "|") {
		if err := applyJQ(documents[0], strings.TrimSpace(filter)); err != nil {
			return "", err
		}
	}
	edited, err := manifest.Encode(documents[0])
	return string(edited), err
}

func applyJQ(document *yaml.Node, filter string) error {
	if found := jqDeletion().FindStringSubmatch(filter); found != nil {
		at := manifest.Path(jqStep().FindAllString(found[1], -1))
		parent := at[:len(at)-1].In(document)
		if node := at.In(document); node != nil && manifest.IsList(parent) {
			parent.Content = slices.DeleteFunc(parent.Content, func(item *yaml.Node) bool { return item == node })
		} else if node != nil {
			manifest.Delete(parent, at[len(at)-1])
		}
		return nil
	}
	found := jqAssignment().FindStringSubmatch(filter)
	if found == nil {
		return errOtherJQ
	}
	values, err := manifest.Decode("", []byte(found[2]))
	if err != nil || len(values) != 1 {
		return errOtherJQ
	}
	node := document
	for _, step := range jqStep().FindAllString(found[1], -1) {
		node = childFor(node, step)
	}
	*node = *values[0]
	return nil
}

// childFor returns a key's value or a list's item, and makes it if it is missing.
func childFor(node *yaml.Node, step string) *yaml.Node {
	if child := (manifest.Path{step}).In(node); child != nil {
		return child
	}
	child := manifest.Null()
	if _, err := strconv.Atoi(step); err == nil {
		*node = *manifest.List(append(manifest.Items(node), child)...)
		return child
	}
	if !manifest.IsMap(node) {
		*node = *manifest.Map()
	}
	manifest.Set(node, step, child)
	return child
}
