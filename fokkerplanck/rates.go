package fokkerplanck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/driftwell-sci/driftwell/internal/chain"
	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// MaxRates is the most rates that [Solver.Rates] finds.
const MaxRates = 20

// Rates returns the slowest rates at which a density relaxes, in increasing order: the
// eigenvalues of -L, without the zero of a stationary state. With an absorbing wall, the
// first is the rate of escape. The system must be passive, and its fields must not depend on time.
//
// Between periodic walls, eigenvalues can come in complex pairs, and each gives its real part.
// Where the spectrum is continuous, as in sedimentation, the rates crowd at its edge.
func (s *Solver) Rates(ctx context.Context, count int) ([]float64, error) {
	if count < 1 || count > MaxRates {
		return nil, fmt.Errorf("the number of rates must be from 1 to %d, not %d", MaxRates, count)
	}
	if s.system.Active.Propels() {
		return nil, ErrActive
	}
	t, err := s.newTerrain(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.checkNoEscape(); err != nil {
		return nil, fmt.Errorf("there is no slowest rate: %w", err)
	}
	rates, err := t.converge(ctx, s.tolerance, func(m *mesh) ([]float64, error) {
		c, _ := m.hops()
		if c.Ring {
			density, _ := m.stationary()
			return ringLogRates(c, floats.MaxIdx(density)%len(c.Left), count)
		}
		logs := make([]float64, count)
		for k := range logs {
			if t.ends == [2]ending{closed, closed} {
				logs[k] = logEigenvalue(c, k+1)
			} else {
				logs[k] = logEigenvalue(c, k)
			}
		}
		return logs, nil
	})
	for k := range rates {
		rates[k] = math.Exp(rates[k])
	}
	slices.Sort(rates)
	// A tail that falls only as a power relaxes as slowly as diffusion crosses however much of it is kept.
	if length := t.breaks[len(t.breaks)-1] - t.breaks[0]; err == nil && length > 1e11*(s.grid.Max-s.grid.Min) {
		if d := []float64{0}; s.law.Eval([]float64{0}, d, t.breaks[len(t.breaks)/2:][:1], t.t) == nil && rates[0]*length*length < 1e9*d[0] {
			return nil, errors.New("there is no slowest rate: the tail is so heavy that the density relaxes as a power of time")
		}
	}
	return rates, err
}

// logEigenvalue finds the logarithm of the k-th eigenvalue of -L on a line, from 0, by bisection.
// It counts the negative pivots of the resolvent's own recurrence, which finds even
// a tiny eigenvalue to full relative accuracy (Dhillon and Parlett, Linear Algebra Appl. 387, 1, 2004).
func logEigenvalue(c *chain.Chain, k int) float64 {
	low, high := -690.0, 690.0
	for high-low > 1e-11 {
		middle := (low + high) / 2
		trial, lost, below := math.Exp(middle), 1.0, 0
		for i, left := range c.Left {
			excess := left*lost - trial
			pivot := cmp.Or(excess+c.Right[i], -0x1p-52*trial)
			if lost = excess / pivot; pivot < 0 {
				below++
			}
		}
		if below > k {
			high = middle
		} else {
			low = middle
		}
	}
	return low
}

// ringLogRates runs subspace iteration with the inverse of -L, on vectors that sum to zero.
// The inverse is taken on the line that remains without one cell, which should hold much of the mass.
func ringLogRates(c *chain.Chain, pinned, count int) ([]float64, error) {
	const spare, rounds = 10, 40
	turn := func(rates []float64) []float64 { return slices.Concat(rates[pinned+1:], rates[:pinned+1]) }
	var r chain.Resolvent
	r.FactorLine(&chain.Chain{Left: turn(c.Left), Right: turn(c.Right), Ring: true}, 0, 1)
	n, size := len(c.Left), 2*count+spare
	stationary := append(slices.Clone(r.Spike), 1)
	floats.Scale(1/floats.Sum(stationary), stationary)
	invert := func(v []float64) {
		r.SolveLine(v[:n-1])
		v[n-1] = 0
		kernel.Float64.AddScaled(v, stationary, -floats.Sum(v))
	}

	random, basis := rand.New(rand.NewPCG(1, 1)), mat.NewDense(size, n, nil)
	basis.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, basis)
	for range rounds {
		for k := range size {
			v := basis.RawRowView(k)
			invert(v)
			for pass := range 2 * k { // Gram-Schmidt, twice
				earlier := basis.RawRowView(pass % k)
				kernel.Float64.AddScaled(v, earlier, -floats.Dot(v, earlier))
			}
			floats.Scale(1/floats.Norm(v, 2), v)
		}
	}
	images := mat.DenseCopyOf(basis)
	for k := range size {
		invert(images.RawRowView(k))
	}
	var (
		projected mat.Dense
		eigen     mat.Eigen
	)
	if projected.Mul(basis, images.T()); !kernel.Finite(projected.RawMatrix().Data) || !eigen.Factorize(&projected, mat.EigenNone) {
		return nil, errors.New("a barrier is too high for the rates on a ring to be found")
	}
	// The larger half has converged, and the slowest rates are among them.
	inverses := slices.SortedFunc(slices.Values(eigen.Values(nil)), func(a, b complex128) int { return cmp.Compare(cmplx.Abs(b), cmplx.Abs(a)) })
	var logs []float64
	for _, inverse := range inverses[:size/2] {
		logs = append(logs, math.Log(math.Abs(real(1/inverse))))
	}
	slices.Sort(logs)
	return logs[:count], nil
}
