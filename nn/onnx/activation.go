package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/driftwell-sci/driftwell/internal/onnxread"
	"github.com/driftwell-sci/driftwell/nn"
)

// A curve is a function of one number, known by its values at the probes. Exporters
// spell an activation in many ways, and all the spellings have the same curve.
type curve struct {
	values    [probes]float64
	operators []string // that it is made of
}

const probes = 161

// probe is dense around 0, and reaches ±10⁴.
func probe(i int) float64 { return math.Sinh(float64(i-probes/2) / 8) }

var errApproximateGELU = errors.New("the tanh approximation of GELU is not supported: Gelu must be exact")

func elementwise(node onnxread.Node, inputs []value) (value, error) {
	if approximation := node.Texts["approximate"]; approximation != "" && approximation != "none" {
		return value{}, errApproximateGELU
	}
	for i := 0; node.Operator == "Add" && i < 2; i++ {
		if sums, bias := inputs[i], inputs[1-i]; sums.branch != nil && sums.curve == nil && sums.branch.endsInSums() && bias.branch == nil {
			return sums.branch.biased(bias.constant, 1)
		}
	}
	result := value{curve: &curve{operators: []string{node.Operator}}}
	for _, input := range inputs {
		switch {
		case input.branch == nil && len(input.constant.Values) == 1:
		case input.branch == nil:
			return value{}, errors.New("a constant of several numbers can only be a layer's weights or bias")
		case result.branch != nil && result.branch != input.branch:
			return value{}, errors.New("it combines different layers, as a skip connection does")
		default:
			result.branch = input.branch
		}
		if input.curve != nil {
			result.curve.operators = slices.Compact(slices.Sorted(slices.Values(append(result.curve.operators, input.curve.operators...))))
		}
	}
	operator, _ := onnxread.ElementwiseOperator(node.Operator)
	arguments := make([]float64, len(inputs))
	for i := range probes {
		for k, input := range inputs {
			arguments[k] = input.atProbe(i)
		}
		result.curve.values[i] = operator.Apply(arguments)
	}
	if result.branch == nil {
		return value{constant: onnxread.Tensor{Values: result.curve.values[:1]}}, nil
	}
	return result, nil
}

func (v value) atProbe(i int) float64 {
	switch {
	case v.branch == nil:
		return v.constant.Values[0]
	case v.curve == nil:
		return probe(i)
	}
	return v.curve.values[i]
}

func (c *curve) activation() (nn.Activation, error) {
	for _, activation := range []nn.Activation{nn.Linear, nn.GELU, nn.Tanh, nn.SiLU, nn.Softplus} {
		unit, err := nn.New(nn.Dense(1, nn.Layer{Width: 1, Activation: activation}), nn.Options{Precision: nn.Float64})
		if err != nil {
			return "", err
		}
		unit.SetParameters([]float64{1, 0})
		if c.follows(func(x float64) float64 {
			var y [1]float64
			unit.Predict(y[:], []float64{x})
			return y[0]
		}) {
			return activation, nil
		}
	}
	if c.follows(approximateGELU) {
		return "", errApproximateGELU
	}
	return "", fmt.Errorf("the activation made of %s is unsupported: it is not GELU, Tanh, SiLU or Softplus", strings.Join(c.operators, ", "))
}

func approximateGELU(x float64) float64 {
	return x * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))) / 2
}

// follows allows for constants that were rounded to float32.
func (c *curve) follows(f func(float64) float64) bool {
	for i, got := range c.values {
		if want := f(probe(i)); !(math.Abs(got-want) <= 1e-6*(1+math.Abs(want))) {
			return false
		}
	}
	return true
}
