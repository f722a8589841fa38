; fault: before GFX8 a half that is only moved or negated is converted, which flushes or quiets it
; severity: miscompile
; options: -mcpu=kabini -O0
; versions: 14 16 19 22
; fixed-in: 23
; witness: x = 1: expected 0x8001, got 0x8000
; upstream: https://github.com/llvm/llvm-project/pull/177419
; pass: amdgpu-isel
; needs: ^target: gfx[67] 
; needs: "denormal-fp-math"|^reason: .*signalling
; needs: V_CVT_F16_F32

define i16 @f(i16 %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %h = bitcast i16 %x to half
  %n = fneg half %h
  %r = bitcast half %n to i16
  ret i16 %r
}
