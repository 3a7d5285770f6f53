// Package settings is the TOML file that the examples share: its keys, their
// defaults and limits, and their meaning in terms of the library.
package settings

import (
	"github.com/driftwell-sci/driftwell/pinn"
)

// Settings holds every key. docs/settings.md says what each means.
type Settings struct {
	Seed       Count           `toml:"seed"`
	Physics    Physics         `toml:"physics"`
	Parameters map[string]Real `toml:"parameters,omitempty"`
	Walls      Walls           `toml:"walls,omitempty"`
	Active     Active          `toml:"active,omitempty"`
	Analytic   Analytic        `toml:"analytic"`
	Network    Network         `toml:"network"`
	Training   Training        `toml:"training"`
	Data       Data            `toml:"data"`
	Simulate   Simulate        `toml:"simulate,omitempty"`
	Solve      Solve           `toml:"solve,omitempty"`
	Learn      Learn           `toml:"learn,omitempty"`
	Forecast   Forecast        `toml:"forecast,omitempty"`
}

// Physics is the system and its simulation. Of Vs, Drift and Potential exactly one is set, and likewise of Dt and Diffusion.
type Physics struct {
	Delta       Real   `toml:"delta"`
	TotalTime   Count  `toml:"total_time"`
	Timestep    Count  `toml:"timestep"`
	Particles   Count  `toml:"particles"`
	Vs          *Real  `toml:"vs,omitempty"`
	Drift       *Text  `toml:"drift,omitempty"`
	Potential   *Text  `toml:"potential,omitempty"`
	Dt          *Real  `toml:"Dt,omitempty"`
	Diffusion   *Text  `toml:"diffusion,omitempty"`
	Convention  Text   `toml:"convention"`
	Scheme      Text   `toml:"scheme"`
	X0          Real   `toml:"x0"`
	X0Std       Real   `toml:"x0_std"`
	X0Density   *Text  `toml:"x0_density,omitempty"`
	X0Positions []Real `toml:"x0_positions,omitempty"`
	Weight      Real   `toml:"weight"`
	Wall        *Real  `toml:"wall,omitempty"`

	UntilAbsorbed bool `toml:"until_absorbed,omitempty"`
}

// Walls is the two ends, unless physics.wall gives them.
type Walls struct {
	Left  Wall `toml:"left,inline,omitempty"`
	Right Wall `toml:"right,inline,omitempty"`
}

// Wall is one end. With neither key, it is open.
type Wall struct {
	At   *Real `toml:"at,omitempty"`
	Kind Text  `toml:"kind,omitempty"`
}

// Active is self-propulsion. Without a kind there is none.
type Active struct {
	Kind  Text  `toml:"kind,omitempty"`
	Speed *Real `toml:"speed,omitempty"`
	Rate  *Real `toml:"rate,omitempty"`
}

// Simulate is the flag of the simulate command.
type Simulate struct {
	Shard Text `toml:"shard,omitempty"`
}

// Solve is the flag and the accuracy of the solve command.
type Solve struct {
	Method    Text  `toml:"method,omitempty"`
	Tolerance *Real `toml:"tolerance,omitempty"`
}

// Analytic is the window, and the spacing of the analytic table.
type Analytic struct {
	XMin  Real `toml:"x_min"`
	XMax  Real `toml:"x_max"`
	XStep Real `toml:"x_step"`
}

// Network is the grid and the shapes of the predictor (nn) and the dense propagator (prop).
type Network struct {
	Bins              Count   `toml:"n_bins"`
	Split             Real    `toml:"train_test_split"`
	PredictorDensity  []Count `toml:"nn_spatial_hidden"`
	PredictorTime     []Count `toml:"nn_temporal_hidden"`
	PredictorDecoder  []Count `toml:"nn_decoder_hidden"`
	PropagatorDensity []Count `toml:"prop_spatial_hidden"`
	PropagatorTime    []Count `toml:"prop_temporal_hidden"`
	PropagatorDecoder []Count `toml:"prop_decoder_hidden"`
	Dropout           Real    `toml:"dropout"`
	TailPenalty       Real    `toml:"tail_penalty_weight,omitempty"` // accepted and unused
}

// Training is the schedules and the rollout.
type Training struct {
	PredictorEpochs  Count `toml:"epochs_nn"`
	PredictorBatch   Count `toml:"batch_size_nn"`
	Rate             Real  `toml:"learning_rate_nn"`
	PropagatorEpochs Count `toml:"epochs_propagator"`
	PropagatorBatch  Count `toml:"batch_size_propagator"`
	MultiStep        Count `toml:"multi_step"`
	Validation       Real  `toml:"validation_split"`
	Patience         Count `toml:"patience_early_stop"`
	PlateauPatience  Count `toml:"patience_reduce_lr"`
	PlateauFactor    Real  `toml:"reduce_lr_factor"`
	MinRate          Real  `toml:"min_lr"`
	RolloutSeed      Real  `toml:"rollout_seed_frac"`
	FigureTimes      Count `toml:"comparison_n_steps"`
	Smoothing        Real  `toml:"rollout_smooth_sigma,omitempty"` // accepted and unused
}

// Data is the trajectory files.
type Data struct {
	Binary       bool `toml:"use_binary"`
	Trajectories bool `toml:"trajectories"`
	Layout       Text `toml:"layout"`
	File         Text `toml:"file,omitempty"` // the flag -data
}

// Learn is the flags of the learn command.
type Learn struct {
	X         Text   `toml:"x,omitempty"`
	T         Text   `toml:"t,omitempty"`
	ID        Text   `toml:"id,omitempty"`
	Interval  *Real  `toml:"interval,omitempty"`
	Scale     *Real  `toml:"scale,omitempty"`
	Exposure  *Real  `toml:"exposure,omitempty"`
	Noise     *Real  `toml:"noise,omitempty"`
	Lag       *Count `toml:"lag,omitempty"`
	Snapshots bool   `toml:"snapshots,omitempty"`
}

// Forecast is the flags of the forecast command.
type Forecast struct {
	Model Text  `toml:"model,omitempty"`
	Start Text  `toml:"start,omitempty"`
	Until *Real `toml:"until,omitempty"`
	Every *Real `toml:"every,omitempty"`
}

// Default returns the settings in force when nothing is given.
func Default() *Settings {
	predictor, dense := pinn.DefaultPredictor(), pinn.DefaultDense()
	counts := convert[Count, int]
	return &Settings{
		Seed: 1,
		Physics: Physics{
			Delta: 1e-3, TotalTime: 10_000, Timestep: 10, Particles: 10_000,
			Vs: new(Real(1)), Dt: new(Real(1)), Convention: "ito", Scheme: "euler", Weight: 0.1,
		},
		Analytic: Analytic{XMin: -25, XMax: 50, XStep: 0.01},
		Network: Network{
			Bins: 600, Split: 0.9,
			PredictorDensity: counts(predictor.DensityWidths), PredictorTime: counts(predictor.TimeWidths), PredictorDecoder: counts(predictor.DecoderWidths),
			PropagatorDensity: counts(dense.DensityWidths), PropagatorTime: counts(dense.TimeWidths), PropagatorDecoder: counts(dense.DecoderWidths),
		},
		Training: Training{
			PredictorBatch: 32, PropagatorBatch: 32, Rate: pinn.DefaultRate, MultiStep: 15, Validation: Real(predictor.Validation),
			PlateauFactor: 0.5, RolloutSeed: 0.25, FigureTimes: 5,
		},
		Data: Data{Binary: true, Trajectories: true, Layout: "long"},
	}
}

func convert[To, From Count | int](from []From) []To {
	to := make([]To, len(from))
	for i := range from {
		to[i] = To(from[i])
	}
	return to
}
