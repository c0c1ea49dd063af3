// Command plugin is a whole processor plugin, for a small language of its own:
// %NAME% and %NAME=default% are values, and the lines from "%unless NAME VALUE"
// to "%end" are left out when the variable has that value.
package main

import (
	"cmp"
	"encoding/json"
	"log"
	"os"
	"regexp"
	"strings"
)

type request struct {
	Version   int               `json:"version"`
	Operation string            `json:"operation"`
	Template  string            `json:"template"`
	Values    map[string]string `json:"values"`
}

type response struct {
	Version   int        `json:"version"`
	Variables []variable `json:"variables,omitempty"`
	Output    string     `json:"output"`
	Error     *problem   `json:"error,omitempty"`
}

type variable struct {
	Name     string `json:"name"`
	Required bool   `json:"required"`
	Default  string `json:"default"`
	Line     int    `json:"line"`
}

type problem struct {
	Message string `json:"message"`
	Line    int    `json:"line"`
}

var placeholder = regexp.MustCompile(`%(\w+)(?:=([^%]*))?%`)

func main() {
	var asked request
	if err := json.NewDecoder(os.Stdin).Decode(&asked); err != nil {
		log.Fatal(err)
	}
	if asked.Version != 1 {
		log.Fatalf("version %d of the protocol is unknown", asked.Version)
	}
	if err := json.NewEncoder(os.Stdout).Encode(answer(asked)); err != nil {
		log.Fatal(err)
	}
}

// answer serves both operations in one pass, as fields that are not asked for are ignored.
func answer(asked request) response {
	result := response{Version: 1}
	inBlock, skipping := false, false
	for i, line := range strings.SplitAfter(asked.Template, "\n") {
		switch words := strings.Fields(line); {
		case len(words) == 3 && words[0] == "%unless":
			result.Variables = append(result.Variables, variable{Name: words[1], Required: true, Line: i + 1})
			inBlock, skipping = true, asked.Values[words[1]] == words[2]
		case len(words) == 1 && words[0] == "%end":
			inBlock, skipping = false, false
		case !skipping:
			result.Output += placeholder.ReplaceAllStringFunc(line, func(written string) string {
				parts := placeholder.FindStringSubmatch(written)
				name, fallback := parts[1], parts[2]
				result.Variables = append(result.Variables, variable{name, fallback == "" && !inBlock, fallback, i + 1})
				value := cmp.Or(asked.Values[name], fallback)
				if value == "" && asked.Operation == "render" {
					result.Error = &problem{name + " has no value", i + 1}
				}
				return value
			})
		}
	}
	return result
}
