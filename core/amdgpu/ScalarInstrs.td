// The scalar instructions that the built-in patterns may select. RareInstrs.td has the others.

class SOP32<dag sources, list<Register> clobbers = [SCC]>
    : ScalarInst<NAME, SDst32, sources, clobbers>;
class SOP64<dag sources, list<Register> clobbers = [SCC]>
    : ScalarInst<NAME, SDst64, sources, clobbers>;

def S_ENDPGM : ScalarInst<"s_endpgm", (outs), (ins u16imm:$simm16)> {
  let isTerminator = true;
  let isReturn = true;
  let hasSideEffects = true;
}

// ---- Moves

def S_MOV_B32 : SOP32<SSrc32, []>;
def S_MOV_B64 : SOP64<SSrc64, []>;
let Encoding = "Pseudo" in
  def S_MOV_B64_IMM_PSEUDO : SOP64<(ins i64imm:$src0), []>;
def S_SEXT_I32_I8 : SOP32<SSrc32, []>;
def S_SEXT_I32_I16 : SOP32<SSrc32, []>;

let Uses = [SCC] in {
  def S_CSELECT_B32 : SOP32<SSrc32x2, []>;
  def S_CSELECT_B64 : SOP64<SSrc64x2, []>;
}

let SubtargetPredicate = isGFX9Plus in
  foreach halves = ["LL", "LH", "HH"] in
    def S_PACK_#halves#_B32_B16 : SOP32<SSrc32x2, []>;
let SubtargetPredicate = isGFX11Plus in
  def S_PACK_HL_B32_B16 : SOP32<SSrc32x2, []>;

// ---- Arithmetic

class ScalarSum<string gfx12_name, bit commutes> : ScalarInst<NAME, SDst32, SSrc32x2, [SCC]> {
  let Renames = [Renamed<12, gfx12_name>];
  let isCommutable = commutes;
}
def S_ADD_U32 : ScalarSum<"s_add_co_u32", true>;
def S_ADD_I32 : ScalarSum<"s_add_co_i32", true>;
def S_SUB_U32 : ScalarSum<"s_sub_co_u32", false>;
def S_SUB_I32 : ScalarSum<"s_sub_co_i32", false>;
let Uses = [SCC] in {
  def S_ADDC_U32 : ScalarSum<"s_add_co_ci_u32", true>;
  def S_SUBB_U32 : ScalarSum<"s_sub_co_ci_u32", false>;
}
def S_ABS_I32 : SOP32<SSrc32>;
def S_ABSDIFF_I32 : SOP32<SSrc32x2>;

let isCommutable = true in {
  foreach name = ["MIN_I32", "MIN_U32", "MAX_I32", "MAX_U32"] in
    def S_#name : SOP32<SSrc32x2>;
  def S_MUL_I32 : SOP32<SSrc32x2, []>;
  let SubtargetPredicate = isGFX9Plus in {
    def S_MUL_HI_U32 : SOP32<SSrc32x2, []>;
    def S_MUL_HI_I32 : SOP32<SSrc32x2, []>;
  }
}

let SubtargetPredicate = isGFX9Plus in
  foreach shift = 1...4 in
    def S_LSHL#shift#_ADD_U32 : SOP32<SSrc32x2>;

let SubtargetPredicate = isGFX12Plus in {
  def S_ADD_U64 : ScalarInst<"s_add_nc_u64", SDst64, SSrc64x2>;
  def S_SUB_U64 : ScalarInst<"s_sub_nc_u64", SDst64, SSrc64x2>;
  def S_MUL_U64 : SOP64<SSrc64x2, []>;
  let Encoding = "Pseudo" in {
    def S_MUL_U64_U32_PSEUDO : ScalarInst<"s_mul_u64", SDst64, SSrc64x2>;
    def S_MUL_I64_I32_PSEUDO : ScalarInst<"s_mul_u64", SDst64, SSrc64x2>;
  }
}
let Encoding = "Pseudo" in {
  def S_ADD_U64_PSEUDO : SOP64<SSrc64x2>;
  def S_SUB_U64_PSEUDO : SOP64<SSrc64x2>;
}

// ---- Logic, shifts and fields

let isCommutable = true in
  foreach name = ["AND", "OR", "XOR", "NAND", "NOR", "XNOR"] in {
    def S_#name#_B32 : SOP32<SSrc32x2>;
    def S_#name#_B64 : SOP64<SSrc64x2>;
  }
foreach name = ["AND", "OR"] in {
  let Renames = [Renamed<11, "s_"#!tolower(name)#"_not1_b32">] in
    def S_#name#N2_B32 : SOP32<SSrc32x2>;
  let Renames = [Renamed<11, "s_"#!tolower(name)#"_not1_b64">] in
    def S_#name#N2_B64 : SOP64<SSrc64x2>;
}
def S_NOT_B32 : SOP32<SSrc32>;
def S_NOT_B64 : SOP64<SSrc64>;

foreach name = ["LSHL_B", "LSHR_B", "ASHR_I", "BFE_U", "BFE_I"] in {
  def S_#name#"32" : SOP32<SSrc32x2>;
  def S_#name#"64" : SOP64<SSrc64And32>;
}
def S_BFM_B32 : SOP32<SSrc32x2, []>;
def S_BFM_B64 : SOP64<SSrc32x2, []>;

def S_BREV_B32 : SOP32<SSrc32, []>;
def S_BREV_B64 : SOP64<SSrc64, []>;
def S_BCNT1_I32_B32 : SOP32<SSrc32>;
def S_BCNT1_I32_B64 : SOP32<SSrc64>;

class ScalarSearch<dag sources, string gfx11_name> : ScalarInst<NAME, SDst32, sources> {
  let Renames = [Renamed<11, gfx11_name>];
}
def S_FF1_I32_B32 : ScalarSearch<SSrc32, "s_ctz_i32_b32">;
def S_FF1_I32_B64 : ScalarSearch<SSrc64, "s_ctz_i32_b64">;
def S_FLBIT_I32_B32 : ScalarSearch<SSrc32, "s_clz_i32_u32">;
def S_FLBIT_I32_B64 : ScalarSearch<SSrc64, "s_clz_i32_u64">;
def S_FLBIT_I32 : ScalarSearch<SSrc32, "s_cls_i32">;
def S_FLBIT_I32_I64 : ScalarSearch<SSrc64, "s_cls_i32_i64">;

// ---- Comparisons

class SOPC<dag sources> : ScalarInst<NAME, (outs), sources, [SCC]>;

foreach test = ["EQ", "LG", "LT", "LE", "GT", "GE"] in {
  def S_CMP_#test#_I32 : SOPC<SSrc32x2>;
  def S_CMP_#test#_U32 : SOPC<SSrc32x2>;
}
let SubtargetPredicate = isGFX8Plus in {
  def S_CMP_EQ_U64 : SOPC<SSrc64x2>;
  def S_CMP_LG_U64 : SOPC<SSrc64x2>;
}
