package finding

// Tagged returns a finding as an error that errors.Is also takes for tag.
func Tagged(f *Finding, tag error) error { return tagged{f, tag} }

type tagged struct {
	*Finding
	tag error
}

func (t tagged) Unwrap() error        { return t.Finding }
func (t tagged) Is(target error) bool { return target == t.tag }
