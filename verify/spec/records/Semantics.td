// The language in which opcodes are given a meaning. See docs/semantics.md.
//
// Operators are recognised by name. `zext`, `sext` and `trunc` are missing here because every
// target already has records of those names.
#ifndef GISELLE_SEMANTICS_TD
#define GISELLE_SEMANTICS_TD

class SemanticsOperator;

foreach name = [
  // Statements.
  "bind", "require", "poison_if", "unknown_if",
  // Bit vectors.
  "bv", "bit", "bvslice", "concat", "ite", "usat", "ssat", "width_of", "bvrepeat",
  "bvnot", "bvneg", "bvabs", "bvpopcount", "bvclz", "bvctz", "bvreverse",
  "bvand", "bvor", "bvxor", "bvadd", "bvsub", "bvmul", "bvumulh", "bvsmulh",
  "bvudiv", "bvurem", "bvsdiv", "bvsrem", "bvshl", "bvlshr", "bvashr",
  "bvumin", "bvumax", "bvsmin", "bvsmax",
  "bveq", "bvne", "bvult", "bvule", "bvugt", "bvuge", "bvslt", "bvsle", "bvsgt", "bvsge",
  "bvuaddo", "bvsaddo", "bvusubo", "bvssubo",
  // Floating point.
  "fp_add", "fp_sub", "fp_mul", "fp_div", "fp_fma", "fp_mad", "fp_mul_legacy", "fp_ldexp",
  "fp_sqrt", "fp_rint", "fp_trunc", "fp_floor", "fp_ceil", "fp_round", "fp_canonicalize",
  "fp_approximate", "fp_library", "fp_opaque", "fp_convert", "fp_convert_rtz", "fp_from_signed",
  "fp_from_unsigned", "fp_to_signed", "fp_to_unsigned", "fp_fit_signed", "fp_fit_unsigned",
  "fp_compare", "fp_class", "fp_med3", "fp_clamp", "fp_omod", "fp_min", "fp_max", "fp_minnum",
  "fp_maxnum", "fp_minnum_ieee", "fp_maxnum_ieee", "fp_minimum", "fp_maximum", "fp_minimumnum",
  "fp_maximumnum", "fp_fma_legacy", "fp_mad_legacy", "fp_round_bfloat", "fp_rem", "fp_fract",
  "fp_frexp_mant", "fp_frexp_exp", "fp_div_scale", "fp_div_scales", "fp_div_fmas",
  "fp_div_fmas_scaled", "fp_div_fixup",
  // What is left unspecified.
  "unspecified", "disputed", "disputed_fact", "given",
  // The subtarget and the wave.
  "since", "has", "wave_size", "lane_number", "exec_mask", "read_lane", "first_lane", "wave_function",
  // The operator of `Ins` and `Outs`.
  "ports"] in
  def name : SemanticsOperator;

// In `Ins` and `Outs` a number is a value of that many bits, and 0 one as wide as its operand.
class SemanticsPort<string kind, int width> {
  string Kind = kind;
  int Bits = width;
}
def LaneBit : SemanticsPort<"lane-bit", 1>;
class Uniform<int width> : SemanticsPort<"scalar", width>;

class Semantics<string opcode, list<dag> body> {
  int Version = 1;
  string Opcode = opcode;
  list<dag> Body = body;
  dag Outs = (ports);
  dag Ins = (ports);
  int SourceBits = 0; // the width of inputs that `Ins` does not list
}

#endif
