// Package fokkerplanck gives the density of a [langevin.System], which obeys
//
//	∂P/∂t = -∂(vP)/∂x + ∂²(DP)/∂x².
//
// [Exact] gives the closed form, where there is one. A [Solver] handles any
// fields, walls and start, and [Solver.Reference] picks between the two. It also
// finds the long run without stepping there: [Solver.Stationary],
// [Solver.FirstPassage] and [Solver.Rates]. Where v and D are known, all are far faster than any network.
//
// The solver replaces the diffusion with a chain of hops between neighbouring
// cells, an [Operator], which keeps mass and sign. It takes the chain's exponential
// by uniformisation, or by implicit steps where it is stiff or changes with time. The
// caller's grid is only a window: the solver follows the density on a lattice of
// its own, as wide and as fine as the tolerance needs.
//
// For an active system the state is position and orientation, and the same chain also hops
// between orientations. [Solver.Joints] gives their joint density, and [Solver.Resume] takes up a run midway.
//
// A [Stencil] is the right-hand side to sixth order, for residuals.
package fokkerplanck
