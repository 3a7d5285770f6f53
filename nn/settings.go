package nn

import (
	"cmp"
	"fmt"
	"math"
)

// Settings says how to train. Zero means the default given for each.
type Settings struct {
	Epochs    int      // 100, or enough for 2,000 steps if that is more
	BatchSize int      // 32
	Schedule  Schedule // WarmupCosine(1e-3, 0)
	Adam      Adam

	// Patience is the number of epochs without a better validation loss after
	// which training stops, though not before MinEpochs. By default it never does.
	Patience, MinEpochs int
	Plateau             Plateau

	Seed    uint64 // for shuffling and dropout
	Workers int    // one for each core
	// Progress, if not nil, is told the fraction done after each epoch.
	Progress func(fraction float64)
}

// Adam holds the optimiser's constants. Zero means the default given for each.
type Adam struct {
	Beta1, Beta2 float64 // 0.9 and 0.999
	Epsilon      float64 // 1e-8
	// WeightDecay shrinks weights, but not biases, by this times the learning
	// rate in each step (Loshchilov and Hutter, ICLR 2019).
	WeightDecay float64
}

// Plateau lowers the scheduled learning rate when validation stalls.
type Plateau struct {
	Patience int     // epochs without a better loss before each cut; 0 means never
	Factor   float64 // what a cut multiplies the rate by; 0 means 0.5
	MinRate  float64 // cuts do not take the rate below it
}

// A Schedule gives the learning rate when the given fraction of the steps is done.
type Schedule func(fraction float64) float64

// ConstantRate is a schedule that never changes.
func ConstantRate(rate float64) Schedule { return func(float64) float64 { return rate } }

// WarmupCosine rises in a line to peak over the first twentieth of the steps,
// and falls to floor along half a cosine.
func WarmupCosine(peak, floor float64) Schedule {
	const warmup = 0.05
	return func(fraction float64) float64 {
		if fraction < warmup {
			return peak * fraction / warmup
		}
		return floor + (peak-floor)*(1+math.Cos(math.Pi*(fraction-warmup)/(1-warmup)))/2
	}
}

// complete fills in the defaults and checks the rest.
func (s Settings) complete() (Settings, error) {
	s.Epochs, s.BatchSize = cmp.Or(s.Epochs, 100), cmp.Or(s.BatchSize, 32)
	s.Adam.Beta1, s.Adam.Beta2, s.Adam.Epsilon = cmp.Or(s.Adam.Beta1, 0.9), cmp.Or(s.Adam.Beta2, 0.999), cmp.Or(s.Adam.Epsilon, 1e-8)
	s.Plateau.Factor = cmp.Or(s.Plateau.Factor, 0.5)
	if s.Schedule == nil {
		s.Schedule = WarmupCosine(1e-3, 0)
	}
	for _, setting := range []struct {
		name         string
		value, below float64
	}{
		{"Epochs", float64(s.Epochs), 1e9},
		{"BatchSize", float64(s.BatchSize), math.Inf(1)},
		{"Patience", float64(s.Patience), math.Inf(1)},
		{"Adam.Beta1", s.Adam.Beta1, 1},
		{"Adam.Beta2", s.Adam.Beta2, 1},
		{"Adam.Epsilon", s.Adam.Epsilon, math.Inf(1)},
		{"Adam.WeightDecay", s.Adam.WeightDecay, math.Inf(1)},
		{"Plateau.Patience", float64(s.Plateau.Patience), math.Inf(1)},
		{"Plateau.Factor", s.Plateau.Factor, 1},
		{"Plateau.MinRate", s.Plateau.MinRate, math.Inf(1)},
	} {
		if !(setting.value >= 0 && setting.value < setting.below) {
			return s, fmt.Errorf("the setting %s must be in [0, %v), not %v", setting.name, setting.below, setting.value)
		}
	}
	return s, nil
}

func (p Plateau) rate(scheduled float64, cuts int) float64 {
	return max(scheduled*math.Pow(p.Factor, float64(cuts)), min(scheduled, p.MinRate))
}
