package pinn_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/pinn"
)

// A Markov propagator reads the law off fifty densities, and is told nothing else.
func ExampleTrainMarkov() {
	grid := histogram.Grid{Min: -10, Max: 10, Cells: 200}
	var frames []histogram.Density
	for k := range 50 {
		t := 1 + 0.02*float64(k)
		frames = append(frames, fokkerplanck.Gaussian{T: t, Mean: -0.7 * t, Std: math.Sqrt(2 * 0.4 * t)}.Density(grid))
	}
	markov, err := pinn.TrainMarkov(context.Background(), pinn.PropagatorProblem{Frames: frames}, pinn.FitSettings{})
	if err != nil {
		log.Fatal(err)
	}
	v, _ := langevin.ConstantValue(markov.System().Drift)
	d, _ := langevin.ConstantValue(markov.System().Diffusion)
	fmt.Printf("v = %.3f, D = %.3f\n", v, d)
	// Output: v = -0.700, D = 0.400
}

// A noisy recording of one bead in a trap gives its diffusion and the noise.
func ExampleLearnTracks() {
	random, x := rand.New(rand.NewPCG(1, 2)), 0.0
	var track langevin.Track
	for k := range 100_000 {
		x = 0.98*x + math.Sqrt(2*0.5*0.01)*random.NormFloat64()
		track.T, track.X = append(track.T, 0.01*float64(k)), append(track.X, x+0.05*random.NormFloat64())
	}
	estimate, err := pinn.LearnTracks(context.Background(), pinn.TrackProblem{Tracks: langevin.Tracks{track}}, pinn.FitSettings{})
	if err != nil {
		log.Fatal(err)
	}
	law, err := estimate.Profile(histogram.Grid{Min: -1, Max: 1, Cells: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(estimate.Verdict)
	fmt.Printf("D = %.1f, noise = %.2f\n", law.Diffusion[0], estimate.Noise)
	// Output:
	// The data is consistent with a one-dimensional diffusion.
	// D = 0.5, noise = 0.05
}

// The densities of run-and-tumble particles in a box give their speed and rate.
func ExampleTrainMarkov_active() {
	ctx := context.Background()
	swimmer := langevin.System{
		Drift: langevin.Constant(0), Diffusion: langevin.Constant(0.1), Walls: langevin.Box(-1, 1),
		Active: langevin.Activity{Kind: langevin.RunAndTumble, Speed: 1, Rate: 0.5},
	}
	solver, err := fokkerplanck.NewSolver(swimmer, histogram.Grid{Min: -1, Max: 1, Cells: 40}, fokkerplanck.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	frames, err := solver.Reference(ctx, []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8})
	if err != nil {
		log.Fatal(err)
	}
	// Origin says where the particles were when their orientations were uniform.
	problem := pinn.PropagatorProblem{Frames: frames, Walls: swimmer.Walls, Active: langevin.RunAndTumble, Origin: &swimmer.Start}
	markov, err := pinn.TrainMarkov(ctx, problem, pinn.FitSettings{})
	if err != nil {
		log.Fatal(err)
	}
	learned := markov.System().Active
	fmt.Printf("speed %.2f, rate %.2f\n", learned.Speed, learned.Rate)
	// Output: speed 1.00, rate 0.50
}

// A network solves a harmonic trap without a grid or any data. The exact mean is exp(-t).
func ExampleTrainSolution() {
	trap := langevin.System{Drift: langevin.Polynomial{0, -1}, Diffusion: langevin.Constant(0.5), Start: langevin.Start{X: 1, Std: 0.5}}
	solution, err := pinn.TrainSolution(context.Background(), trap, 0.5, pinn.SolutionSettings{Tolerance: 1e-4, Widths: []int{8, 8}, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	density, err := solution.Density(histogram.Grid{Min: -4, Max: 5, Cells: 90}, 0.5)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mass %.2f, mean %.2f\n", density.Mass(), density.Mean())
	// Output: mass 1.00, mean 0.61
}

// A predictor learns to smooth the histograms of 500 particles, and is tried on a frame that it has not seen.
func ExampleTrainPredictor() {
	ctx, grid := context.Background(), histogram.Grid{Min: -6, Max: 6, Cells: 40}
	system := langevin.System{Drift: langevin.Constant(0), Diffusion: langevin.Constant(1), Start: langevin.Start{Std: 0.5}}
	run := langevin.Settings{Particles: 500, Steps: 100, Dt: 0.01, Seed: 1}
	counts, err := langevin.Histograms(ctx, system, run, grid)
	if err != nil {
		log.Fatal(err)
	}
	var problem pinn.PredictorProblem
	var noisy, truth histogram.Density
	for k, t := range run.Times(0) {
		exact, _ := fokkerplanck.Exact(system, t)
		if k == 50 {
			noisy, truth = counts[k].Density(t), exact.Density(grid)
		} else if k > 0 {
			problem.Histograms = append(problem.Histograms, counts[k].Density(t))
			problem.Targets = append(problem.Targets, exact.Density(grid))
		}
	}
	small := pinn.NetworkSettings{DensityWidths: []int{8}, TimeWidths: []int{16}, DecoderWidths: []int{16}}
	predictor, err := pinn.TrainPredictor(ctx, problem, small)
	if err != nil {
		log.Fatal(err)
	}
	smooth, err := predictor.Predict(noisy)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("ten times closer than the histogram:", histogram.L1(smooth, truth) < histogram.L1(noisy, truth)/10)
	// Output: ten times closer than the histogram: true
}

// Positions at a few times, without the particles' identity, give the drift and the diffusion.
func ExampleLearnSnapshots() {
	random := rand.New(rand.NewPCG(1, 2))
	var frames []langevin.Frame
	for _, t := range []float64{1, 1.5, 2, 3} {
		frame := langevin.Frame{T: t}
		for range 20_000 {
			frame.X = append(frame.X, 0.7*t+math.Sqrt(2*0.4*t)*random.NormFloat64())
		}
		frames = append(frames, frame)
	}
	estimate, err := pinn.LearnSnapshots(context.Background(), pinn.SnapshotProblem{Frames: frames}, pinn.FitSettings{})
	if err != nil {
		log.Fatal(err)
	}
	law, err := estimate.Profile(histogram.Grid{Min: 0, Max: 2, Cells: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("v = %.1f, D = %.1f\n", law.Drift[0], law.Diffusion[0])
	// Output: v = 0.7, D = 0.4
}
