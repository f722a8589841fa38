; fault: the cttz of a zero byte, which is poison, is packed unmasked over the other elements
; severity: miscompile
; options: -mcpu=gfx900
; versions: 14 16 19 22 23
; witness: x = <0, 0, 0, 1>: element 3 should be 0, got -1
; upstream: none found
; pass: amdgpu-isel
; needs: llvm\.ct[lt]z\.v\di(8|16)\(.*i1 true
; needs: ^reason: (element|the \d+ bytes)

define <4 x i8> @f(<4 x i8> %x) {
  %r = call <4 x i8> @llvm.cttz.v4i8(<4 x i8> %x, i1 true)
  ret <4 x i8> %r
}
