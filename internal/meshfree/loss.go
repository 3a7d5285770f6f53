package meshfree

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/linalg"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// A loss is the residuals of one piece. Each is scaled to the relative error of
// the density that it would cause, so there are no weights to tune, and units do not matter.
type loss struct {
	*physics
	piece   *Piece
	start   *profile
	ring    bool // the piece goes all the way round
	random  *rand.Rand
	workers *team.Team

	slices    []*slice
	residuals []float64
	jacobian  linalg.Matrix
	spare     [][2]linalg.Matrix // for each worker
}

const (
	timeSlices              = 12
	leastPanels, mostPanels = 8, 28
	// leastShare is how far the mass may fall within a piece while errors still count relative to it.
	leastShare = 1e-3
	// vanished is the mass below which all counts as absorbed.
	vanished = 1e-15
)

// draw lays out new points, so that the network cannot learn the old ones by heart.
func (l *loss) draw() error {
	first, last := l.piece.rho(l.piece.From), l.piece.rho(l.piece.To)
	// The slices crowd towards both ends, as Chebyshev points do.
	places := []float64{0}
	for k := 1; k < timeSlices; k++ {
		even := (float64(k) + 0.6*(l.random.Float64()-0.5)) / timeSlices
		places = append(places, 0.3*even+0.7*(1-math.Cos(math.Pi*even))/2)
	}
	places = append(places, 1, 1)

	l.slices = []*slice{l.startSlice(first)}
	for k := 1; k <= timeSlices; k++ {
		s, err := l.equationSlice(first+(last-first)*places[k], last-first, (places[k+1]-places[k-1])/2)
		if err != nil {
			return err
		}
		l.slices = append(l.slices, s)
	}
	rows := 0
	for _, s := range l.slices {
		s.first, rows = rows, rows+len(s.weights)
	}
	l.residuals = make([]float64, rows)
	return nil
}

// layOut divides the extent into panels, and halves those that do not resolve the density.
func (l *loss) layOut(rho float64, density func(x []float64) []float64) (s *slice, x, weights []float64) {
	low, high := l.piece.extent(rho)
	breaks := []float64{low}
	for k := 1; k < leastPanels; k++ {
		breaks = append(breaks, low+(high-low)*(float64(k)+0.6*(l.random.Float64()-0.5))/leastPanels)
	}
	breaks = append(breaks, high)
	// A start that does not suit a wall grows a layer there, too thin at first for any panel to notice.
	for side, wall := range l.bounds() {
		if wall != low && wall != high {
			continue
		}
		inwards := float64(1 - 2*side)
		_, d, err := l.fields([]float64{wall + inwards*(high-low)/100}, l.piece.From)
		if err != nil {
			continue // the points will find that too
		}
		for depth := max(2*math.Sqrt(d[0]*max(l.piece.time(rho), l.piece.To/1e4)), (high-low)/1e4); depth < (high-low)/24; depth *= 3 {
			breaks = append(breaks, wall+inwards*depth)
		}
	}
	slices.Sort(breaks)
	for settled := false; !settled; {
		x, weights = gauss.place(breaks)
		values, before := density(x), len(breaks)
		limit := 1e-5 * slices.Max(values)
		for panel := before - 2; panel >= 0 && before < mostPanels; panel-- {
			if math.Abs(floats.Dot(gauss.highest, values[panel*order:][:order])) > limit {
				breaks = slices.Insert(breaks, panel+1, (breaks[panel]+breaks[panel+1])/2)
			}
		}
		settled = len(breaks) == before
	}
	s = &slice{panels: floats.SubTo(make([]float64, len(breaks)-1), breaks[1:], breaks[:len(breaks)-1])}
	return s, x, weights
}

func (l *loss) startSlice(rho float64) *slice {
	target := func(x []float64) []float64 {
		values := make([]float64, len(x))
		for i := range x {
			values[i] = l.start.at(x[i])
		}
		return values
	}
	s, x, weights := l.layOut(rho, target)
	s.inputs, s.target = l.piece.inputs(x, rho), target(x)
	norm := floats.Dot(l.start.Values, l.start.Values) * l.start.Grid.Width()
	for i, position := range x {
		factor, _ := l.piece.envelope(position, rho)
		s.envelopes, s.local, s.weights = append(s.envelopes, factor), append(s.local, form{constant: 1}), append(s.weights, math.Sqrt(weights[i]/norm))
	}
	return s
}

// equationSlice takes the range of ρ in the piece, and the slice's share of that.
func (l *loss) equationSlice(rho, span, share float64) (*slice, error) {
	p := l.piece
	s, x, weights := l.layOut(rho, func(x []float64) []float64 { return p.values(x, rho) })
	low, high := p.extent(rho)
	if s.ring = l.ring; s.ring {
		x = append(x, low, high)
	} else {
		s.closed = [2]bool{!slices.Contains(p.Absorbing, low), !slices.Contains(p.Absorbing, high)}
	}
	carried, diffusion, err := l.fields(x, p.time(rho))
	if err != nil {
		return nil, err
	}

	// The residuals count relative to the mass that is left, and to the length over which it is spread.
	density := p.values(x[:len(weights)], rho)
	mass := floats.Dot(weights, density)
	floats.Mul(density, density)
	length := min(max(mass*mass/floats.Dot(weights, density), (high-low)/100), high-low)
	mass = min(max(mass, leastShare*p.Mass), p.Mass)
	width, duration := p.Width.at(rho), 2*rho*span
	s.inputs = p.inputs(x, rho)
	for i, position := range x {
		factor, slope := p.envelope(position, rho)
		s.envelopes = append(s.envelopes, factor)
		if i >= len(weights) {
			s.local = append(s.local, form{constant: diffusion[i]})
			continue
		}
		perTime := 1 / (2 * rho * width)
		s.rate = append(s.rate, form{-p.Width.Slope * perTime, -(p.Centre.Slope + s.inputs[Inputs*i]*p.Width.Slope) * perTime, p.S.Slope / (2 * rho)})
		s.local = append(s.local, form{constant: carried[i] - diffusion[i]*slope, inZ: -diffusion[i] / width})
		// A wrong current moves mass for as long as the piece lasts, or until diffusion heals the damage.
		// Where diffusion is too slow to smooth them, the ripples of that current show more in the density.
		healing := diffusion[i] * min(l.start.at(position)/p.Mass, 1/length) / (high - low)
		ripple := min(math.Hypot(1, length/6/math.Sqrt(diffusion[i]*duration)), 20)
		s.weights = append(s.weights, math.Sqrt(share*weights[i]/length)*ripple/(1/duration+healing)/mass)
	}
	if s.ring || s.closed == [2]bool{true, true} {
		s.weights = append(s.weights, math.Sqrt(share)*duration/p.Mass)
	}
	if s.ring {
		s.weights = append(s.weights, math.Sqrt(share)*length/max(diffusion[len(x)-1], math.SmallestNonzeroFloat64)/p.Mass)
	}
	return s, nil
}

// Residuals implements [marquardt.Problem].
func (l *loss) Residuals(parameters []float64) []float64 {
	l.piece.Network.SetParameters(parameters)
	l.workers.Run(len(l.slices), func(_, k int) {
		s := l.slices[k]
		s.residuals(l.residuals[s.first:][:len(s.weights)], l.piece.Network)
	})
	return l.residuals
}

// Jacobian implements [marquardt.Problem].
func (l *loss) Jacobian(parameters []float64) linalg.Matrix {
	l.piece.Network.SetParameters(parameters)
	if l.jacobian.Rows < len(l.residuals) {
		l.jacobian = linalg.New(len(l.residuals)*5/4, len(parameters))
	}
	l.spare = slices.Grow(l.spare[:0], l.workers.Size())[:l.workers.Size()]
	l.workers.Run(len(l.slices), func(worker, k int) {
		s, spare := l.slices[k], &l.spare[worker]
		if rows := len(s.local); spare[0].Rows < rows {
			*spare = [2]linalg.Matrix{linalg.New(2*rows, len(parameters)), linalg.New(2*rows, len(parameters))}
		}
		s.jacobian(l.jacobian.Slice(s.first, len(s.weights)), spare[0], spare[1], l.piece.Network)
	})
	return l.jacobian.Slice(0, len(l.residuals))
}
