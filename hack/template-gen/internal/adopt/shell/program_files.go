package shell

import (
	"fmt"
	"path/filepath"
	"strings"
)

// inputs joins the files that a filter is given, or gives its stdin.
func (m *model) inputs(in *invocation, names []string) (stream string) {
	if len(names) == 0 {
		return in.input()
	}
	for _, name := range names {
		if name == "-" || name == "/dev/stdin" {
			stream += in.input()
		} else {
			stream += m.readOrSpoil(resolve(in.dir, name))
		}
	}
	return stream
}

func (m *model) cat(in *invocation, args []string) (bool, error) {
	flags, names := options(args)
	if len(flags) > 0 {
		return false, nil
	}
	in.print(m.inputs(in, names))
	return true, nil
}

func (m *model) tee(in *invocation, args []string) (bool, error) {
	flags, names := options(args)
	stream := in.input()
	for _, name := range names {
		if !strings.HasPrefix(name, "/dev/std") {
			m.create(resolve(in.dir, name), has(flags, "-a", "--append"))(stream)
		}
	}
	in.print(stream)
	return true, nil
}

func (m *model) cp(in *invocation, args []string) (bool, error) { return m.copy(in, args, false), nil }
func (m *model) mv(in *invocation, args []string) (bool, error) { return m.copy(in, args, true), nil }

// rsync is cp, except that a source which ends in / stands for what is in it.
func (m *model) rsync(in *invocation, args []string) (bool, error) {
	flags, names := options(args)
	if has(flags, "--exclude", "--include", "--delete") || strings.Contains(strings.Join(names, ""), ":") {
		return false, nil
	}
	for i, name := range names {
		if i < len(names)-1 && strings.HasSuffix(name, "/") {
			names[i] += "."
		}
	}
	return m.copy(in, names, false), nil
}

func (m *model) copy(in *invocation, args []string, moving bool) (followed bool) {
	flags, names := options(args, "-t", "-m")
	if has(flags, "-t") {
		names = append(names, flags["-t"]+"/")
	}
	if len(names) < 2 {
		return false
	}
	last := names[len(names)-1]
	intoDir, _ := m.stat(resolve(in.dir, last))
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
	return true
}

func (m *model) rm(in *invocation, args []string) (bool, error) {
	_, names := options(args)
	for _, name := range names {
		if name != "" {
			m.remove(resolve(in.dir, name))
		}
	}
	return true, nil
}

func (m *model) mkdir(in *invocation, args []string) (bool, error) {
	_, names := options(args, "-m")
	for _, name := range names {
		m.made.Store(resolve(in.dir, name), true)
	}
	return true, nil
}

func (m *model) mktemp(in *invocation, args []string) (bool, error) {
	name := fmt.Sprintf("%s/%d", scratchDir, m.temporaries.Add(1))
	if flags, _ := options(args); has(flags, "-d", "--directory") {
		m.made.Store(name, true)
	}
	in.print(name + "\n")
	return true, nil
}
