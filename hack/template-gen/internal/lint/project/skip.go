package project

// Skip is something that was not checked. The summary reads "not checked: WHAT,
// because WHY", and joins the skips that differ only in What.
type Skip struct {
	Rule    string   // empty if it is not about one rule
	What    string   // such as `the patch "proxy"`; empty for all of Targets
	Why     string   // such as "external patches need a running extension"
	Help    string   // how to get it checked, if there is a way
	Targets []string // the templates in which it was skipped
}

// Skip records that a rule left a part of the template unchecked.
func (t *Template) Skip(s Skip) {
	s.Targets = []string{t.Name}
	t.Result.Skips = append(t.Result.Skips, s)
}

// Skip records that a rule about the whole project left something unchecked.
func (p *Project) Skip(s Skip) { p.Skips = append(p.Skips, s) }
