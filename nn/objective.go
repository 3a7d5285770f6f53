package nn

// An Objective is a loss on numbered samples. Its functions are called from
// several goroutines at once, and must not keep their slices.
type Objective struct {
	// Input writes the inputs of a sample.
	Input func(dst []float64, sample int)
	// Derivatives lists those that Loss needs.
	Derivatives []Derivative
	// InputDerivatives, if not nil, may change the derivatives of a sample's inputs, from which
	// the chain rule gives those of its outputs. First[k] starts as 1 in the input of the k-th
	// derivative and all else as 0. It serves for inputs that are functions of x, such as sin x,
	// and to spare derivatives: adding c to Second[k][j] adds c·∂u/∂xⱼ to the outputs' Second[k].
	InputDerivatives func(input Jet, sample int)
	// Loss returns the loss of one sample, and writes its derivative in each
	// part of output to the same part of gradient, which starts as zeros.
	Loss func(gradient, output Jet, sample int) float64
}

// SquaredError is the mean of (output - target)² over the outputs, for samples numbered as the rows are.
func SquaredError(inputs, targets [][]float64) Objective {
	checkLength("targets", len(targets), len(inputs))
	return Objective{
		Input: func(dst []float64, sample int) {
			checkLength("inputs", len(inputs[sample]), len(dst))
			copy(dst, inputs[sample])
		},
		Loss: func(gradient, output Jet, sample int) (sum float64) {
			checkLength("targets", len(targets[sample]), len(output.Value))
			share := 1 / float64(len(output.Value))
			for i, target := range targets[sample] {
				miss := output.Value[i] - target
				gradient.Value[i] = 2 * share * miss
				sum += miss * miss
			}
			return sum * share
		},
	}
}

// Range lists the samples from first up to, but not including, end.
func Range(first, end int) []int {
	samples := make([]int, max(end-first, 0))
	for i := range samples {
		samples[i] = first + i
	}
	return samples
}
