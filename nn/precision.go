package nn

// Precision returns the arithmetic that the network was built with.
func (n *Network) Precision() Precision { return n.precision }
