// Package team spreads numbered tasks over goroutines that stay alive between
// rounds, since a round can be shorter than the time it takes to wake a thread.
package team

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// spins is how often an idle worker looks for work before it sleeps: about
// 50 µs, which bridges the gap between rounds and wastes little on a shared core.
const spins = 1 << 16

// A Team runs one round of tasks at a time. Each worker starts on its own
// stretch of the tasks, the same in every round, so that their data stays in
// its cache, and then helps the others. The caller works too, and waits only
// for tasks in progress, so a worker without a core holds up nobody.
type Team struct {
	started   int
	do        func(worker, task int)
	stretches []stretch

	round, unfinished, sleepers atomic.Int64
	wake, finished              chan struct{}
}

// A stretch is the tasks below end that nobody has claimed.
type stretch struct {
	unclaimed atomic.Int64
	end       int
	_         [112]byte // keeps workers off each other's cache lines
}

// Size is the number of workers that a setting asks for: one for each core if it is not positive.
func Size(workers int) int {
	const most = 1024
	if workers <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return min(workers, most)
}

// New returns a team of Size(workers), counting the caller. Close it when done.
func New(workers int) *Team {
	size := Size(workers)
	return &Team{started: 1, stretches: make([]stretch, size), wake: make(chan struct{}, size), finished: make(chan struct{}, 1)}
}

// Size is the number of workers, which are numbered from 0.
func (t *Team) Size() int { return len(t.stretches) }

// Close ends the workers.
func (t *Team) Close() { close(t.wake) }

// Run calls do for each task, and returns when all are done.
func (t *Team) Run(tasks int, do func(worker, task int)) {
	workers := min(t.Size(), tasks)
	if workers <= 1 {
		for task := range tasks {
			do(0, task)
		}
		return
	}
	t.do = do
	t.unfinished.Store(int64(tasks))
	for worker, first := 0, 0; worker < workers; worker++ {
		s := &t.stretches[worker]
		count := (tasks - first + workers - worker - 1) / (workers - worker)
		first += count
		s.end = first
		s.unclaimed.Store(int64(count))
	}
	t.round.Add(1)
	for range min(int(t.sleepers.Load()), workers-1) {
		signal(t.wake)
	}
	for ; t.started < workers; t.started++ {
		go t.serve(t.started)
	}
	t.work(0)
	for spin := 0; t.unfinished.Load() > 0; spin++ {
		if spin > spins {
			<-t.finished
		}
	}
}

func (t *Team) work(worker int) {
	var done int64
	for k := range t.stretches {
		s := &t.stretches[(worker+k)%len(t.stretches)]
		for left := s.unclaimed.Load(); left > 0; left = s.unclaimed.Load() {
			// A round cannot end while a claimed task is unfinished, so do and end are current.
			if s.unclaimed.CompareAndSwap(left, left-1) {
				t.do(worker, s.end-int(left))
				done++
			}
		}
	}
	if done > 0 && t.unfinished.Add(-done) == 0 && worker != 0 {
		signal(t.finished)
	}
}

func (t *Team) serve(worker int) {
	var seen int64
	for open := true; open; {
		for spin := 0; spin < spins; spin++ {
			if round := t.round.Load(); round != seen {
				seen, spin = round, 0
				t.work(worker)
			}
		}
		t.sleepers.Add(1)
		if t.round.Load() == seen {
			_, open = <-t.wake
		}
		t.sleepers.Add(-1)
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Try is Run for tasks that can fail. Once one has, or ctx is done, higher tasks
// are skipped. It returns the error of the lowest task that failed.
func (t *Team) Try(ctx context.Context, tasks int, do func(worker, task int) error) error {
	var (
		mutex   sync.Mutex
		failure error
		lowest  atomic.Int64
	)
	lowest.Store(int64(tasks))
	t.Run(tasks, func(worker, task int) {
		if int64(task) > lowest.Load() {
			return
		}
		err := ctx.Err()
		if err == nil {
			err = do(worker, task)
		}
		if err != nil {
			mutex.Lock()
			defer mutex.Unlock()
			if int64(task) < lowest.Load() {
				failure = err
				lowest.Store(int64(task))
			}
		}
	})
	return failure
}

// Try runs one round of tasks on a team of its own.
func Try(ctx context.Context, workers, tasks int, do func(worker, task int) error) error {
	t := New(workers)
	defer t.Close()
	return t.Try(ctx, tasks, do)
}
