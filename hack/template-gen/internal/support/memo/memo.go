// Package memo computes a value once per key, for builds that run side by side.
package memo

import "sync"

// Map remembers the result of one computation for each key. The zero Map is ready.
type Map[K comparable, V any] struct {
	results sync.Map
}

// Get returns the result for key. The first caller computes it; the others wait.
func (m *Map[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	result, known := m.results.Load(key)
	if !known {
		result, _ = m.results.LoadOrStore(key, sync.OnceValues(compute))
	}
	return result.(func() (V, error))()
}

// Forget drops the result for key, so that the next caller computes it again.
func (m *Map[K, V]) Forget(key K) { m.results.Delete(key) }
