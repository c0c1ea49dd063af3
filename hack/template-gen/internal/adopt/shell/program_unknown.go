package shell

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// This file is about the programs that have no model. A target can run such a program
// if all that matters is what it prints, or the files that it writes into one directory.

var (
	// needMachine are programs whose output depends on more than the repository.
	needMachine = []string{"kubectl", "kind", "docker", "clusterctl", "curl", "wget", "git", "date"}
	inPlaceFlag = memo.Regexp(`^(-p?i(\.\w+)?|-w|--in-?place)$`)
	runsScript  = memo.Regexp(`^(go|python[\d.]*|perl|ruby|node)$|\.(py|pl|rb|js)$`)
	outputFlag  = memo.Regexp(`^--?(o|out|output|(out|output|dest|target)[-_]?(dir|directory))$`)
)

func unknownProgram(word string) string {
	if unknown.In(word) {
		word = programName(word)
	}
	if unknown.In(word) {
		return "the program's name depends on what another program prints"
	}
	return "what `" + path.Base(word) + "` does cannot be known without running it"
}

func (m *model) other(in *invocation, args []string) {
	reason := unknownProgram(args[0])
	if _, isSubstitution := in.stdout.(interface{ String() string }); !isSubstitution {
		m.skip(reason)
	}
	command, outputDir := m.portable(in.dir, args)
	editsInPlace := slices.ContainsFunc(args, inPlaceFlag().MatchString)
	mayEdit := editsInPlace || runsScript().MatchString(args[0])
	for _, arg := range args[1:] {
		name := resolve(in.dir, arg[strings.Index(arg, "=")+1:])
		if file, _ := m.lookUp(name); file != nil {
			command = nil
			if mayEdit { // a target could not rely on that file being there
				m.write(name, m.spoil(file.text, reason))
			}
		} else if editsInPlace && m.Version != "" && manifest.IsYAMLName(name) {
			m.write(name, m.spoil(m.readOrSpoil(name), reason))
		}
	}
	m.noteOutputFiles(in, args, reason)
	whole, input := strings.Join(command, " "), in.input()
	isPortable := command != nil && !unknown.In(whole) && !slices.Contains(needMachine, programName(args[0]))
	switch {
	case !isPortable || input != "" || secret.InCommand(whole):
		in.print(m.spoil(input, reason))
	case outputDir != "":
		m.addGenerator(in.dir, args, outputDir, piece{run: command, line: m.line})
		in.print(m.spoil("", reason))
	default:
		in.print(m.marker(piece{run: command, line: m.line}))
	}
}

// noteOutputFiles takes a flag such as -o FILE at its word, so that a release does not lose the file in silence.
func (m *model) noteOutputFiles(in *invocation, args []string, reason string) {
	if m.Version == "" {
		return
	}
	flags := []string{"-o", "--out", "--output", "--output-file", "-czf", "-czvf", "-zcf"} // the last are tar's
	given, _ := options(args[1:], flags...)
	for _, flag := range flags {
		name := given[flag]
		isSetting := strings.Contains(unknown.WithoutUnset(name), "=") // as in type=local,dest=out/bin
		isPath := manifest.IsYAMLName(name) || strings.Contains(name, "/") && !isSetting
		if isDir, _ := m.stat(resolve(in.dir, name)); isPath && !isDir {
			m.write(resolve(in.dir, name), m.spoil("", reason))
		}
	}
}

// portable rewrites a command so that it runs from the project's root in any checkout, or
// returns nil. The directory that the command is told to write into becomes {out}.
func (m *model) portable(dir string, args []string) (command []string, outputDir string) {
	name, inside := m.name(dir)
	startsIn := "." // go can be told where to start, and helm does not depend on it
	switch {
	case !inside:
		return nil, ""
	case args[0] == "go":
		startsIn = name
	case name != "." && programName(args[0]) != "helm":
		return nil, ""
	}
	toRoot, _ := filepath.Rel(startsIn, ".") // both are relative
	fromRoot := strings.NewReplacer(filepath.ToSlash(m.Files.Root())+"/", filepath.ToSlash(toRoot)+"/")
	for i, arg := range args {
		flag, value, joined := strings.Cut(arg, "=")
		if !joined && i > 0 {
			flag, value = args[i-1], arg
		}
		switch isDir, exists := m.stat(resolve(dir, value)); {
		case outputFlag().MatchString(flag) && (isDir || strings.Contains(flag, "dir")) && outputDir == "":
			outputDir, arg = resolve(dir, value), strings.TrimSuffix(arg, value)+config.OutDir
		case startsIn != name && exists && strings.ContainsAny(value, "./"):
			arg = strings.TrimSuffix(arg, value) + resolve(dir, value)
		}
		command = append(command, fromRoot.Replace(arg))
	}
	if startsIn != "." {
		command = slices.Insert(command, 1, "-C", startsIn)
	}
	return command, outputDir
}

// addGenerator notes that a program writes into a directory. Of the files that are
// there, it takes those whose names stand in the Go code that the command runs.
func (m *model) addGenerator(dir string, args []string, outputDir string, generator piece) {
	m.generators.Store(outputDir, generator)
	at := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, ".") || filepath.IsAbs(arg) })
	if args[0] != "go" || at < 0 {
		return
	}
	var code strings.Builder
	for _, file := range m.below(resolve(dir, args[at])) {
		if text, _ := m.read(file); strings.HasSuffix(file, ".go") {
			code.WriteString(text)
		}
	}
	for _, name := range m.list(outputDir) {
		if strings.Contains(code.String(), `"`+name+`"`) {
			m.readGenerated(filepath.Join(outputDir, name))
		}
	}
}

// readGenerated reads a file in a directory that a program was told to write into. That
// a later command reads the file shows that the program writes it.
func (m *model) readGenerated(abs string) (stream string, generated bool) {
	found, _ := m.generators.Load(filepath.Dir(abs))
	generator, generated := found.(piece)
	name, inside := m.name(abs)
	if !generated || !inside || !manifest.IsYAMLName(name) || strings.Contains(name, "*") {
		return "", false
	}
	generator.runFile = path.Base(name)
	m.generated.Store(abs, generator)
	return m.marker(piece{file: name}), true
}
