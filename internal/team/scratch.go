package team

import "sync"

// Scratch lends working memory to concurrent callers. Its zero value is ready to use.
type Scratch[T any] struct{ pool sync.Pool }

// Get returns a zero T, or one as a caller left it.
func (s *Scratch[T]) Get() *T {
	if used, ok := s.pool.Get().(*T); ok {
		return used
	}
	return new(T)
}

// Put hands back what Get returned.
func (s *Scratch[T]) Put(used *T) { s.pool.Put(used) }
