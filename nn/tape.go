package nn

import (
	"math/rand/v2"
	"slices"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// chunkRows is the most samples that pass through the network together, few enough to stay in cache.
const chunkRows = 64

// cachedDepth is the most rows of a tape that one product sums over. Those of a narrow layer fall into few of the cache's sets.
const cachedDepth = 64

// sharedLines is the smallest product, in multiplications of a line, that repays sharing: about 10 µs.
const sharedLines = 1 << 15

// A tape takes a chunk of samples forward through a network, and keeps what the backward pass needs.
type tape[T kernel.Float] struct {
	*model[T]
	derivatives    []Derivative
	given          bool // the inputs come with their derivatives, so all of them have streams
	rows, capacity int
	records        []record[T] // one for each node
	dropping       bool

	// A tape with a team shares each product among its workers.
	team       *team.Team
	product    product[T]
	runProduct func(worker, task int) // made once, so that a step allocates nothing
}

// A record is one node on a tape. Its matrices are [stream][row][stride].
type record[T kernel.Float] struct {
	streams int // 1 where no differentiated input reaches the node
	sum     []T // x·W + b
	out     []T // after activation and dropout; the same memory as sum if sum is not needed again
	delta   []T // the loss's gradient in out, and then in sum

	slope, bend, third, mask []T // [row][stride]: the activation's derivatives, and dropout
}

// prepare sizes the tape for a chunk, keeping its memory if it can.
func (t *tape[T]) prepare(m *model[T], derivatives []Derivative, given bool, rows int) {
	if rows <= t.capacity && given == t.given && slices.Equal(derivatives, t.derivatives) {
		if rows != t.rows {
			t.rows = rows
			t.seedDerivatives()
		}
		return
	}
	defer t.seedDerivatives()
	*t = tape[T]{model: m, derivatives: slices.Clone(derivatives), given: given, rows: rows, capacity: rows, records: make([]record[T], len(m.nodes)), team: t.team}
	t.runProduct = t.multiplyPanels
	for i, n := range m.nodes {
		r, size := &t.records[i], rows*m.layers[i].stride
		r.streams = 1
		if given || slices.ContainsFunc(derivatives, n.holds) || slices.ContainsFunc(n.sources, func(s int) bool { return t.records[s].streams > 1 }) {
			r.streams = countStreams(derivatives)
		}
		r.sum = kernel.Aligned[T](r.streams * size)
		r.out = r.sum
		if n.isInput() {
			continue
		}
		r.delta = kernel.Aligned[T](r.streams * size)
		if n.Activation != Linear {
			r.slope = kernel.Aligned[T](size)
			if r.streams > 1 {
				r.out, r.bend, r.third = kernel.Aligned[T](r.streams*size), kernel.Aligned[T](size), kernel.Aligned[T](size)
			}
		}
		if n.Dropout > 0 {
			r.mask = kernel.Aligned[T](size)
		}
	}
}

func (n *node) holds(d Derivative) bool {
	return n.isInput() && d.Input >= n.offset && d.Input < n.offset+n.Width
}

// size is the number of elements in one stream of a node.
func (t *tape[T]) size(node int) int { return t.rows * t.layers[node].stride }

// row is one sample of one stream of a node's matrix.
func (t *tape[T]) row(node int, matrix []T, stream, row int) []T {
	return matrix[(stream*t.rows+row)*t.layers[node].stride:][:t.nodes[node].Width]
}

func (t *tape[T]) rowMajor(node int, matrix []T) kernel.Panels[T] {
	return kernel.Panels[T]{Data: matrix, Row: t.layers[node].stride, Panel: t.line}
}

func (t *tape[T]) strided(node int, matrix []T) kernel.Strided[T] {
	return kernel.Strided[T]{Data: matrix, Row: t.layers[node].stride, Column: 1}
}

// forward evaluates every layer. Dropout draws from random, and is off if that is nil.
func (t *tape[T]) forward(random *rand.PCG) {
	t.dropping = random != nil
	for i := range t.nodes {
		if t.nodes[i].isInput() {
			continue
		}
		t.multiply(i)
		t.activate(i)
		if r := &t.records[i]; t.dropping && r.mask != nil {
			drawMask(r.mask[:t.size(i)], t.nodes[i].Dropout, random)
			t.applyMask(i, r.out)
		}
	}
}

// seedDerivatives sets the derivative of each input in itself to 1.
func (t *tape[T]) seedDerivatives() {
	for i := range t.nodes {
		n, r, size := &t.nodes[i], &t.records[i], t.size(i)
		if !n.isInput() || r.streams == 1 {
			continue
		}
		clear(r.out)
		stream := 1
		for _, d := range t.derivatives {
			for row := 0; row < t.rows && n.holds(d); row++ {
				r.out[stream*size+row*t.layers[i].stride+d.Input-n.offset] = 1
			}
			stream += d.streams()
		}
	}
}

// multiply computes a node's sums. Only the value has a bias: its derivatives are zero.
func (t *tape[T]) multiply(node int) {
	l, sum := &t.layers[node], t.rowMajor(node, t.records[node].sum)
	valueStart, restStart := kernel.Panels[T]{Data: t.weights[l.bias:], Panel: t.line}, t.zeros
	for _, link := range l.links {
		t.multiplyRows(node, link, sum, valueStart, 0, t.rows)
		valueStart = sum
		if streams := t.records[link.source].streams; streams > 1 {
			rest := sum.From(t.rows, 0)
			t.multiplyRows(node, link, rest, restStart, t.rows, (streams-1)*t.rows)
			restStart = rest
		}
	}
}

// multiplyRows sets dst to start plus what a link makes of its source's rows from first on.
func (t *tape[T]) multiplyRows(node int, l link, dst, start kernel.Panels[T], first, rows int) {
	padded := t.layers[l.source].padded
	source := t.records[l.source].out[first*t.layers[l.source].stride:]
	if !l.thin {
		t.share(dst, start, t.strided(l.source, source), t.packed(t.weights, l.offset, padded), rows, t.layers[node].padded/t.line, t.nodes[l.source].Width)
		return
	}
	for unit := range t.nodes[node].Width {
		t.ops.Dots(dst, start, t.rowMajor(l.source, source), t.packed(t.transposed, l.offset, t.line).From(unit, 0), rows, padded/t.line)
		dst.Data, start.Data = dst.Data[1:], start.Data[1:]
	}
}

// A product is the arguments of the matrix kernel.
type product[T kernel.Float] struct {
	c, start, b         kernel.Panels[T]
	a                   kernel.Strided[T]
	rows, panels, depth int
	each                int // panels in a task
}

// share runs the matrix kernel. Workers divide it by panels, as they do the
// tiles, so each reads the weights that it updates.
func (t *tape[T]) share(c, start kernel.Panels[T], a kernel.Strided[T], b kernel.Panels[T], rows, panels, depth int) {
	if t.team == nil || rows*panels*depth < sharedLines {
		t.ops.Product(c, start, a, b, rows, panels, depth)
		return
	}
	t.product = product[T]{c, start, b, a, rows, panels, depth, min(max(panels/t.team.Size()/2, 1), tilePanels)}
	t.team.Run((panels-1)/t.product.each+1, t.runProduct)
}

func (t *tape[T]) multiplyPanels(_, task int) {
	p, first := &t.product, task*t.product.each
	t.ops.Product(p.c.From(0, first), p.start.From(0, first), p.a, p.b.From(0, first), p.rows, min(p.each, p.panels-first), p.depth)
}

func drawMask[T kernel.Float](mask []T, dropout float64, random *rand.PCG) {
	threshold, choices := uint64(dropout*(1<<32)), [2]T{T(1 / (1 - dropout)), 0}
	for i := 0; i < len(mask); i += 2 { // a stride is even
		word := random.Uint64()
		mask[i], mask[i+1] = choices[(word>>32-threshold)>>63], choices[(word&(1<<32-1)-threshold)>>63]
	}
}

func (t *tape[T]) applyMask(node int, matrix []T) {
	r, size := &t.records[node], t.size(node)
	for stream := range slices.Chunk(matrix[:r.streams*size], size) {
		t.ops.Mul(stream, stream, r.mask[:size])
	}
}

// backward leaves in each layer's delta the gradient in its sums. A node feeds one layer, so its delta is written once.
func (t *tape[T]) backward() {
	for i := range slices.Backward(t.nodes) {
		r := &t.records[i]
		if t.nodes[i].isInput() {
			continue
		}
		if t.dropping && r.mask != nil {
			t.applyMask(i, r.delta)
		}
		t.activateBackward(i)
		for _, link := range t.layers[i].links {
			if source := &t.records[link.source]; !t.nodes[link.source].isInput() {
				t.share(t.rowMajor(link.source, source.delta), t.zeros, t.strided(i, r.delta), t.packed(t.transposed, link.offset, t.layers[i].padded),
					source.streams*t.rows, t.layers[link.source].padded/t.line, t.nodes[i].Width)
			}
		}
	}
}

// addGradient sets dst to the chunk's gradient in one tile of the weights, or adds that to it. It overwrites spare, which has room for a tile.
func (t *tape[T]) addGradient(dst kernel.Panels[T], add bool, tile *tile, spare []T) {
	start, delta := t.zeros, t.rowMajor(tile.node, t.records[tile.node].delta).From(0, tile.panel)
	if add {
		start = dst
	}
	if tile.link == nil {
		t.ops.Product(dst, start, t.one, delta, 1, tile.panels, t.rows)
		return
	}
	from := tile.link.source
	source, depth := t.rowMajor(from, t.records[from].out[tile.row:]), t.records[from].streams*t.rows
	if !tile.link.thin {
		for first := 0; first < depth; first += cachedDepth {
			inputs := kernel.Strided[T]{Data: source.From(first, 0).Data, Row: 1, Column: source.Row}
			t.ops.Product(dst, start, inputs, delta.From(first, 0), tile.rows, tile.panels, min(cachedDepth, depth-first))
			start = dst
		}
		return
	}
	units, padded := t.nodes[tile.node].Width, t.pad(tile.rows)
	t.ops.Product(kernel.Panels[T]{Data: spare, Row: padded, Panel: t.line}, t.zeros, kernel.Strided[T]{Data: delta.Data, Row: 1, Column: delta.Row}, source, units, padded/t.line, depth)
	if !add {
		clear(t.column(dst, tile, 0))
	}
	for unit := range units {
		for row, value := range spare[unit*padded:][:tile.rows] {
			dst.Data[row*t.line+unit] += value
		}
	}
}
