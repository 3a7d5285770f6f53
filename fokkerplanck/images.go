package fokkerplanck

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

// walled is a point start under constant fields, seen from one wall: y is the distance from it.
type walled struct {
	t, elapsed    float64
	wall, inwards float64
	width         float64 // to the other wall, or +Inf
	start, v, d   float64
}

func newWalled(system langevin.System, t float64, from langevin.Side) (w walled, ok bool) {
	law, elapsed, ok := fromGaussian(system, t)
	v, d, constant := constantFields(law)
	low, high := system.Walls.Bounds()
	w = walled{t: t, elapsed: elapsed, wall: low, inwards: 1, width: high - low, d: d}
	if from == langevin.Right {
		w.wall, w.inwards = high, -1
	}
	w.start, w.v = w.distance(system.Start.X), w.inwards*v
	return w, ok && constant && d > 0 && elapsed > 0 && system.Start.Std == 0
}

func (w walled) distance(x float64) float64 { return w.inwards * (x - w.wall) }

// spread is D·t.
func (w walled) spread() float64 { return w.d * w.elapsed }

// free is the density that there would be without walls.
func (w walled) free(y float64) float64 {
	return Gaussian{Mean: w.start + w.v*w.elapsed, Std: math.Sqrt(2 * w.spread())}.At(y)
}

// integral integrates a density over distances from a to b, in pieces that resolve its width and the layers at the walls.
func (w walled) integral(density func(y float64) float64, a, b float64, nodes, weights []float64) (sum float64) {
	const reach = 12
	mean, std := w.start+w.v*w.elapsed, math.Sqrt(2*w.spread())
	a, b = max(a, 0, min(mean, w.width)-reach*std), min(b, w.width, max(mean, 0)+reach*std)
	for a < b {
		layer := max(w.d/math.Abs(w.v), min(a, w.width-a)/4)
		next := min(max(a+min(std, layer, w.width)/8, math.Nextafter(a, b)), b)
		for k, node := range nodes {
			sum += (next - a) * weights[k] * density(a+(next-a)*node)
		}
		a = next
	}
	return sum
}

func gaussLegendre(n int) (nodes, weights []float64) {
	nodes, weights = make([]float64, n), make([]float64, n)
	quad.Legendre{}.FixedLocations(nodes, weights, 0, 1)
	return nodes, weights
}

func (w walled) averages(density func(y float64) float64, grid histogram.Grid) histogram.Density {
	d := histogram.NewDensity(grid, w.t)
	nodes, weights := gaussLegendre(4)
	for i := range d.Values {
		a, b := w.distance(grid.Edge(i)), w.distance(grid.Edge(i+1))
		d.Values[i] = w.integral(density, min(a, b), max(a, b), nodes, weights) / grid.Width()
	}
	return d
}

// A Sediment is the [ClosedForm] beside one reflecting wall (Chandrasekhar, Rev. Mod. Phys. 15, 1, 1943).
type Sediment struct{ walled }

// Sedimentation returns the exact density at a time t after a point start, under constant v and
// D, with one end reflecting and the other open. It returns false for any other system.
func Sedimentation(system langevin.System, t float64) (Sediment, bool) {
	w, ok := newWalled(system, t, firstWall(system.Walls))
	return Sediment{w}, ok && system.Walls.Has(langevin.Reflecting) && system.Walls.Has(langevin.Open)
}

func firstWall(walls langevin.Walls) langevin.Side {
	if walls.Left.Kind == langevin.Open {
		return langevin.Right
	}
	return langevin.Left
}

// At implements [ClosedForm].
func (s Sediment) At(x float64) float64 { return s.density(s.distance(x)) }

// Density implements [ClosedForm].
func (s Sediment) Density(grid histogram.Grid) histogram.Density { return s.averages(s.density, grid) }

func (s Sediment) density(y float64) float64 {
	if y < 0 {
		return 0
	}
	z := (y + s.start + s.v*s.elapsed) / math.Sqrt(4*s.spread())
	image := s.free(y) * math.Exp(-y*s.start/s.spread())
	layer := math.Exp(s.v*y/s.d) * math.Erfc(z) / 2
	if z > 20 { // the two factors leave the range of float64, so take the asymptotic series of their product
		u := 1 / (2 * z * z)
		layer = image * math.Sqrt(s.spread()) / z * (1 - u*(1-3*u*(1-5*u*(1-7*u))))
	}
	return max(s.free(y)+image-s.v/s.d*layer, 0)
}

// An Absorbed is the [ClosedForm] beside one absorbing wall or between two
// (Redner, A Guide to First-Passage Processes, chapters 2 and 3).
type Absorbed struct {
	walled
	system langevin.System
}

// Absorption returns the exact density at a time t after a point start, under constant v and D,
// with one end absorbing and the other absorbing or open. It returns false for any other system.
func Absorption(system langevin.System, t float64) (Absorbed, bool) {
	w, ok := newWalled(system, t, firstWall(system.Walls))
	return Absorbed{w, system}, ok && system.Walls.Has(langevin.Absorbing) && !system.Walls.Has(langevin.Reflecting)
}

// At implements [ClosedForm].
func (a Absorbed) At(x float64) float64 { return a.density(a.distance(x)) }

// Density implements [ClosedForm].
func (a Absorbed) Density(grid histogram.Grid) histogram.Density { return a.averages(a.density, grid) }

// Survival is the share of the particles that is still inside.
func (a Absorbed) Survival() float64 {
	nodes, weights := gaussLegendre(6)
	return a.integral(a.density, 0, a.width, nodes, weights)
}

// ExitRate is the density of the time of exit through one wall, or 0 if there is none on that side.
func (a Absorbed) ExitRate(side langevin.Side) (rate float64) {
	w, _ := newWalled(a.system, a.t, side)
	switch {
	case side == langevin.None || math.IsInf(w.wall, 0):
		return 0
	case w.late():
		return w.d * w.modes(0, func(wave float64) float64 { return wave })
	}
	w.eachImage(func(shift float64) { rate += (w.start + 2*shift) * math.Exp(-shift*(shift+w.start)/w.spread()) })
	return w.free(0) * rate / w.elapsed
}

func (a Absorbed) density(y float64) (kept float64) {
	switch {
	case y <= 0 || y >= a.width:
		return 0
	case a.late():
		return max(a.modes(y, func(wave float64) float64 { return math.Sin(wave * y) }), 0)
	}
	// The chance that a bridge from the start to y misses the walls does not depend on the drift.
	a.eachImage(func(shift float64) {
		kept += math.Exp(-shift*(shift+y-a.start)/a.spread()) - math.Exp(-(shift+a.start)*(shift+y)/a.spread())
	})
	return a.free(y) * max(kept, 0)
}

// Up to late, two images on each side give all digits; from then on, seven modes do.
func (w walled) late() bool { return w.spread() > 0.1*w.width*w.width }

func (w walled) eachImage(visit func(shift float64)) {
	visit(0)
	for k := 1.0; k <= 2 && !math.IsInf(w.width, 1); k++ {
		visit(k * w.width)
		visit(-k * w.width)
	}
}

func (w walled) modes(y float64, shape func(wave float64) float64) (sum float64) {
	tilt := w.v * (y - w.start - w.v*w.elapsed/2) / (2 * w.d)
	for k := 1.0; k <= 7; k++ {
		wave := k * math.Pi / w.width
		sum += shape(wave) * math.Sin(wave*w.start) * math.Exp(tilt-wave*wave*w.spread())
	}
	return 2 * sum / w.width
}
