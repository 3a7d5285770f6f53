//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func candidates() []candidate {
	hasAVX2 := cpu.X86.HasAVX2 && cpu.X86.HasFMA
	return []candidate{
		{&avx512, hasAVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL},
		{&avx2, hasAVX2},
	}
}
