// Package fokkerplanck gives the density of a [langevin.System], which obeys
//
//	∂P/∂t = -∂(vP)/∂x + ∂²(DP)/∂x².
//
// [FreeGaussian] is the closed form for constant v and D. A [Solver] handles
// any fields that do not depend on time, and [Solver.Reference] picks between
// the two. Where v and D are known, these are faster and more accurate than any network.
//
// The solver replaces the diffusion with a chain of hops between neighbouring
// cells, an [Operator], and takes the chain's exponential by uniformisation.
// That keeps mass and sign, and makes no error in time. The caller's grid is
// only a window: the solver follows the density on a lattice of its own, as
// wide and as fine as the tolerance needs.
//
// A [Stencil] is the right-hand side to sixth order, for residuals.
package fokkerplanck
