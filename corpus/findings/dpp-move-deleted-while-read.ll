; fault: a DPP move that is combined into one user is deleted, though a REG_SEQUENCE still reads it
; severity: miscompile
; options: -mcpu=gfx1150 -mattr=+wavefrontsize64,-real-true16
; versions: 22
; witness: a0 = 0xb408976f, a1 = 0x1968e7fc00000, lanes 0 and 1: expected 0xb408976f in lane 1, got 0
; upstream: https://github.com/llvm/llvm-project/pull/217902
; pass: gcn-dpp-combine
; needs: cause: .*wrong code
; needs: dpp\.i64

define { i64, i64 } @f(i64 inreg %a0, i64 inreg %a1) {
bb0:
  %v0 = call i64 @llvm.amdgcn.update.dpp.i64(i64 %a0, i64 %a1, i32 201, i32 15, i32 15, i1 true)
  %v1 = call i64 @llvm.amdgcn.icmp.i64.i64(i64 %v0, i64 %a0, i32 38)
  %v2 = call i64 @llvm.umax.i64(i64 %a0, i64 %v0)
  %v3 = call i64 @llvm.umin.i64(i64 %a0, i64 %v0)
  %v4 = sub i64 %v2, %v3
  %v5 = insertvalue { i64, i64 } poison, i64 %v1, 0
  %v6 = insertvalue { i64, i64 } %v5, i64 %v4, 1
  ret { i64, i64 } %v6
}

declare i64 @llvm.amdgcn.update.dpp.i64(i64, i64, i32, i32, i32, i1)
declare i64 @llvm.amdgcn.icmp.i64.i64(i64, i64, i32)
declare i64 @llvm.umax.i64(i64, i64)
declare i64 @llvm.umin.i64(i64, i64)
