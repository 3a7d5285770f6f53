package onnxgraph

func (v Value) apply(operator string, others ...Value) Value {
	return v.applyAs(v.element, operator, others)
}

func (v Value) applyAs(element Type, operator string, others []Value, attributes ...attribute) Value {
	return v.graph.node(operator, v.graph.newValue(element), append([]Value{v}, others...), attributes...)
}

// Scalar returns a constant of the type of v, which is a float.
func (v Value) Scalar(c float64) Value { return v.graph.Floats(v.element, []float64{c}) }

// Cast converts v. A float loses its fraction to become an integer.
func (v Value) Cast(to Type) Value {
	if to == v.element {
		return v
	}
	return v.applyAs(to, "Cast", nil, attribute{"to", int(to)})
}

// Add is v + w. Like all that take values element by element, it broadcasts.
func (v Value) Add(w Value) Value { return v.apply("Add", w) }

// Sub is v - w.
func (v Value) Sub(w Value) Value { return v.apply("Sub", w) }

// Mul is v·w.
func (v Value) Mul(w Value) Value { return v.apply("Mul", w) }

// Div is v/w.
func (v Value) Div(w Value) Value { return v.apply("Div", w) }

// Mod is the remainder of integers, with the sign of w.
func (v Value) Mod(w Value) Value { return v.apply("Mod", w) }

// Max is the larger of v and w.
func (v Value) Max(w Value) Value { return v.apply("Max", w) }

// Plus is v + c.
func (v Value) Plus(c float64) Value { return v.Add(v.Scalar(c)) }

// Times is v·c.
func (v Value) Times(c float64) Value { return v.Mul(v.Scalar(c)) }

// Over is v/c.
func (v Value) Over(c float64) Value { return v.Div(v.Scalar(c)) }

// AtLeast is the larger of v and c.
func (v Value) AtLeast(c float64) Value { return v.Max(v.Scalar(c)) }

// AtMost is the smaller of v and c.
func (v Value) AtMost(c float64) Value { return v.apply("Min", v.Scalar(c)) }

// Abs is |v|.
func (v Value) Abs() Value { return v.apply("Abs") }

// Sqrt is √v.
func (v Value) Sqrt() Value { return v.apply("Sqrt") }

// Exp is exp v.
func (v Value) Exp() Value { return v.apply("Exp") }

// Log is ln v.
func (v Value) Log() Value { return v.apply("Log") }

// Above is whether v > w.
func (v Value) Above(w Value) Value { return v.applyAs(Bool, "Greater", []Value{w}) }

// Within is whether low ≤ v ≤ high.
func (v Value) Within(low, high Value) Value {
	return v.applyAs(Bool, "LessOrEqual", []Value{high}).And(low.applyAs(Bool, "LessOrEqual", []Value{v}))
}

// And is whether both hold.
func (v Value) And(w Value) Value { return v.apply("And", w) }

// Choose is yes where v holds, and no elsewhere.
func (v Value) Choose(yes, no Value) Value { return v.applyAs(yes.element, "Where", []Value{yes, no}) }

// Softmax is that of each row.
func (v Value) Softmax() Value { return v.apply("Softmax") }

// Sum adds up each row of a matrix, which leaves one column.
func (v Value) Sum() Value { return v.apply("ReduceSum", v.graph.List(1)) }

// SumAway adds up along an axis, and drops it.
func (v Value) SumAway(axis int) Value {
	return v.applyAs(v.element, "ReduceSum", []Value{v.graph.List(axis)}, attribute{"keepdims", 0})
}

// RunningSum replaces each element of a matrix with the sum of its row up to and including it.
func (v Value) RunningSum() Value { return v.apply("CumSum", v.graph.Ints([]int{1})) }

// Columns are those from first up to end.
func (v Value) Columns(first, end int) Value {
	return v.apply("Slice", v.graph.List(first), v.graph.List(end), v.graph.List(1))
}

// Beside puts more columns after those of v.
func (v Value) Beside(others ...Value) Value {
	return v.applyAs(v.element, "Concat", others, attribute{"axis", 1})
}

// Gather replaces an axis with the shape of the indices, and picks along it.
func (v Value) Gather(axis int, indices Value) Value {
	return v.applyAs(v.element, "Gather", []Value{indices}, attribute{"axis", axis})
}

// Rows lists the rows in which a column of truth values holds.
func (v Value) Rows() Value {
	return v.applyAs(Int64, "NonZero", nil).Gather(0, v.graph.Ints([]int{0}))
}

// SetRows replaces the listed rows of a matrix with those of another.
func (v Value) SetRows(rows, with Value) Value {
	return v.apply("ScatterND", rows.apply("Unsqueeze", v.graph.List(1)), with)
}
