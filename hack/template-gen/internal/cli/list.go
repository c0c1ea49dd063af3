package cli

func listCommand() *command {
	return &command{
		name:     "list",
		args:     "[SELECTOR…]",
		summary:  "List the targets: each output, its group and its source",
		examples: []string{"template-gen list", "template-gen list e2e --format json"},
		formats:  allFormats,
		ignores:  []string{"show-secrets", "no-exec"},
		run:      list,
	}
}

func list(c *call) error {
	p, err := c.plan()
	if err != nil {
		return err
	}
	targets, err := p.Select(c.selectors(c.args))
	if err != nil {
		return err
	}
	c.out.Targets(targets)
	return nil
}
