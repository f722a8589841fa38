; fault: an offset with bit 31 that was merged by an or is sign-extended
; severity: miscompile
; options: -mcpu=gfx900
; versions: 16 19 22 23
; witness: x = 0: loads from 0xffffffff80000000, not from 0x80000000
; upstream: none found
; pass: amdgpu-isel
; needs: G_(LOAD|[SZ]EXTLOAD|STORE|ATOMIC)
; needs: i64 (214[7-9]|21[5-9]\d|2[2-9]\d\d|3\d{3}|4[0-2]\d\d)\d{6}\b
; needs: V_ADDC_U32\w* .*-1,

define i32 @f(i16 %x) {
  %z = zext i16 %x to i64
  %p = inttoptr i64 %z to ptr addrspace(1)
  %q = getelementptr i8, ptr addrspace(1) %p, i64 2147483648
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}
