package project

// Derived returns a function that works something out once for each template, however many rules ask for it.
func Derived[T any](compute func(*Template) T) func(*Template) T {
	return func(t *Template) T {
		value, _ := t.derived.Get(&compute, func() (any, error) { return compute(t), nil })
		return value.(T)
	}
}
