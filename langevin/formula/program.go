package formula

import (
	"fmt"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/langevin"
)

// batch is the length of a register, short enough that a program's registers stay in the first-level cache.
const batch = 512

// The registers that no instruction owns.
const (
	xRegister = iota
	tRegister
	spareRegister
	resultRegister
	firstFreeRegister
)

// An instruction runs one kernel on registers. One that does not depend on x runs on a single element.
type instruction struct {
	run       func(dst, a, b []float64)
	dst, a, b int
	uniform   bool
}

// A program is a formula as a list of kernels.
type program struct {
	root         *node
	instructions []instruction
	registers    int
	memory       team.Scratch[[][]float64]
}

func compile(root *node) langevin.Field {
	switch coefficients, in := root.terms(); in {
	case nil:
		return langevin.Constant(coefficients[0])
	case position:
		return langevin.Polynomial(coefficients)
	}
	c := compiler{ofNode: map[*node]int{position: xRegister, clock: tRegister}, ofWork: map[string]int{}}
	c.full(root)
	p := &program{root: root, instructions: c.instructions}
	p.allocate()
	return p
}

// A compiler gives each distinct value a register of its own.
type compiler struct {
	instructions []instruction
	ofNode       map[*node]int
	ofWork       map[string]int
}

func (c *compiler) emit(name string, i instruction) int {
	work := fmt.Sprint(name, i.a, i.b)
	if _, done := c.ofWork[work]; !done {
		i.dst = firstFreeRegister + len(c.instructions)
		c.instructions, c.ofWork[work] = append(c.instructions, i), i.dst
	}
	return c.ofWork[work]
}

// full returns a register that holds the node at every position.
func (c *compiler) full(n *node) int {
	if n.ofX {
		return c.value(n)
	}
	return c.emit("fill", instruction{run: func(dst, a, _ []float64) { kernel.Fill(dst, a[0]) }, a: c.value(n), b: spareRegister})
}

func (c *compiler) value(n *node) int {
	if register, done := c.ofNode[n]; done {
		return register
	}
	argument := func(a *node) int {
		switch {
		case a == nil:
			return spareRegister
		case n.ofX:
			return c.full(a)
		}
		return c.value(a)
	}
	name, i := fmt.Sprint(n.coefficients), instruction{a: argument(n.a), b: argument(n.b), uniform: !n.ofX}
	if n.operation != nil {
		name, i.run = n.name, n.run
	} else {
		i.run = func(dst, a, _ []float64) { kernel.Polynomial(dst, a, n.coefficients) }
	}
	c.ofNode[n] = c.emit(name, i)
	return c.ofNode[n]
}

// allocate lets values share a register once the earlier one has been read for the last time.
func (p *program) allocate() {
	lastRead := map[int]int{}
	for k, i := range p.instructions {
		lastRead[i.a], lastRead[i.b] = k, k
	}
	var free []int
	given := []int{xRegister, tRegister, spareRegister, resultRegister}
	p.registers = firstFreeRegister
	for k, i := range p.instructions {
		if len(free) == 0 {
			free, p.registers = append(free, p.registers), p.registers+1
		}
		given, free = append(given, free[len(free)-1]), free[:len(free)-1]
		p.instructions[k] = instruction{i.run, given[i.dst], given[i.a], given[i.b], i.uniform}
		for _, read := range []int{i.a, i.b} {
			if read >= firstFreeRegister && lastRead[read] == k {
				free, lastRead[read] = append(free, given[read]), -1
			}
		}
	}
	p.instructions[len(p.instructions)-1].dst = resultRegister
}

// Eval implements [langevin.Field].
func (p *program) Eval(dst, x []float64, t float64) {
	memory := p.memory.Get()
	defer p.memory.Put(memory)
	for len(*memory) < p.registers {
		*memory = append(*memory, kernel.Aligned[float64](batch))
	}
	registers := *memory
	registers[tRegister][0] = t
	for len(x) > 0 {
		n := min(len(x), batch)
		registers[xRegister], registers[resultRegister] = x, dst
		for _, i := range p.instructions {
			size := n
			if i.uniform {
				size = 1
			}
			i.run(registers[i.dst][:size], registers[i.a][:size], registers[i.b][:size])
		}
		dst, x = dst[n:], x[n:]
	}
	registers[xRegister], registers[resultRegister] = nil, nil
}

// DependsOnTime implements [langevin.Field].
func (p *program) DependsOnTime() bool { return p.root.ofT }

// Derivative implements [langevin.Differentiable].
func (p *program) Derivative() langevin.Field { return compile(derivatives{}.of(p.root)) }
