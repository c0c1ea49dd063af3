package main

import (
	"errors"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/cli"
)

const graphHead = notice + "# The project's own overlays\n\n" +
	"This is what `template-gen graph` draws for this repository: " +
	"each overlay and component, and the templates that they reach.\n\n"

func graph() (string, error) {
	var drawing, problems strings.Builder
	if cli.Run([]string{"graph"}, strings.NewReader(""), &drawing, &problems) != 0 {
		return "", errors.New(strings.TrimSpace(problems.String()))
	}
	return graphHead + "```mermaid\n" + drawing.String() + "```\n", nil
}
