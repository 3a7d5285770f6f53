// Package fokkerplanck gives the density of a [langevin.System], which obeys
//
//	∂P/∂t = -∂(vP)/∂x + ∂²(DP)/∂x²,
//
// with v in Itô's form (see [langevin.System.Law]).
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
// A [Stencil] is the right-hand side to sixth order, for residuals.
//
// # Active particles
//
// With a [langevin.Activity], P is a density in position and orientation, whose x component is c:
//
//	∂P/∂t = -∂((v + Speed·c)P)/∂x + ∂²(DP)/∂x² + Rate·R P.
//
// For a run-and-tumble particle R P is P(-c) - P(c). For an active Brownian one R is the
// Laplacian on the circle or the sphere. The same chain then also hops between orientations.
//
// [Solver.Solve] gives the density in x, and [Solver.Joints] the joint one.
// [Solver.Rates] and a [Stencil] take only passive systems.
package fokkerplanck
