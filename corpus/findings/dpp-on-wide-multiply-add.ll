; fault: a DPP move is combined into V_MAD_U64_U32 or V_MAD_I64_I32, which have no such form
; severity: verifier
; options: -mcpu=gfx1200 -verify-machineinstrs
; versions: 22 23
; upstream: https://github.com/llvm/llvm-project/pull/222216
; pass: GCN DPP Combine
; pass: gcn-dpp-combine
; needs: V_MAD_(CO_|NC_)?[IU]64\w*_dpp

define i64 @f(i64 inreg %x) {
  %m = and i64 %x, 16777215
  %d = call i64 @llvm.amdgcn.update.dpp.i64(i64 %m, i64 %x, i32 320, i32 15, i32 15, i1 false)
  %r = mul i64 %d, %m
  ret i64 %r
}
