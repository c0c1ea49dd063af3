package shell

import (
	"fmt"
	"path/filepath"
	"strings"
)

func isStdin(name string) bool { return name == "-" || name == "/dev/stdin" || name == "/dev/fd/0" }

// inputs joins the files that a filter is given, or gives its stdin.
func (m *model) inputs(in *invocation, names []string) (stream string) {
	if len(names) == 0 {
		return in.input()
	}
	for _, name := range names {
		if isStdin(name) {
			stream += in.input()
		} else {
			stream += m.readOrSpoil(resolve(in.dir, name))
		}
	}
	return stream
}

func (m *model) cat(in *invocation, args []string) error {
	flags, names := options(args)
	if len(flags) > 0 {
		return errNoModel
	}
	in.print(m.inputs(in, names))
	return nil
}

func (m *model) tee(in *invocation, args []string) error {
	flags, names := options(args)
	stream := in.input()
	for _, name := range names {
		if !strings.HasPrefix(name, "/dev/std") {
			m.create(resolve(in.dir, name), has(flags, "-a", "--append"))(stream)
		}
	}
	in.print(stream)
	return nil
}

func (m *model) cp(in *invocation, args []string) error { return m.copy(in, args, false) }
func (m *model) mv(in *invocation, args []string) error { return m.copy(in, args, true) }

// rsync is cp, except that a source which ends in / stands for what is in it.
func (m *model) rsync(in *invocation, args []string) error {
	flags, names := options(args)
	if has(flags, "--exclude", "--include", "--delete") || strings.Contains(strings.Join(names, ""), ":") {
		return errNoModel
	}
	for i, name := range names {
		if i < len(names)-1 && strings.HasSuffix(name, "/") {
			names[i] += "."
		}
	}
	return m.copy(in, names, false)
}

func (m *model) copy(in *invocation, args []string, moving bool) error {
	flags, names := options(args, "-t", "-m")
	if has(flags, "-t") {
		names = append(names, flags["-t"]+"/")
	}
	if len(names) < 2 {
		return errNoModel
	}
	last := names[len(names)-1]
	intoDir, _ := m.stat(resolve(in.dir, last))
	if isStdin(names[0]) {
		m.write(resolve(in.dir, last), in.input())
		return nil
	}
	for _, name := range names[:len(names)-1] {
		from, to := resolve(in.dir, name), resolve(in.dir, last)
		if (intoDir || len(names) > 2 || strings.HasSuffix(last, "/")) && !strings.HasSuffix(name, "/.") {
			to = filepath.Join(to, filepath.Base(from))
		}
		files := m.below(from)
		if len(files) == 0 {
			files = []string{from}
		}
		for _, file := range files {
			stream := m.readOrSpoil(file)
			if written, _ := m.lookUp(file); moving && written == nil {
				stream = m.spoil(stream, m.describe(file)+" is moved, and init found no command that writes it")
			}
			copied := to + strings.TrimPrefix(file, from)
			m.write(copied, stream)
			m.noteCopy(file, copied)
		}
		if moving && from != to {
			m.remove(from)
		}
	}
	return nil
}

func (m *model) rm(in *invocation, args []string) error {
	_, names := options(args)
	for _, name := range names {
		if name != "" {
			m.remove(resolve(in.dir, name))
		}
	}
	return nil
}

func (m *model) mkdir(in *invocation, args []string) error {
	_, names := options(args, "-m")
	for _, name := range names {
		m.made.Store(resolve(in.dir, name), true)
	}
	return nil
}

func (m *model) mktemp(in *invocation, args []string) error {
	name := fmt.Sprintf("%s/%d", scratchDir, m.temporaries.Add(1))
	if flags, _ := options(args); has(flags, "-d", "--directory") {
		m.made.Store(name, true)
	}
	return in.printLines(name)
}
