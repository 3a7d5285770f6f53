// Package histogram holds the grid that the other packages share, and what lives on it.
//
// A [Grid] divides an interval into equal cells. [Counts] bins positions on it
// exactly, and a [Density] holds the average of a probability density over each cell,
//
//	P[i] = (1/Δx) ∫ P(x) dx,  from edge i to edge i+1,
//
// which is what a histogram estimates. The grid is a window: probability may
// lie outside it, so the mass of a density can be less than 1.
package histogram
