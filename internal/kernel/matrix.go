package kernel

import "unsafe"

// lineBytes is the width of a panel: one cache line, whatever the instruction set.
const lineBytes = 64

func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// Line is the number of columns in a panel.
func Line[T Float]() int { return lineBytes / sizeOf[T]() }

// Panels views a matrix whose columns come in panels of Line. Element (i, j)
// is Data[i*Row + j/Line*Panel + j%Line]: the matrix is row-major when Panel
// is Line, and packed panel by panel when Row is.
type Panels[T Float] struct {
	Data       []T
	Row, Panel int
}

// From returns the view that starts at the given row and panel.
func (p Panels[T]) From(row, panel int) Panels[T] {
	p.Data = p.Data[row*p.Row+panel*p.Panel:]
	return p
}

func (p Panels[T]) check(rows, panels int) {
	_ = p.Data[(rows-1)*p.Row+(panels-1)*p.Panel+Line[T]()-1]
}

// Strided views a matrix whose element (i, j) is Data[i*Row + j*Column].
type Strided[T Float] struct {
	Data        []T
	Row, Column int
}

// Product sets c = start + a·b, where c has the given rows and panels and a has
// depth columns. start may be c itself, or a single row with a stride of 0.
// No stride is negative and no size is zero.
func (o *Ops[T]) Product(c, start Panels[T], a Strided[T], b Panels[T], rows, panels, depth int) {
	c.check(rows, panels)
	start.check(rows, panels)
	b.check(depth, panels)
	_ = a.Data[(rows-1)*a.Row+(depth-1)*a.Column]
	size := sizeOf[T]()
	o.product(c.Data, start.Data, a.Data, b.Data, rows, panels, depth,
		size*c.Row, size*c.Panel, size*start.Row, size*start.Panel, size*a.Row, size*a.Column, size*b.Row, size*b.Panel)
}

func productGo[T Float](c, start, a, b []T, rows, panels, depth, cRow, cPanel, startRow, startPanel, aRow, aColumn, bRow, bPanel int) {
	size := sizeOf[T]()
	for panel := range panels {
		for column := 0; column < Line[T](); column += 8 {
			for row := range rows {
				sumEight((*[8]T)(c[(row*cRow+panel*cPanel)/size+column:]), (*[8]T)(start[(row*startRow+panel*startPanel)/size+column:]),
					a[row*aRow/size:], b[panel*bPanel/size+column:], depth, uint(aColumn/size), uint(bRow/size))
			}
		}
	}
}

// sumEight keeps its sums in registers. The check of bounds between its halves keeps
// the compiler from forming all eight products first, for which there are too few.
func sumEight[T Float](dst, start *[8]T, a, b []T, depth int, aStep, bStep uint) {
	s0, s1, s2, s3, s4, s5, s6, s7 := start[0], start[1], start[2], start[3], start[4], start[5], start[6], start[7]
	for i, j := uint(0), uint(0); depth > 0; depth, i, j = depth-1, i+aStep, j+bStep {
		x, y := a[i], (*[4]T)(b[j:j+4:j+4])
		s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
		y = (*[4]T)(b[j+4 : j+8 : j+8])
		s4, s5, s6, s7 = s4+x*y[0], s5+x*y[1], s6+x*y[2], s7+x*y[3]
	}
	dst[0], dst[1], dst[2], dst[3], dst[4], dst[5], dst[6], dst[7] = s0, s1, s2, s3, s4, s5, s6, s7
}

// Dots is [Ops.Product] for the first column of c alone. It takes that column of b as the first row of its transpose, and the depth in panels.
func (o *Ops[T]) Dots(c, start, a, transposed Panels[T], rows, panels int) {
	a.check(rows, panels)
	transposed.check(1, panels)
	_, _ = c.Data[(rows-1)*c.Row], start.Data[(rows-1)*start.Row]
	size := sizeOf[T]()
	o.dots(c.Data, start.Data, a.Data, transposed.Data, rows, panels, size*c.Row, size*start.Row, size*a.Row, size*a.Panel, size*transposed.Panel)
}

func dotsGo[T Float](c, start, a, b []T, rows, panels, cRow, startRow, aRow, aPanel, bPanel int) {
	size := sizeOf[T]()
	for row := range rows {
		sum := start[row*startRow/size]
		for panel := range panels {
			right := b[panel*bPanel/size:][:Line[T]()]
			var part T
			for i, left := range a[(row*aRow+panel*aPanel)/size:][:len(right)] {
				part += left * right[i]
			}
			sum += part
		}
		c[row*cRow/size] = sum
	}
}

// Transpose transposes each Line × Line block of src into dst, where the
// blocks lie stride elements apart. The two must not overlap.
func (o *Ops[T]) Transpose(dst, src []T, stride int) {
	block := Line[T]() * Line[T]()
	blocks := len(src) / block
	checkLengths(len(src), blocks*block)
	_ = dst[(blocks-1)*stride+block-1]
	o.transpose(dst, src, blocks, stride*sizeOf[T]())
}

func transposeGo[T Float](dst, src []T, blocks, stride int) {
	side := Line[T]()
	for block := range blocks {
		to, from := dst[block*stride/sizeOf[T]():], src[block*side*side:]
		for i := range side {
			for j, value := range from[i*side : (i+1)*side] {
				to[j*side+i] = value
			}
		}
	}
}

// Aligned returns n zeros that start on a cache line, so that no vector straddles two.
func Aligned[T Float](n int) []T {
	buffer := make([]T, n+Line[T]())
	skip := int(-uintptr(unsafe.Pointer(&buffer[0]))%lineBytes) / sizeOf[T]()
	return buffer[skip : skip+n : skip+n]
}
