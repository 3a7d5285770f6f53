package pinn

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/nn"
)

// NetworkSettings says how to build and train a [Predictor] or a [Dense]
// propagator: a density encoder and a time encoder, joined into a decoder, all
// with GELU. Zero means the value in [DefaultPredictor] or [DefaultDense].
type NetworkSettings struct {
	DensityWidths, TimeWidths, DecoderWidths []int
	Dropout                                  float64
	// Validation is the fraction of the training frames that decides when to stop.
	Validation float64
	// Training by default runs enough Epochs for 2,000 steps, at [DefaultRate]. Its
	// Seed also gives the starting weights and the validation frames.
	Training nn.Settings
}

// DefaultRate is the peak of the default schedule, which is [nn.WarmupCosine].
const DefaultRate = 3e-3

// DefaultPredictor returns the widths and validation fraction that zero stands for in [TrainPredictor].
func DefaultPredictor() NetworkSettings {
	return NetworkSettings{DensityWidths: []int{32, 16}, TimeWidths: []int{64, 64}, DecoderWidths: []int{64, 64}, Validation: 0.1}
}

// DefaultDense is the same for [TrainDense]. Its output is nearly linear in Δt,
// and a wide time encoder would only crowd out the features of the density.
func DefaultDense() NetworkSettings {
	s := DefaultPredictor()
	s.TimeWidths = []int{8}
	return s
}

// complete fills in the defaults for the given number of training frames.
func (s NetworkSettings) complete(defaults NetworkSettings, frames int) (NetworkSettings, error) {
	const defaultSteps = 2000
	for widths, fallback := range map[*[]int][]int{&s.DensityWidths: defaults.DensityWidths, &s.TimeWidths: defaults.TimeWidths, &s.DecoderWidths: defaults.DecoderWidths} {
		if len(*widths) == 0 {
			*widths = fallback
		}
	}
	if s.Validation = cmp.Or(s.Validation, defaults.Validation); !(s.Validation > 0 && s.Validation < 1) {
		return s, fmt.Errorf("the setting Validation must be in (0, 1), not %v", s.Validation)
	}
	batches := math.Ceil(float64(frames) / float64(cmp.Or(max(s.Training.BatchSize, 0), 32)))
	s.Training.Epochs = cmp.Or(s.Training.Epochs, int(math.Ceil(defaultSteps/batches)))
	if s.Training.Schedule == nil {
		s.Training.Schedule = nn.WarmupCosine(DefaultRate, 0)
	}
	return s, nil
}

// newNetwork returns a network from classes and times to one linear output for
// each class. The outputs start at zero.
func (s NetworkSettings) newNetwork(classes, times int) (*nn.Network, error) {
	hidden := func(widths []int) []nn.Layer {
		layers := nn.Layers(nn.GELU, widths...)
		for i := range layers {
			layers[i].Dropout = s.Dropout
		}
		return layers
	}
	body := nn.Join(nn.Dense(classes, hidden(s.DensityWidths)...), nn.Dense(times, hidden(s.TimeWidths)...)).Then(hidden(s.DecoderWidths)...)
	network, err := nn.New(body.Then(nn.Layer{Width: classes}), nn.Options{Seed: s.Training.Seed})
	if err != nil {
		return nil, err
	}
	parameters := network.Parameters()
	clear(parameters[len(parameters)-(s.DecoderWidths[len(s.DecoderWidths)-1]+1)*classes:])
	network.SetParameters(parameters)
	return network, nil
}

// holdOut sets frames aside for validation, but not the earliest: there each
// is unlike its neighbours, so it could neither be spared nor be predicted.
func (s NetworkSettings) holdOut(frames []int) (training, validation []int) {
	early := 1 + len(frames)/20
	validation, training = Split(frames[early:], s.Validation, s.Training.Seed)
	return joined(frames[:early], training), validation
}

// stage returns a progress function for the part of the work between two fractions.
func stage(progress func(float64), from, to float64) func(float64) {
	return func(fraction float64) {
		if progress != nil {
			progress(from + (to-from)*fraction)
		}
	}
}

func joined(a, b []int) []int { return slices.Sorted(slices.Values(slices.Concat(a, b))) }
