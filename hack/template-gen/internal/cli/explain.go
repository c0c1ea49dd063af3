package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

func explainCommand() *command {
	return &command{
		name:    "explain",
		args:    "OUTPUT:LINE | OUTPUT [KIND[/NAME] [FIELD.PATH]]",
		summary: "Show which file and line introduced a value, and each step that changed it",
		details: "OUTPUT is a generated template or its source directory. " +
			"OUTPUT:LINE explains the value on one line of the template. In FIELD.PATH, name a list item " +
			"by its index or its name. A field or an item that a patch removed can be named too.",
		examples: []string{
			"template-gen explain templates/cluster-template-without-lb.yaml",
			"template-gen explain templates/cluster-template-without-lb.yaml:42",
			"template-gen explain templates/cluster-template.yaml KubeadmControlPlane spec.replicas",
		},
		formats:     allFormats,
		builds:      true,
		onlyReports: true,
		ignores:     []string{"jobs"},
		run:         explain,
	}
}

func explain(c *call) error {
	if err := c.wantArgs(1, 3); err != nil {
		return err
	}
	p, err := c.partialPlan()
	if err != nil {
		return err
	}
	output, line := splitLine(c.args[0])
	if line >= 0 && len(c.args) > 1 {
		return finding.New("OUTPUT:LINE names the value already, so it takes no KIND or FIELD.PATH").
			Then("drop the line number, or the other arguments")
	}
	target, err := p.One(c.selectors([]string{output})[0])
	if err != nil {
		return err
	}
	runner := c.runner(p)
	results, err := c.build(runner, []*plan.Target{target})
	if err != nil {
		return err
	}
	traced, err := runner.Trace(c.ctx, results[0])
	if err != nil {
		return err
	}
	var blames []trace.Blame
	if line >= 0 {
		blames, err = blameLine(traced, results[0], p.Tree, line)
	} else {
		blames, err = traced.Blame(c.flags.Args().Get(1), c.flags.Args().Get(2))
	}
	if err != nil {
		return err
	}
	c.out.Blames(target.Output, blames)
	return nil
}

// withLine also takes the column that an editor adds.
var withLine = memo.Regexp(`^(.+?):(\d{1,9})(?::\d+)?$`)

// splitLine reads OUTPUT:LINE. The line is -1 if there is none.
func splitLine(argument string) (output string, line int) {
	match := withLine().FindStringSubmatch(argument)
	if match == nil {
		return argument, -1
	}
	line, _ = strconv.Atoi(match[2]) // it is all digits
	return match[1], line
}

func blameLine(traced *trace.Template, result *pipeline.Result, files *tree.Tree, line int) ([]trace.Blame, error) {
	output := result.Target.Output
	lines := slices.Collect(strings.Lines(manifest.Clean(string(result.Data))))
	// The number comes from the file on disk, where it may mean another line than in the build.
	if file, err := files.Read(output); err == nil {
		onDisk := slices.Collect(strings.Lines(manifest.Clean(string(file.Data))))
		theirs, ours := onDisk[:min(line, len(onDisk))], lines[:min(line, len(lines))]
		switch {
		case result.Private && !slices.EqualFunc(theirs, ours, haveSameKey):
			return nil, finding.In(output, "line %d cannot be found in the sources: "+
				"the file is stale, or values from --set or --values moved its lines", line).
				Then("name the KIND and FIELD.PATH instead")
		case !result.Private && !slices.Equal(theirs, ours):
			return nil, finding.In(output, "the file is stale, so its line %d may not be what the sources give", line).
				Then("run `template-gen generate` first, or name the KIND and FIELD.PATH")
		}
	}
	if line < 1 || line > len(lines) {
		return nil, finding.In(output, "there is no line %d: the template has %d lines", line, len(lines)).
			Then("check the number after the colon")
	}
	blame, found := traced.BlameLine(lines, line)
	if !found || strings.TrimSpace(lines[line-1]) == "---" {
		return nil, finding.In(output, "line %d is not part of an object", line).
			Then("name a line that has a field or a value")
	}
	return []trace.Blame{blame}, nil
}

var lineKey = memo.Regexp(`^[ -]*([\w./-]+:)?`)

// haveSameKey compares two lines without their values, since a build for a report has placeholders there.
func haveSameKey(a, b string) bool { return lineKey().FindString(a) == lineKey().FindString(b) }
