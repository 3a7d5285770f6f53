package nn

import (
	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// A model is the weights of a graph in the layout of the matrix kernel. Every
// width is padded with zeros to whole panels.
type model[T kernel.Float] struct {
	*graph
	ops    *kernel.Ops[T]
	line   int
	layers []layer // one for each node

	weights    []T
	transposed []T              // each link's transpose at the same offset, for the backward pass
	zeros      kernel.Panels[T] // of any size, since the strides are 0
	one        kernel.Strided[T]

	tapes team.Scratch[tape[T]]
}

// A layer is where a node's parameters lie in the weights.
type layer struct {
	padded int // the node's width
	stride int // between its rows on a tape
	bias   int
	links  []link
	tiles  []tile // in the order of their panels
}

// A link is the weights from one source into a layer, as [panel][source unit][line].
type link struct {
	source, offset int
	thin           bool // the layer fills so little of a panel that its products go unit by unit
}

// A tile is a part of one link, or of a bias, that is small enough to stay in
// cache from the computing of its gradient to its update.
type tile struct {
	node          int
	link          *link // nil for the bias, which is one row
	row, rows     int
	panel, panels int
}

const tileRows, tilePanels = 256, 4

func newModel[T kernel.Float](g *graph) *model[T] {
	m := &model[T]{graph: g, ops: kernel.For[T](), line: kernel.Line[T](), layers: make([]layer, len(g.nodes))}
	m.zeros.Data, m.one.Data = make([]T, m.line), []T{1}
	size := 0
	for i, n := range g.nodes {
		l := &m.layers[i]
		l.padded = m.pad(n.Width)
		if l.stride = l.padded; l.padded%(8*m.line) == 0 { // such rows would all compete for the same few sets of the cache
			l.stride += m.line
		}
		if n.isInput() {
			continue
		}
		l.bias, l.links = size, make([]link, len(n.sources))
		size += l.padded
		for k, source := range n.sources {
			l.links[k] = link{source, size, n.Activation == Linear && n.Width <= m.line/4 && !g.nodes[source].isInput() && g.nodes[source].Width > m.line}
			size += m.layers[source].padded * l.padded
		}
		m.addTiles(i)
	}
	m.weights, m.transposed = kernel.Aligned[T](size), kernel.Aligned[T](size)
	return m
}

func (m *model[T]) pad(n int) int { return (n + m.line - 1) / m.line * m.line }

func (m *model[T]) addTiles(node int) {
	l := &m.layers[node]
	for panel := 0; panel*m.line < l.padded; panel += tilePanels {
		panels := min(tilePanels, l.padded/m.line-panel)
		l.tiles = append(l.tiles, tile{node, nil, 0, 1, panel, panels})
		for k, link := range l.links {
			for row, rows := 0, m.nodes[link.source].Width; row < rows; row += tileRows {
				l.tiles = append(l.tiles, tile{node, &l.links[k], row, min(tileRows, rows-row), panel, panels})
			}
		}
	}
}

func (m *model[T]) eachTile(visit func(*tile)) {
	for _, l := range m.layers {
		for i := range l.tiles {
			visit(&l.tiles[i])
		}
	}
}

// packed views the matrix with the given rows that starts at offset in buffer.
func (m *model[T]) packed(buffer []T, offset, rows int) kernel.Panels[T] {
	return kernel.Panels[T]{Data: buffer[offset:], Row: m.line, Panel: rows * m.line}
}

// view finds a tile in a buffer that is laid out as the weights are.
func (m *model[T]) view(buffer []T, t *tile) kernel.Panels[T] {
	if t.link == nil {
		return m.packed(buffer, m.layers[t.node].bias, 1).From(0, t.panel)
	}
	return m.packed(buffer, t.link.offset, m.layers[t.link.source].padded).From(t.row, t.panel)
}

// column is one panel of a tile, which is contiguous.
func (m *model[T]) column(view kernel.Panels[T], t *tile, panel int) []T {
	return view.Data[panel*view.Panel:][:t.rows*m.line]
}

// transpose brings a tile's transposed copy up to date. No gradient flows into inputs, so their links have none.
func (m *model[T]) transpose(t *tile) {
	if t.link == nil || m.nodes[t.link.source].isInput() {
		return
	}
	from, to := m.view(m.weights, t), m.packed(m.transposed, t.link.offset, m.layers[t.node].padded)
	for panel := range t.panels {
		blocks := from.From(0, panel).Data[:m.pad(t.rows)*m.line]
		m.ops.Transpose(to.From((t.panel+panel)*m.line, t.row/m.line).Data, blocks, to.Panel)
	}
}

// pairUp calls visit with each stretch of a buffer in the weights' layout, and the same stretch in the public order.
func (m *model[T]) pairUp(buffer []T, public []float64, visit func(packed []T, public []float64)) {
	for i, n := range m.nodes {
		row := func(matrix kernel.Panels[T]) {
			for column := 0; column < n.Width; column += m.line {
				count := min(m.line, n.Width-column)
				visit(matrix.From(0, column/m.line).Data[:count], public[column:][:count])
			}
			public = public[n.Width:]
		}
		for _, link := range m.layers[i].links {
			for unit := range m.nodes[link.source].Width {
				row(m.packed(buffer, link.offset, m.layers[link.source].padded).From(unit, 0))
			}
		}
		if !n.isInput() {
			row(m.packed(buffer, m.layers[i].bias, 1))
		}
	}
}

func (m *model[T]) unpack(buffer []T) []float64 {
	values := make([]float64, m.graph.parameters)
	m.pairUp(buffer, values, func(packed []T, public []float64) { m.ops.Widen(public, packed) })
	return values
}

func (m *model[T]) parameters() []float64 { return m.unpack(m.weights) }

func (m *model[T]) setParameters(values []float64) {
	m.pairUp(m.weights, values, m.ops.Narrow)
	m.eachTile(m.transpose)
}

// evaluate runs the network on x, and writes the given nodes side by side into dst, stream after stream.
func (m *model[T]) evaluate(dst, x []float64, derivatives []Derivative, nodes []int) {
	const workerProducts = 1 << 22 // the fewest multiplications that repay starting a worker
	samples, width := len(x)/m.inputs, 0
	for _, i := range nodes {
		width += m.nodes[i].Width
	}
	workers := team.New(int(min(int64(team.Size(0)), 1+int64(samples)*int64(len(m.weights))/workerProducts)))
	defer workers.Close()
	workers.Run((samples+chunkRows-1)/chunkRows, func(_, chunk int) {
		t := m.tapes.Get()
		defer m.tapes.Put(t)
		first := chunk * chunkRows
		t.prepare(m, derivatives, false, min(chunkRows, samples-first))
		for row := range t.rows {
			t.load(row, x[(first+row)*m.inputs:][:m.inputs])
		}
		t.forward(nil)
		for stream := range countStreams(derivatives) {
			to := dst[(stream*samples+first)*width:]
			for row := range t.rows {
				for _, i := range nodes {
					from := t.row(i, t.records[i].out, stream, row)
					m.ops.Widen(to[:len(from)], from)
					to = to[len(from):]
				}
			}
		}
	})
}
