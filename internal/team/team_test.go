package team

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryTaskRunsOnceInEveryRound(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		team := New(workers)
		perWorker := make([]int, workers) // the race detector objects if two goroutines share a number
		for round := range 300 {
			runs := make([]int, round%13)
			team.Run(len(runs), func(worker, task int) {
				if round%100 == 5 {
					time.Sleep(time.Millisecond) // the others fall asleep
				}
				perWorker[worker]++
				runs[task]++
			})
			for _, n := range runs {
				require.Equal(t, 1, n)
			}
		}
		team.Close()
	}
}

func TestTryReturnsTheLowestFailure(t *testing.T) {
	err := Try(t.Context(), 4, 1000, func(_, task int) error {
		if task >= 40 {
			return fmt.Errorf("task %d", task)
		}
		return nil
	})
	assert.EqualError(t, err, "task 40")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, Try(ctx, 2, 10, func(_, _ int) error { panic("ran after cancellation") }), context.Canceled)
}
