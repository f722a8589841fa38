; fault: a vector of bfloat is returned with one element in each register
; severity: miscompile
; options: -mcpu=gfx900 -global-isel
; versions: 19 22
; fixed-in: 23
; witness: x = <1.0, 2.0, 3.0>: the second element is lost
; upstream: https://github.com/llvm/llvm-project/pull/175761
; pass: irtranslator
; needs: ret <\d+ x bfloat>

target triple = "amdgcn-amd-amdhsa"

define <3 x bfloat> @f(<3 x bfloat> %x) {
  ret <3 x bfloat> %x
}
