package makefile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

type rule struct {
	targets                  []string
	staticPattern            string
	prerequisites, orderOnly []string
	recipe                   []recipeLine
	doubleColon              bool
	unsure                   bool
}

type recipeLine struct {
	text   string
	unsure bool
}

func (r *rule) isPattern() bool { return len(r.targets) > 0 && strings.Contains(r.targets[0], "%") }

func (m *Makefile) add(r *rule) {
	m.rules = append(m.rules, r)
	if !r.isPattern() {
		for _, target := range r.targets {
			m.explicit[target] = append(m.explicit[target], r)
		}
		return
	}
	// A pattern rule replaces its like, and cancels it if it has no recipe.
	needs := func(r *rule) []string { return slices.Concat(r.prerequisites, r.orderOnly) }
	m.patterns = slices.DeleteFunc(m.patterns, func(old *rule) bool {
		return slices.Equal(old.targets, r.targets) && slices.Equal(needs(old), needs(r))
	})
	m.patterns = append(m.patterns, r)
}

// job is how one target is made, with the patterns filled in.
type job struct {
	prerequisites, orderOnly []string
	recipe                   []recipeLine
	stem                     string
	unsure                   bool
}

// fill gives a rule's job for a stem. dir goes before each name that has the stem.
func (r *rule) fill(dir, stem string) job {
	filled := func(name string) string {
		if !strings.Contains(name, "%") {
			return name
		}
		return dir + strings.Replace(name, "%", stem, 1)
	}
	return job{slice.Map(r.prerequisites, filled), slice.Map(r.orderOnly, filled), r.recipe, dir + stem, r.unsure}
}

// match returns the job with which a pattern rule would make a target.
func (r *rule) match(target string) (found job, fits bool) {
	for _, pattern := range r.targets {
		dir, name := "", target
		if !strings.Contains(pattern, "/") { // such a pattern fits a file in any directory
			dir, name = path.Split(target)
		}
		if stem, fits := match(pattern, name); fits && stem != "" {
			return r.fill(dir, stem), true
		}
	}
	return job{}, false
}

// with merges another rule of the same target. The last recipe wins, and its prerequisites come first.
func (j job) with(other job) job {
	if len(other.recipe) == 0 {
		j, other = other, j
	}
	return job{
		slices.Concat(other.prerequisites, j.prerequisites), slices.Concat(other.orderOnly, j.orderOnly),
		other.recipe, other.stem, j.unsure || other.unsure,
	}
}

// jobsFor returns one job, or one for each of a target's double-colon rules.
func (m *Makefile) jobsFor(target string) (jobs []job) {
	var merged job
	for _, r := range m.explicit[target] {
		stem, _ := match(r.staticPattern, target)
		if r.staticPattern == "" {
			stem = unknown.Value // there, $* depends on make's list of suffixes
		}
		if r.doubleColon {
			jobs = append(jobs, r.fill("", stem))
		} else {
			merged = merged.with(r.fill("", stem))
		}
	}
	if jobs != nil {
		return jobs
	}
	if len(merged.recipe) == 0 && !m.isPhony(target) {
		found, _ := m.implicitJob(target, nil)
		merged = merged.with(found)
	}
	merged.unsure = merged.unsure || m.variables["VPATH"].text != "" && len(merged.prerequisites) > 0
	return []job{merged}
}

// anyNeeds reports whether a name is a prerequisite in one of some explicit rules.
func anyNeeds(rules []*rule, name string) bool {
	needs := func(r *rule) bool { return slices.Contains(r.prerequisites, name) && !r.isPattern() }
	return slices.ContainsFunc(rules, needs)
}

func (m *Makefile) isPhony(target string) bool { return anyNeeds(m.explicit[".PHONY"], target) }

// implicitJob chooses a pattern rule as make does: the shortest stem among those whose
// prerequisites are there, or else among those whose prerequisites other patterns can make.
func (m *Makefile) implicitJob(target string, chain []*rule) (best job, found bool) {
	type candidate struct {
		job
		rule *rule
	}
	var candidates []candidate
	isUnsure := false
	for _, r := range m.patterns {
		j, fits := r.match(target)
		if !fits || !m.step(0) {
			continue
		}
		isUnsure = isUnsure || r.unsure
		if len(r.recipe) > 0 && !slices.Contains(chain, r) && (r.targets[0] != "%" || len(chain) == 0) {
			candidates = append(candidates, candidate{j, r})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(len(a.stem), len(b.stem)) })
	for _, mayChain := range []bool{false, true} {
		for _, c := range candidates {
			usable := yes
			for _, name := range slices.Concat(c.prerequisites, c.orderOnly) {
				usable = min(usable, m.isAvailable(name, mayChain, append(slices.Clip(chain), c.rule)))
			}
			if usable != no {
				// make takes the only rule, or fails. It has special cases for a pattern that fits anything.
				c.unsure = isUnsure || len(candidates) > 1 && (usable == maybe || c.rule.targets[0] == "%")
				return c.job, true
			}
		}
	}
	return job{}, false
}

func (m *Makefile) isAvailable(name string, mayChain bool, chain []*rule) answer {
	if unknown.In(name) || m.isOutside(name) {
		return maybe
	}
	_, err := m.Files.Stat(m.resolve(name))
	if err == nil || m.isPhony(name) || tree.IsGlob(name) && len(m.wildcard(name)) > 0 {
		return yes
	}
	available := no
	for _, r := range m.explicit[name] {
		available = max(available, maybe, answerOf(!r.unsure))
	}
	if available != no {
		return available
	}
	if j, found := m.implicitJob(name, chain); found && mayChain {
		return max(maybe, answerOf(!j.unsure))
	}
	// Before version 4.4, it is enough that any rule depends on the file.
	if anyNeeds(m.rules, name) {
		return maybe
	}
	return no
}

func (m *Makefile) isOutside(name string) bool {
	return strings.HasPrefix(name, "~") || !tree.Within(".", m.resolve(name))
}
