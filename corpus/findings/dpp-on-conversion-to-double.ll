; fault: a DPP move is combined into a conversion to double, which the ISA allows no DPP
; severity: verifier
; options: -mcpu=gfx904
; versions: 14 16 19 22 23
; upstream: https://github.com/llvm/llvm-project/pull/222216
; pass: gcn-dpp-combine
; needs: V_CVT_F64_\w+_dpp does not exist

define double @f(i32 %a0) {
bb0:
  %v0 = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %a0, i32 321, i32 15, i32 15, i1 true)
  %v1 = uitofp i32 %v0 to double
  ret double %v1
}

declare i32 @llvm.amdgcn.mov.dpp.i32(i32, i32, i32, i32, i1)
