// template-gen builds kustomize overlays into flat templates, and proves that the
// committed ones are current and right.
package main

import (
	"os"

	"github.com/template-gen/template-gen/hack/template-gen/internal/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
