// Package pinn trains networks on a diffusion's positions, densities or equation.
//
// [LearnTracks] and [LearnSnapshots] recover the law from measured positions. Their
// [Estimate] has error bars, a forecast, and a verdict on whether the data is a diffusion at all.
//
// A [Solution] is a mesh-free network P(x, t), trained on the equation alone.
//
// A [Predictor] maps a noisy histogram and its time to the smooth density.
//
// A propagator maps a density to the density Δt later. Both kinds are trained
// on pairs of frames, with a curriculum that widens the gap between them, on the loss
//
//	‖P - P_data‖² + λ·Δt²·‖∂P/∂t + ∂(vP)/∂x - ∂²(DP)/∂x²‖²,
//
// in a norm that weights each cell by one over its mass. At λ = 0 they never see v or D.
//
//   - A [Dense] propagator is a network from density to density, after Jeremy
//     Vachier's "Physics-Informed Neural Networks for Langevin Dynamics". It is
//     accurate for one step from a density like those that it was trained on,
//     and diverges when fed its own output.
//   - A [Markov] propagator is a network from x to v and D, and moves the
//     density with the exponential of the Fokker-Planck operator of that law.
//     It keeps mass and sign, and contracts in L1, so errors cannot grow. It
//     takes any start and any Δt, and its law can be read off. Use this one.
//
// Trained models are safe for concurrent use, and refuse input on another grid
// or, where it matters, outside the times that they were trained on.
//
// # Active particles
//
// Given a [langevin.ActiveKind], [LearnTracks], [LearnSnapshots] and [TrainMarkov] also
// learn the speed and the rate of turning in
//
//	dx = (v(x) + Speed·c) dt + √(2 D(x)) dW,
//
// where the orientation's x component, c, is never observed.
// A [Solution] takes only passive systems.
package pinn
