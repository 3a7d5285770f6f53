package kernel

import "math"

// Ops is the network kernels of one precision.
type Ops[T Float] struct {
	product    func(c, start, a, b []T, rows, panels, depth, cRow, cPanel, startRow, startPanel, aRow, aColumn, bRow, bPanel int)
	dots       func(c, start, a, b []T, rows, panels, cRow, startRow, aRow, aPanel, bPanel int)
	carry      func(y1, y2, z1, z2, f1, f2 []T)
	carryBack  func(g, g1, g2, z1, z2, f1, f2, f3 []T)
	transpose  func(dst, src []T, blocks, stride int)
	adam       func(weights, mean, square, gradient []T, beta1, beta2, rate, epsilon, keep T)
	mul        func(dst, a, b []T)
	addScaled  func(dst, a []T, scale T)
	addProduct func(dst, a, b []T)
	addTriple  func(dst, a, b, c []T, scale T)
	exp        func(dst, x []T)
	narrow     func(dst []T, src []float64)
	widen      func(dst []float64, src []T)
	prefetch   func(x []T)

	gelu, tanh, silu, softplus func(value, first, second, third, x []T)
}

func portableOps[T Float]() Ops[T] {
	return Ops[T]{
		product: productGo[T], dots: dotsGo[T], carry: carryGo[T], carryBack: carryBackGo[T], transpose: transposeGo[T], adam: adamGo[T],
		mul: mulGo[T], addScaled: addScaledGo[T], addProduct: addProductGo[T], addTriple: addTripleGo[T],
		exp: expGo[T], narrow: convertGo[T, float64], widen: convertGo[float64, T], prefetch: func([]T) {},
		gelu: activationGo[T](gelu), tanh: activationGo[T](tanh), silu: activationGo[T](silu), softplus: activationGo[T](softplus),
	}
}

// Mul sets dst to a·b.
func (o *Ops[T]) Mul(dst, a, b []T) {
	checkLengths(len(dst), len(a), len(b))
	o.mul(dst, a, b)
}

func mulGo[T Float](dst, a, b []T) {
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// AddScaled adds scale·a to dst.
func (o *Ops[T]) AddScaled(dst, a []T, scale T) {
	checkLengths(len(dst), len(a))
	o.addScaled(dst, a, scale)
}

func addScaledGo[T Float](dst, a []T, scale T) {
	for i := range dst {
		dst[i] += scale * a[i]
	}
}

// AddProduct adds a·b to dst.
func (o *Ops[T]) AddProduct(dst, a, b []T) {
	checkLengths(len(dst), len(a), len(b))
	o.addProduct(dst, a, b)
}

func addProductGo[T Float](dst, a, b []T) {
	for i := range dst {
		dst[i] += a[i] * b[i]
	}
}

// AddTriple adds scale·a·b·c to dst.
func (o *Ops[T]) AddTriple(dst, a, b, c []T, scale T) {
	checkLengths(len(dst), len(a), len(b), len(c))
	o.addTriple(dst, a, b, c, scale)
}

func addTripleGo[T Float](dst, a, b, c []T, scale T) {
	for i := range dst {
		dst[i] += scale * a[i] * b[i] * c[i]
	}
}

// Exp sets dst to exp(x). Results within a factor of two of the ends of the
// normal range may become 0 or +Inf.
func (o *Ops[T]) Exp(dst, x []T) {
	checkLengths(len(dst), len(x))
	o.exp(dst, x)
}

func expGo[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Exp(float64(x[i])))
	}
}

// Narrow converts from float64.
func (o *Ops[T]) Narrow(dst []T, src []float64) {
	checkLengths(len(dst), len(src))
	o.narrow(dst, src)
}

// Widen converts to float64.
func (o *Ops[T]) Widen(dst []float64, src []T) {
	checkLengths(len(dst), len(src))
	o.widen(dst, src)
}

func convertGo[To, From Float](dst []To, src []From) {
	for i := range dst {
		dst[i] = To(src[i])
	}
}

// Prefetch asks for x to be brought into cache, and does not wait.
func (o *Ops[T]) Prefetch(x []T) { o.prefetch(x) }

// AdamStep holds the scalars of one Adam update, with bias correction folded into Rate and Epsilon.
type AdamStep struct {
	Beta1, Beta2, Rate, Epsilon float64
	Keep                        float64 // the share of each weight that decay leaves
}

// Adam updates the running mean and mean square of the gradient, then the weights.
func (o *Ops[T]) Adam(weights, mean, square, gradient []T, s AdamStep) {
	checkLengths(len(weights), len(mean), len(square), len(gradient))
	o.adam(weights, mean, square, gradient, T(s.Beta1), T(s.Beta2), T(s.Rate), T(s.Epsilon), T(s.Keep))
}

func adamGo[T Float](weights, mean, square, gradient []T, beta1, beta2, rate, epsilon, keep T) {
	for i, g := range gradient {
		mean[i] = beta1*mean[i] + (1-beta1)*g
		square[i] = beta2*square[i] + (1-beta2)*(g*g)
		weights[i] = keep*weights[i] - rate*(mean[i]/(T(math.Sqrt(float64(square[i])))+epsilon))
	}
}
