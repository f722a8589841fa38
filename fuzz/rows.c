#include "fuzz/rows.h"

#define SCALARS "w d h y t f q"
#define INTEGERS SCALARS " v V B X"
#define NATIVE "w d h y v V"
#define SHIFTS "ww dw dd hh hw yy tw fw qw vv VV BB XX"
#define WIDENINGS "wb wh dw dh db hb wy hy dy wt df fw th qd qw Vv"
#define COUNTS "ww wd dd hh yy tt wq vv"
#define WRAP (MIR_NUW | MIR_NSW)

#define FAST FLAGS_FAST_MATH
#define FLOATS "w d h v V"
#define PACKED "w d h8 v9"
#define UNPACKED "w d h8"
#define SALU "w+salu-float h+salu-float"
#define FROM_INTEGERS "ww dw hh wd dd hw wh dh wy wb hb db vv VV"
#define TO_INTEGERS "ww wd hh dw dd hw wh dh yw vv VV"
#define IEEE_2019 "w12 d12 h12 v12"

// One type in each address space that can be written, and in each that can be read.
#define SHARED(type) type "p " type "g7 " type "l "
#define WRITABLE(type) SHARED(type) type "r "
#define READABLE(type) WRITABLE(type) type "k "
#define WIDE "dp dg7 dl Vp Vl pp up7 ug7 xp xg7 xl7 dr+enable-flat-scratch xr+enable-flat-scratch "
#define ANY_SIZE(SPACES)                                                                           \
  SPACES("w")                                                                                      \
  SPACES("d")                                                                                      \
  SPACES("h")                                                                                      \
  SPACES("y")                                                                                      \
  SPACES("v") SPACES("V") SPACES("u") SPACES("x") "tp fp Bp Xp Xl qp pp "                          \
                                                  "lp "
#define ATOMIC SHARED("w") SHARED("d")
#define FLOAT_MINMAX_ATOMIC "wl dl wp+atomic-fmin-fmax-global-f32 dp+atomic-fmin-fmax-global-f64"
#define FLOAT_ADD_ATOMIC "wl8 wp+atomic-fadd-rtn-insts wg+flat-atomic-fadd-f32-inst"

// clang-format off
const Row operation_rows[] = {
  {"G_ADD",      FAMILY_ADD, 6, "T=TT",   INTEGERS, "w d12", "w h8 v9 d+lshl-add-u64-inst", WRAP},
  {"G_SUB",      FAMILY_ADD, 4, "T=TT",   INTEGERS, "w d12", "w h8 v9", WRAP},
  {"G_UADDO",    FAMILY_ADD, 2, "Tc=TT",  "w d h y", "w", "w", 0},
  {"G_USUBO",    FAMILY_ADD, 2, "Tc=TT",  "w d h y", "w", "w", 0},
  {"G_UADDE",    FAMILY_ADD, 2, "Tc=TTc", "w d y", "w", "w", 0},
  {"G_USUBE",    FAMILY_ADD, 2, "Tc=TTc", "w d y", "w", "w", 0},

  {"G_UADDSAT",  FAMILY_SATURATE, 1, "T=TT", NATIVE " t", "", "w8 h8 v9", 0},
  {"G_USUBSAT",  FAMILY_SATURATE, 1, "T=TT", NATIVE " t", "", "w8 h8 v9", 0},
  {"G_SADDSAT",  FAMILY_SATURATE, 1, "T=TT", NATIVE " t", "", "w9 h9 v9", 0},
  {"G_SSUBSAT",  FAMILY_SATURATE, 1, "T=TT", NATIVE " t", "", "w9 h9 v9", 0},

  {"G_MUL",      FAMILY_MUL, 5, "T=TT", INTEGERS, "w d12", "w h8 v9", WRAP},
  {"G_UMULH",    FAMILY_MUL, 2, "T=TT", "w d h y", "w9", "w", 0},
  {"G_SMULH",    FAMILY_MUL, 1, "T=TT", "w h y", "w9", "w", 0},
  {"G_AMDGPU_MAD_U64_U32", FAMILY_MUL, 1, "Tc=wwT", "d7", "", "d7", 0},
  {"G_AMDGPU_MAD_I64_I32", FAMILY_MUL, 1, "Tc=wwT", "d7", "", "d7", 0},

  {"G_AND",      FAMILY_LOGIC, 6, "T=TT", INTEGERS " b", "w d v", "w h8 v c", 0},
  {"G_OR",       FAMILY_LOGIC, 6, "T=TT", INTEGERS " b", "w d v", "w h8 v c", MIR_DISJOINT},
  {"G_XOR",      FAMILY_LOGIC, 6, "T=TT", INTEGERS " b", "w d v", "w h8 v c", 0},

  {"G_SHL",      FAMILY_SHIFT, 4, "T=TA",  SHIFTS, "ww dw", "ww dw hh8 vv9", WRAP},
  {"G_LSHR",     FAMILY_SHIFT, 4, "T=TA",  SHIFTS, "ww dw", "ww dw hh8 vv9", MIR_EXACT},
  {"G_ASHR",     FAMILY_SHIFT, 3, "T=TA",  SHIFTS, "ww dw", "ww dw hh8 vv9", MIR_EXACT},
  {"G_FSHR",     FAMILY_SHIFT, 1, "T=TTR", NATIVE, "", "w", 0},
  {"G_FSHL",     FAMILY_SHIFT, 1, "T=TTR", NATIVE, "", "", 0},
  {"G_ROTR",     FAMILY_SHIFT, 1, "T=TR",  "w d h y", "", "", 0},
  {"G_ROTL",     FAMILY_SHIFT, 1, "T=TR",  "w d h y", "", "", 0},

  {"G_SMIN",     FAMILY_MINMAX, 2, "T=TT", INTEGERS, "w", "w h8 v9", 0},
  {"G_SMAX",     FAMILY_MINMAX, 2, "T=TT", INTEGERS, "w", "w h8 v9", 0},
  {"G_UMIN",     FAMILY_MINMAX, 2, "T=TT", INTEGERS, "w", "w h8 v9", 0},
  {"G_UMAX",     FAMILY_MINMAX, 2, "T=TT", INTEGERS, "w", "w h8 v9", 0},
  {"G_ABS",      FAMILY_MINMAX, 1, "T=T",  NATIVE " t", "w", "", 0},
  {"G_AMDGPU_SMED3", FAMILY_MINMAX, 1, "T=TTT", "", "", "w h9", 0},
  {"G_AMDGPU_UMED3", FAMILY_MINMAX, 1, "T=TTT", "", "", "w h9", 0},

  {"G_ICMP",     FAMILY_COMPARE, 5, "c=PTT", SCALARS " p l", "w l", "w d h8 p l", MIR_SAMESIGN},
  {"G_ICMP",     FAMILY_COMPARE, 1, "c=ETT", "", "d8 p8", "", 0},
  {"G_SELECT",   FAMILY_COMPARE, 5, "T=cTT", INTEGERS " b p l", "w d h v p l", "w h v l", 0},

  {"G_ZEXT",     FAMILY_EXTEND, 3, "T=U", WIDENINGS, "wb wh dw dh db", "wb wh", MIR_NNEG},
  {"G_SEXT",     FAMILY_EXTEND, 3, "T=U", WIDENINGS, "wb wh dw dh db", "wb wh", 0},
  {"G_ANYEXT",   FAMILY_EXTEND, 1, "T=U", WIDENINGS, "wb wh dw dh", "wb wh", 0},
  {"G_TRUNC",    FAMILY_EXTEND, 3, "U=T", WIDENINGS, "wb wh dw dh db hb", "wb wh dw dh db hb", WRAP},
  {"G_SEXT_INREG", FAMILY_EXTEND, 2, "T=TI", NATIVE, "w d", "w", 0},

  {"G_UBFX",     FAMILY_BITFIELD, 1, "T=TOW", "ww dw", "", "ww", 0},
  {"G_SBFX",     FAMILY_BITFIELD, 1, "T=TOW", "ww dw", "", "ww", 0},

  {"G_CTPOP",    FAMILY_BITS, 1, "T=U", COUNTS, "ww wd", "ww", 0},
  {"G_CTLZ",     FAMILY_BITS, 1, "T=U", COUNTS, "", "", 0},
  {"G_CTTZ",     FAMILY_BITS, 1, "T=U", COUNTS, "", "", 0},
  {"G_CTLZ_ZERO_UNDEF", FAMILY_BITS, 1, "T=U", COUNTS, "ww wd", "ww", 0},
  {"G_CTTZ_ZERO_UNDEF", FAMILY_BITS, 1, "T=U", COUNTS, "ww wd", "ww", 0},
  {"G_AMDGPU_FFBH_U32", FAMILY_BITS, 1, "T=U", "", "ww wd", "ww", 0},
  {"G_AMDGPU_FFBL_B32", FAMILY_BITS, 1, "T=U", "", "ww wd", "ww", 0},
  {"G_BSWAP",    FAMILY_BITS, 1, "T=T", "w d h f v V", "", "w h8 v8", 0},
  {"G_BITREVERSE", FAMILY_BITS, 1, "T=T", NATIVE " t", "w d", "w", 0},

  {"G_MERGE_VALUES",   FAMILY_MERGE, 2, "T=UU", "dw wh hy qd", "dw", "dw", 0},
  {"G_UNMERGE_VALUES", FAMILY_MERGE, 2, "UU=T", "dw wh hy qd vh Vw Xv", "dw", "dw", 0},
  {"G_BUILD_VECTOR",   FAMILY_MERGE, 2, "T=UU", "vh Vw", "vh9", "vh9", 0},
  {"G_BUILD_VECTOR",   FAMILY_MERGE, 1, "T=UUUU", "By Xh", "", "", 0},
  {"G_BUILD_VECTOR_TRUNC", FAMILY_MERGE, 1, "T=UU", "", "vw9", "vw9", 0},
  {"G_CONCAT_VECTORS", FAMILY_MERGE, 1, "T=UU", "Xv", "", "", 0},
  {"G_BITCAST",  FAMILY_MERGE, 2, "T=U", "wv vw dV Vd wB Bw dX Xd VX", "wv vw", "wv vw", 0},

  {"G_PTR_ADD",  FAMILY_POINTER, 3, "T=TU", "pd lw", "pd lw", "pd lw", MIR_NUW},
  {"G_INTTOPTR", FAMILY_POINTER, 1, "T=U", "pd lw", "pd lw", "pd lw", 0},
  {"G_PTRTOINT", FAMILY_POINTER, 1, "U=T", "pd lw", "pd lw", "pd lw", 0},

  {"G_FREEZE",   FAMILY_UNDEF, 2, "T=T", NATIVE " b", "w d h v", "w d h v c", 0},
  {"G_IMPLICIT_DEF", FAMILY_UNDEF, 1, "T=", NATIVE, "w d v", "w d v", 0},

  {"G_SADDO",    FAMILY_LOWERED, 1, "Tc=TT", "w d h y", "", "", 0},
  {"G_SSUBO",    FAMILY_LOWERED, 1, "Tc=TT", "w d h y", "", "", 0},
  {"G_UMULO",    FAMILY_LOWERED, 1, "Tc=TT", "w d h y t", "", "", 0},
  {"G_SMULO",    FAMILY_LOWERED, 1, "Tc=TT", "w d h y t", "", "", 0},
  {"G_USHLSAT",  FAMILY_LOWERED, 1, "T=TA", NATIVE, "", "", 0},
  {"G_SSHLSAT",  FAMILY_LOWERED, 1, "T=TA", NATIVE, "", "", 0},
  {"G_PTRMASK",  FAMILY_LOWERED, 1, "T=TU", "pd lw", "pd lw", "pd lw", 0},

  {"G_UDIV",     FAMILY_DIVIDE, 1, "T=TD", "w d h y v", "", "", MIR_EXACT},
  {"G_SDIV",     FAMILY_DIVIDE, 1, "T=TD", "w d h y v", "", "", MIR_EXACT},
  {"G_UREM",     FAMILY_DIVIDE, 1, "T=TD", "w d h y v", "", "", 0},
  {"G_SREM",     FAMILY_DIVIDE, 1, "T=TD", "w d h y v", "", "", 0},

  {"G_EXTRACT_VECTOR_ELT", FAMILY_VECTOR, 1, "U=TK",  "vh Vw By Xh", "", "", 0},
  {"G_INSERT_VECTOR_ELT",  FAMILY_VECTOR, 1, "T=TUK", "vh Vw By Xh", "", "", 0},
  {"G_SHUFFLE_VECTOR",     FAMILY_VECTOR, 1, "T=UUM", "vv VV BB XX Xv vX", "", "", 0},

  {"mul.u24",    FAMILY_INTRINSIC, 2, "T=@ww",  "w d", "", "w d", 0},
  {"mul.i24",    FAMILY_INTRINSIC, 2, "T=@ww",  "w d", "", "w d", 0},
  {"mulhi.u24",  FAMILY_INTRINSIC, 1, "T=@TT",  "w", "", "w", 0},
  {"mulhi.i24",  FAMILY_INTRINSIC, 1, "T=@TT",  "w", "", "w", 0},
  {"ubfe",       FAMILY_INTRINSIC, 1, "T=@TOW", "ww", "", "ww", 0},
  {"sbfe",       FAMILY_INTRINSIC, 1, "T=@TOW", "ww", "", "ww", 0},
  {"sffbh",      FAMILY_INTRINSIC, 1, "T=@T",   "w", "", "w", 0},
  {"perm",       FAMILY_INTRINSIC, 1, "T=@TTT", "w8", "", "w8", 0},
  {"alignbyte",  FAMILY_INTRINSIC, 1, "T=@TTR", "w", "", "w", 0},
  {"lerp",       FAMILY_INTRINSIC, 1, "T=@TTT", "w", "", "w", 0},
  {"sad.u8",     FAMILY_INTRINSIC, 1, "T=@TTT", "w", "", "w", 0},
  {"sad.hi.u8",  FAMILY_INTRINSIC, 1, "T=@TTT", "w", "", "w", 0},
  {"sad.u16",    FAMILY_INTRINSIC, 1, "T=@TTT", "w", "", "w", 0},
  {"msad.u8",    FAMILY_INTRINSIC, 1, "T=@TTT", "w", "", "w", 0},
  {"cvt.pk.u16", FAMILY_INTRINSIC, 1, "T=@ww",  "v", "", "v", 0},
  {"cvt.pk.i16", FAMILY_INTRINSIC, 1, "T=@ww",  "v", "", "v", 0},
  {"udot2",      FAMILY_INTRINSIC, 1, "T=@vvTZ", "w+dot2-insts", "", "w+dot2-insts", 0},
  {"sdot2",      FAMILY_INTRINSIC, 1, "T=@vvTZ", "w+dot2-insts", "", "w+dot2-insts", 0},
  {"udot4",      FAMILY_INTRINSIC, 1, "T=@TTTZ", "w+dot7-insts", "", "w+dot7-insts", 0},
  {"sdot4",      FAMILY_INTRINSIC, 1, "T=@TTTZ", "w+dot1-insts", "", "w+dot1-insts", 0},
  {"udot8",      FAMILY_INTRINSIC, 1, "T=@TTTZ", "w+dot7-insts", "", "w+dot7-insts", 0},
  {"bitop3",     FAMILY_INTRINSIC, 1, "T=@TTTY", "w+bitop3-insts h+bitop3-insts", "",
                                                 "w+bitop3-insts h+bitop3-insts", 0},

  {"~ballot",       FAMILY_WAVE, 3, "L=@c",  "w", "", "w", 0},
  {"~readfirstlane",FAMILY_WAVE, 2, "s=@T",  "w", "", "w", 0},
  {"mbcnt.lo",      FAMILY_WAVE, 1, "T=@TT", "w", "", "w", 0},
  {"mbcnt.hi",      FAMILY_WAVE, 1, "T=@TT", "w", "", "w", 0},

  {"G_ABDS",     FAMILY_RARE, 1, "T=TT",    NATIVE, "", "", 0},
  {"G_ABDU",     FAMILY_RARE, 1, "T=TT",    NATIVE, "", "", 0},
  {"G_SCMP",     FAMILY_RARE, 1, "T=UU",    "ww wd yw hh dw", "", "", 0},
  {"G_UCMP",     FAMILY_RARE, 1, "T=UU",    "ww wd yw hh dw", "", "", 0},
  {"G_SADDE",    FAMILY_RARE, 1, "Tc=TTc",  "w d y", "", "", 0},
  {"G_SSUBE",    FAMILY_RARE, 1, "Tc=TTc",  "w d y", "", "", 0},
  {"G_UDIVREM",  FAMILY_RARE, 1, "TT=TD",   "w h", "", "", 0},
  {"G_SDIVREM",  FAMILY_RARE, 1, "TT=TD",   "w h", "", "", 0},
  {"G_EXTRACT",  FAMILY_RARE, 1, "U=To",    "dw wh dh qd qw Vw vh Xv", "", "", 0},
  {"G_INSERT",   FAMILY_RARE, 1, "T=TUo",   "dw wh dh qd qw Vw vh Xv", "", "", 0},
  {"G_ASSERT_ZEXT", FAMILY_RARE, 1, "T=TI", "w d", "", "", 0},
  {"G_ASSERT_SEXT", FAMILY_RARE, 1, "T=TI", "w d", "", "", 0},
  {"G_VECREDUCE_ADD",  FAMILY_RARE, 1, "U=T", "vh Vw By Xh", "", "", 0},
  {"G_VECREDUCE_MUL",  FAMILY_RARE, 1, "U=T", "vh Vw By Xh", "", "", 0},
  {"G_VECREDUCE_AND",  FAMILY_RARE, 1, "U=T", "vh Vw By Xh", "", "", 0},
  {"G_VECREDUCE_OR",   FAMILY_RARE, 1, "U=T", "vh Vw By Xh", "", "", 0},
  {"G_VECREDUCE_XOR",  FAMILY_RARE, 1, "U=T", "vh Vw By Xh", "", "", 0},
  {"G_VECREDUCE_SMIN", FAMILY_RARE, 1, "U=T", "vh Vw By Xh", "", "", 0},
  {"G_VECREDUCE_SMAX", FAMILY_RARE, 1, "U=T", "vh Vw By Xh", "", "", 0},
  {"G_VECREDUCE_UMIN", FAMILY_RARE, 1, "U=T", "vh Vw By Xh", "", "", 0},
  {"G_VECREDUCE_UMAX", FAMILY_RARE, 1, "U=T", "vh Vw By Xh", "", "", 0},
  {"G_AMDGPU_CVT_PK_I16_I32", FAMILY_RARE, 1, "T=ww", "", "", "v", 0},
  {"sudot4",     FAMILY_RARE, 1, "T=@ZTZTTZ", "w+dot8-insts", "", "w+dot8-insts", 0},
  {"sudot8",     FAMILY_RARE, 1, "T=@ZTZTTZ", "w+dot8-insts", "", "w+dot8-insts", 0},
  {"sdot8",      FAMILY_RARE, 1, "T=@TTTZ", "w+dot1-insts", "", "w+dot1-insts", 0},
  {"qsad.pk.u16.u8",  FAMILY_RARE, 1, "T=@TwT", "d7", "", "d7", 0},
  {"mqsad.pk.u16.u8", FAMILY_RARE, 1, "T=@TwT", "d", "", "d", 0},
  {"mqsad.u32.u8",    FAMILY_RARE, 1, "T=@dwT", "x7", "", "x7", 0},
  {"~icmp",      FAMILY_RARE, 1, "L=@TTn",  "w d", "", "w d h8", 0},
  {"~ds.bpermute", FAMILY_RARE, 1, "T=@TT", "w8", "", "w8", 0},
  {"~ds.permute", FAMILY_RARE, 1, "T=@TT",  "w8", "", "w8", 0},
  {"~s.wqm",     FAMILY_RARE, 1, "T=@T",    "", "w d", "", 0},
  {"~s.quadmask", FAMILY_RARE, 1, "T=@T",   "", "w d", "", 0},
  {"~s.bitreplicate", FAMILY_RARE, 1, "T=@U", "", "dw9", "", 0},

  {"G_FADD",     FAMILY_FLOAT_ARITH, 6, "T=FF",  FLOATS, SALU, PACKED, FAST},
  {"G_FSUB",     FAMILY_FLOAT_ARITH, 3, "T=FF",  FLOATS, SALU, "w h8", FAST},
  {"G_FMUL",     FAMILY_FLOAT_ARITH, 6, "T=FF",  FLOATS, SALU, PACKED, FAST},
  {"G_FMA",      FAMILY_FLOAT_ARITH, 5, "T=FFF", FLOATS, SALU, PACKED, FAST},
  {"G_FMAD",     FAMILY_FLOAT_ARITH, 2, "T=FFF", "w+mad-mac-f32-insts h+gcn3-encoding", "",
                                                 "w+mad-mac-f32-insts h+gcn3-encoding", FAST},
  {"G_FNEG",     FAMILY_FLOAT_ARITH, 3, "T=F",   FLOATS, PACKED, PACKED, FAST},
  {"G_FABS",     FAMILY_FLOAT_ARITH, 2, "T=F",   FLOATS, PACKED, PACKED, FAST},
  {"G_FCOPYSIGN", FAMILY_FLOAT_ARITH, 1, "T=FG", "ww dd hh vv wd dw hw wh", "", "", FAST},
  {"G_FLDEXP",   FAMILY_FLOAT_ARITH, 1, "T=FJ",  "ww dw hw hh", "", "ww dw hh8", FAST},
  {"G_FCANONICALIZE", FAMILY_FLOAT_ARITH, 2, "T=F", FLOATS, "", PACKED, FAST},
  {"fmul.legacy", FAMILY_FLOAT_ARITH, 1, "T=@FF", "w", "", "w", FAST},
  {"fma.legacy", FAMILY_FLOAT_ARITH, 1, "T=@FFF", "w+gfx10-3-insts", "", "w+gfx10-3-insts", FAST},
  {"fmad.ftz",   FAMILY_FLOAT_ARITH, 1, "T=@FFF", "w+mad-mac-f32-insts", "", "w+mad-mac-f32-insts", 0},

  {"G_FPEXT",    FAMILY_FLOAT_CONVERT, 3, "T=G", "wh dw dh Vv", "wh+salu-float", "wh dw", FAST},
  {"G_FPTRUNC",  FAMILY_FLOAT_CONVERT, 3, "U=F", "wh dw dh Vv", "wh+salu-float", "wh dw", FAST},
  {"G_SITOFP",   FAMILY_FLOAT_CONVERT, 2, "T=U", FROM_INTEGERS, "ww+salu-float", "ww dw hh8", 0},
  {"G_UITOFP",   FAMILY_FLOAT_CONVERT, 2, "T=U", FROM_INTEGERS, "ww+salu-float", "ww dw hh8", 0},
  {"G_FPTOSI",   FAMILY_FLOAT_CONVERT, 2, "T=G", TO_INTEGERS, "ww+salu-float", "ww wd hh8", 0},
  {"G_FPTOUI",   FAMILY_FLOAT_CONVERT, 2, "T=G", TO_INTEGERS, "ww+salu-float", "ww wd hh8", 0},
  {"G_FFLOOR",   FAMILY_FLOAT_CONVERT, 1, "T=F", FLOATS, SALU, "w d7 h8", FAST},
  {"G_FCEIL",    FAMILY_FLOAT_CONVERT, 1, "T=F", FLOATS, SALU, "w d7 h8", FAST},
  {"G_INTRINSIC_TRUNC",     FAMILY_FLOAT_CONVERT, 1, "T=F", FLOATS, SALU, "w d7 h8", FAST},
  {"G_INTRINSIC_ROUNDEVEN", FAMILY_FLOAT_CONVERT, 1, "T=F", FLOATS, SALU, "w d7 h8", FAST},
  {"G_INTRINSIC_ROUND",     FAMILY_FLOAT_CONVERT, 1, "T=F", FLOATS, "", "", FAST},
  {"G_FRINT",    FAMILY_FLOAT_CONVERT, 1, "T=F", FLOATS, "", "", FAST},
  {"G_FNEARBYINT", FAMILY_FLOAT_CONVERT, 1, "T=F", FLOATS, "", "", FAST},
  {"G_AMDGPU_CVT_F32_UBYTE0", FAMILY_FLOAT_CONVERT, 1, "T=T", "w", "", "w", 0},
  {"G_AMDGPU_CVT_F32_UBYTE1", FAMILY_FLOAT_CONVERT, 1, "T=T", "w", "", "w", 0},
  {"G_AMDGPU_CVT_F32_UBYTE2", FAMILY_FLOAT_CONVERT, 1, "T=T", "w", "", "w", 0},
  {"G_AMDGPU_CVT_F32_UBYTE3", FAMILY_FLOAT_CONVERT, 1, "T=T", "w", "", "w", 0},
  {"cvt.pkrtz",  FAMILY_FLOAT_CONVERT, 1, "T=@GG", "vw", "vw+salu-float", "vw", 0},

  {"G_FCMP",     FAMILY_FLOAT_COMPARE, 5, "c=QFF", "w d h", SALU, UNPACKED, FAST},
  {"G_SELECT",   FAMILY_FLOAT_COMPARE, 4, "T=cFF", FLOATS, "w d h", "w h v", FAST},
  {"G_IS_FPCLASS", FAMILY_FLOAT_COMPARE, 2, "c=FC", "w d h", "", UNPACKED, 0},
  {"class",      FAMILY_FLOAT_COMPARE, 1, "c=@FS", UNPACKED, "", UNPACKED, 0},
  {"~fcmp",      FAMILY_FLOAT_COMPARE, 1, "L=@FFm", "w d", "", "w d", 0},
  {"G_FMINNUM",  FAMILY_FLOAT_COMPARE, 2, "T=FF", FLOATS, SALU, PACKED, FAST},
  {"G_FMAXNUM",  FAMILY_FLOAT_COMPARE, 2, "T=FF", FLOATS, SALU, PACKED, FAST},
  {"G_FMINNUM_IEEE", FAMILY_FLOAT_COMPARE, 2, "T=FF", PACKED, "", PACKED, FAST},
  {"G_FMAXNUM_IEEE", FAMILY_FLOAT_COMPARE, 2, "T=FF", PACKED, "", PACKED, FAST},
  {"G_FMINIMUM", FAMILY_FLOAT_COMPARE, 1, "T=FF", FLOATS, "", IEEE_2019, FAST},
  {"G_FMAXIMUM", FAMILY_FLOAT_COMPARE, 1, "T=FF", FLOATS, "", IEEE_2019, FAST},
  {"G_FMINIMUMNUM", FAMILY_FLOAT_COMPARE, 1, "T=FF", FLOATS, "", "", FAST},
  {"G_FMAXIMUMNUM", FAMILY_FLOAT_COMPARE, 1, "T=FF", FLOATS, "", "", FAST},
  {"G_AMDGPU_CLAMP", FAMILY_FLOAT_COMPARE, 1, "T=F", "", "", PACKED, FAST},
  {"G_AMDGPU_FMED3", FAMILY_FLOAT_COMPARE, 2, "T=FFF", "", "", "w h9", FAST},
  {"fmed3",      FAMILY_FLOAT_COMPARE, 2, "T=@FFF", "w h9", "", "", FAST},

  {"fdot2",      FAMILY_APPROXIMATE, 1, "T=@GGFZ", "wv+dot10-insts", "", "wv+dot10-insts", 0},
  {"G_FDIV",     FAMILY_APPROXIMATE, 1, "T=FF", "w d h", "", "", FAST},
  {"G_FSQRT",    FAMILY_APPROXIMATE, 1, "T=F",  "w d h", "", "h8", FAST},
  {"G_FEXP2",    FAMILY_APPROXIMATE, 1, "T=F",  "w h", "", "h8", FAST},
  {"G_FLOG2",    FAMILY_APPROXIMATE, 1, "T=F",  "w h", "", "h8", FAST},
  {"G_AMDGPU_RCP_IFLAG",   FAMILY_APPROXIMATE, 1, "T=F", "w", "", "w", 0},
  {"G_AMDGPU_FMIN_LEGACY", FAMILY_APPROXIMATE, 1, "T=FF", "", "", "w<8", 0},
  {"G_AMDGPU_FMAX_LEGACY", FAMILY_APPROXIMATE, 1, "T=FF", "", "", "w<8", 0},
  {"rcp",        FAMILY_APPROXIMATE, 1, "T=@F", UNPACKED, "", UNPACKED, FAST},
  {"rsq",        FAMILY_APPROXIMATE, 1, "T=@F", UNPACKED, "", UNPACKED, FAST},
  {"sqrt",       FAMILY_APPROXIMATE, 1, "T=@F", UNPACKED, "", UNPACKED, FAST},
  {"exp2",       FAMILY_APPROXIMATE, 1, "T=@F", "w h8", "", "w h8", FAST},
  {"log",        FAMILY_APPROXIMATE, 1, "T=@F", "w h8", "", "w h8", FAST},
  {"sin",        FAMILY_APPROXIMATE, 1, "T=@F", "w h8", "", "w h8", FAST},
  {"cos",        FAMILY_APPROXIMATE, 1, "T=@F", "w h8", "", "w h8", FAST},
  {"fract",      FAMILY_APPROXIMATE, 1, "T=@F", UNPACKED, "", UNPACKED, FAST},
  {"frexp.mant", FAMILY_APPROXIMATE, 1, "T=@F", UNPACKED, "", UNPACKED, 0},
  {"frexp.exp",  FAMILY_APPROXIMATE, 1, "T=@G", "ww wd hh8", "", "ww wd hh8", 0},
  {"div.scale",  FAMILY_APPROXIMATE, 1, "Tc=@FFZ", "w d", "", "w d", 0},
  {"div.fmas",   FAMILY_APPROXIMATE, 1, "T=@FFFc", "w d", "", "w d", 0},
  {"div.fixup",  FAMILY_APPROXIMATE, 1, "T=@FFF", UNPACKED, "", UNPACKED, 0},
  {"cubeid",     FAMILY_APPROXIMATE, 1, "T=@FFF", "w", "", "w", 0},
  {"cubema",     FAMILY_APPROXIMATE, 1, "T=@FFF", "w", "", "w", 0},
  {"cubesc",     FAMILY_APPROXIMATE, 1, "T=@FFF", "w", "", "w", 0},
  {"cubetc",     FAMILY_APPROXIMATE, 1, "T=@FFF", "w", "", "w", 0},
  {"cvt.pknorm.i16", FAMILY_APPROXIMATE, 1, "T=@GG", "vw", "", "vw", 0},
  {"cvt.pknorm.u16", FAMILY_APPROXIMATE, 1, "T=@GG", "vw", "", "vw", 0},

  {"G_LOAD",     FAMILY_LOAD_STORE, 10, "T=H", ANY_SIZE(READABLE), "wk dk xk uk12 pk wp dp",
                                               READABLE("w") READABLE("v") WIDE "dk xk", 0},
  {"G_ZEXTLOAD", FAMILY_LOAD_STORE, 3, "T=H", READABLE("w") "dp dl hp hl", "wk12", READABLE("w"), 0},
  {"G_SEXTLOAD", FAMILY_LOAD_STORE, 3, "T=H", READABLE("w") "dp dl hp hl", "wk12", READABLE("w"), 0},
  {"G_STORE",    FAMILY_LOAD_STORE, 10, "=TH", ANY_SIZE(WRITABLE), "", WRITABLE("w") WRITABLE("v") WIDE, 0},
  {"G_FRAME_INDEX",    FAMILY_LOAD_STORE, 0, "T=N", "r", "r", "r", 0},
  {"G_PTR_ADD",        FAMILY_LOAD_STORE, 0, "T=TU", "gd kd rw", "gd kd rw", "gd kd rw", MIR_NUW},
  {"G_INTTOPTR",       FAMILY_LOAD_STORE, 0, "T=U", "gd kd rw", "gd kd rw", "gd kd rw", 0},
  {"G_PTRTOINT",       FAMILY_LOAD_STORE, 0, "U=T", "gd kd rw", "gd kd rw", "gd kd rw", 0},
  {"G_BITCAST",        FAMILY_LOAD_STORE, 0, "T=U", "", "dV Vd", "dV Vd", 0},
  {"G_BUILD_VECTOR",   FAMILY_LOAD_STORE, 0, "T=UU", "", "Vw", "Vw", 0},
  {"G_BUILD_VECTOR",   FAMILY_LOAD_STORE, 0, "T=UUU", "uw", "uw", "uw", 0},
  {"G_BUILD_VECTOR",   FAMILY_LOAD_STORE, 0, "T=UUUU", "xw", "xw", "xw", 0},
  {"G_UNMERGE_VALUES", FAMILY_LOAD_STORE, 0, "UUU=T", "uw", "uw", "uw", 0},
  {"G_UNMERGE_VALUES", FAMILY_LOAD_STORE, 0, "UUUU=T", "xw", "xw", "xw", 0},

  {"G_ATOMICRMW_XCHG", FAMILY_ATOMIC, 1, "T=HT", ATOMIC, "", ATOMIC, 0},
  {"G_ATOMICRMW_ADD",  FAMILY_ATOMIC, 1, "T=HT", ATOMIC, "", ATOMIC, 0},
  {"G_ATOMICRMW_SUB",  FAMILY_ATOMIC, 1, "T=HT", ATOMIC, "", ATOMIC, 0},
  {"G_ATOMICRMW_AND",  FAMILY_ATOMIC, 1, "T=HT", ATOMIC, "", ATOMIC, 0},
  {"G_ATOMICRMW_OR",   FAMILY_ATOMIC, 1, "T=HT", ATOMIC, "", ATOMIC, 0},
  {"G_ATOMICRMW_XOR",  FAMILY_ATOMIC, 1, "T=HT", ATOMIC, "", ATOMIC, 0},
  {"G_ATOMICRMW_MIN",  FAMILY_ATOMIC, 1, "T=HT", ATOMIC, "", ATOMIC, 0},
  {"G_ATOMICRMW_MAX",  FAMILY_ATOMIC, 1, "T=HT", ATOMIC, "", ATOMIC, 0},
  {"G_ATOMICRMW_UMIN", FAMILY_ATOMIC, 1, "T=HT", ATOMIC, "", ATOMIC, 0},
  {"G_ATOMICRMW_UMAX", FAMILY_ATOMIC, 1, "T=HT", ATOMIC, "", ATOMIC, 0},
  {"G_ATOMICRMW_UINC_WRAP", FAMILY_ATOMIC, 1, "T=HT", ATOMIC, "", ATOMIC, 0},
  {"G_ATOMICRMW_UDEC_WRAP", FAMILY_ATOMIC, 1, "T=HT", ATOMIC, "", ATOMIC, 0},
  {"G_ATOMICRMW_FADD", FAMILY_ATOMIC, 1, "T=HF", FLOAT_ADD_ATOMIC, "", FLOAT_ADD_ATOMIC, 0},
  {"G_ATOMICRMW_FMIN", FAMILY_ATOMIC, 1, "T=HF", FLOAT_MINMAX_ATOMIC, "", FLOAT_MINMAX_ATOMIC, 0},
  {"G_ATOMICRMW_FMAX", FAMILY_ATOMIC, 1, "T=HF", FLOAT_MINMAX_ATOMIC, "", FLOAT_MINMAX_ATOMIC, 0},
  {"G_ATOMIC_CMPXCHG", FAMILY_ATOMIC, 2, "T=HTT", ATOMIC, "", "wl dl", 0},
  {"G_AMDGPU_ATOMIC_CMPXCHG", FAMILY_ATOMIC, 1, "T=HV", "", "", "wp wg7", 0},
  {"G_FENCE",          FAMILY_ATOMIC, 1, "=71", "w", "w", "", 0},
  {0},
};
// clang-format on

_Static_assert(COUNT_OF(operation_rows) <= MAX_OPERATIONS, "a palette holds every operation");
