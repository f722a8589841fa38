// The built-in combine rules, in order of priority. Each leaves fewer or simpler instructions, so
// together they cannot cycle.
//
// This file is read after a user's, whose rule of the same name takes a built-in one's place.

multiclass BuiltInCombine<list<dag> alternatives, dag rewrite, dag parameters = (ins $x)> {
  defvar names = !foreach(i, !range(!size(parameters)), !getdagname(parameters, i));
  defvar fragment = GICombinePatFrag<(outs root:$dst), parameters, alternatives>;
  if !not(!exists<GICombine>(NAME)) then
    def NAME : GICombineRule<(defs root:$dst),
                             (match !dag(fragment, ?, !listconcat(["dst"], names))), rewrite>;
}

// The result is $x.
multiclass BuiltInIdentity<list<dag> alternatives>
    : BuiltInCombine<alternatives, (apply (GIReplaceReg $dst, $x))>;

// The result is a constant.
multiclass BuiltInConstant<list<dag> alternatives, int value>
    : BuiltInCombine<alternatives, (apply (COPY $dst, (GITypeOf<"$dst"> value))), (ins)>;

// The result is one instruction, which must not inherit the root's promises about overflow.
multiclass BuiltInBinary<list<dag> alternatives, Instruction opcode>
    : BuiltInCombine<alternatives,
                     (apply (opcode $dst, $x, $y, (MIFlags (not NoUWrap, NoSWrap, Disjoint)))),
                     (ins $x, $y)>;

// `op` of $x and a constant, in either order.
class BuiltInWithConstant<list<Instruction> opcodes, int value> {
  list<dag> patterns = !listflatten(!foreach(op, opcodes, [(pattern (op $dst, $x, value)),
                                                           (pattern (op $dst, value, $x))]));
}

// `op` of $t and $u in either order, with the patterns that define them.
class BuiltInCommuted<Instruction op, dag operands> {
  list<dag> patterns = [!con((pattern (op $dst, $t, $u)), operands),
                        !con((pattern (op $dst, $u, $t)), operands)];
}

defm copy_prop : BuiltInIdentity<[(pattern (COPY $dst, $x))]>;

if !not(!exists<GICombine>("idempotent_prop")) then {
  defvar twice = GICombinePatFrag<(outs root:$dst, $src), (ins),
                                  !foreach(op, [G_FREEZE, G_FABS, G_FCANONICALIZE],
                                           (pattern (op $dst, $src), (op $src, $x)))>;
  def idempotent_prop : GICombineRule<(defs root:$dst), (match (twice $dst, $src)),
                                      (apply (GIReplaceReg $dst, $src))>;
}

// ---- Neutral and absorbing constants

defm add_zero : BuiltInIdentity<BuiltInWithConstant<[G_ADD], 0>.patterns>;
defm or_xor_zero : BuiltInIdentity<BuiltInWithConstant<[G_OR, G_XOR], 0>.patterns>;
defm and_all_ones : BuiltInIdentity<BuiltInWithConstant<[G_AND], -1>.patterns>;
defm mul_one : BuiltInIdentity<BuiltInWithConstant<[G_MUL], 1>.patterns>;
defm umax_zero : BuiltInIdentity<BuiltInWithConstant<[G_UMAX], 0>.patterns>;
defm sub_zero : BuiltInIdentity<[(pattern (G_SUB $dst, $x, 0))]>;
defm div_one : BuiltInIdentity<!foreach(op, [G_UDIV, G_SDIV], (pattern (op $dst, $x, 1)))>;
defm shift_by_zero : BuiltInIdentity<!foreach(op, [G_SHL, G_LSHR, G_ASHR, G_ROTL, G_ROTR],
                                              (pattern (op $dst, $x, 0)))>;
defm funnel_by_zero : BuiltInIdentity<[(pattern (G_FSHL $dst, $x, $other, 0)),
                                       (pattern (G_FSHR $dst, $other, $x, 0))]>;
defm select_constant : BuiltInIdentity<[(pattern (G_SELECT $dst, 1, $x, $other)),
                                        (pattern (G_SELECT $dst, 0, $other, $x))]>;

defm absorb_zero : BuiltInConstant<BuiltInWithConstant<[G_AND, G_MUL, G_UMIN], 0>.patterns, 0>;
defm absorb_all_ones : BuiltInConstant<BuiltInWithConstant<[G_OR, G_UMAX], -1>.patterns, -1>;
defm shift_of_zero : BuiltInConstant<!foreach(op, [G_SHL, G_LSHR, G_ASHR],
                                              (pattern (op $dst, 0, $amount))), 0>;
defm rem_one : BuiltInConstant<!foreach(op, [G_UREM, G_SREM], (pattern (op $dst, $x, 1))), 0>;

defm mul_minus_one : BuiltInCombine<BuiltInWithConstant<[G_MUL], -1>.patterns,
                                    (apply (G_SUB $dst, 0, $x, (MIFlags (not NoUWrap, NoSWrap))))>;

// ---- Equal operands

defm same_operands : BuiltInIdentity<!foreach(op, [G_AND, G_OR, G_SMIN, G_SMAX, G_UMIN, G_UMAX],
                                              (pattern (op $dst, $x, $x)))>;
defm select_same : BuiltInIdentity<[(pattern (G_SELECT $dst, $condition, $x, $x))]>;
defm cancel_self : BuiltInConstant<!foreach(op, [G_SUB, G_XOR], (pattern (op $dst, $x, $x))), 0>;
defm and_complement
    : BuiltInConstant<BuiltInCommuted<G_AND, (pattern (G_XOR $t, $u, -1))>.patterns, 0>;
defm or_complement
    : BuiltInConstant<BuiltInCommuted<G_OR, (pattern (G_XOR $t, $u, -1))>.patterns, -1>;

// ---- One operation undoes another

defm involution : BuiltInIdentity<!foreach(op, [G_BSWAP, G_BITREVERSE, G_FNEG],
                                           (pattern (op $dst, $t), (op $t, $x)))>;
defm negate_twice : BuiltInIdentity<[(pattern (G_SUB $dst, 0, $t), (G_SUB $t, 0, $x))]>;
defm not_twice : BuiltInIdentity<[(pattern (G_XOR $dst, $t, -1), (G_XOR $t, $x, -1))]>;
defm trunc_of_extension : BuiltInIdentity<!foreach(op, [G_ZEXT, G_SEXT, G_ANYEXT],
                                                   (pattern (G_TRUNC $dst, $t), (op $t, $x)))>;
defm add_of_sub : BuiltInIdentity<BuiltInCommuted<G_ADD, (pattern (G_SUB $t, $x, $u))>.patterns>;
defm sub_of_add : BuiltInIdentity<[(pattern (G_SUB $dst, $t, $u), (G_ADD $t, $x, $u)),
                                   (pattern (G_SUB $dst, $t, $u), (G_ADD $t, $u, $x))]>;
defm sub_of_sub : BuiltInIdentity<[(pattern (G_SUB $dst, $u, $t), (G_SUB $t, $u, $x))]>;
defm xor_twice : BuiltInIdentity<BuiltInCommuted<G_XOR, (pattern (G_XOR $t, $x, $u))>.patterns #
                                 BuiltInCommuted<G_XOR, (pattern (G_XOR $t, $u, $x))>.patterns>;

foreach pair = [[G_AND, G_OR], [G_OR, G_AND]] in {
  defvar outer = pair[0];
  defvar inner = pair[1];
  defm !if(!eq(outer, G_AND), "and_absorbs_or", "or_absorbs_and")
      : BuiltInIdentity<[(pattern (outer $dst, $x, $t), (inner $t, $x, $y)),
                         (pattern (outer $dst, $x, $t), (inner $t, $y, $x)),
                         (pattern (outer $dst, $t, $x), (inner $t, $x, $y)),
                         (pattern (outer $dst, $t, $x), (inner $t, $y, $x))]>;
}

// ---- Two or three operations become one

defm add_negation : BuiltInBinary<[(pattern (G_ADD $dst, $x, $t), (G_SUB $t, 0, $y)),
                                   (pattern (G_ADD $dst, $t, $x), (G_SUB $t, 0, $y))], G_SUB>;
defm sub_negation : BuiltInBinary<[(pattern (G_SUB $dst, $x, $t), (G_SUB $t, 0, $y))], G_ADD>;
defm negate_sub : BuiltInBinary<[(pattern (G_SUB $dst, 0, $t), (G_SUB $t, $y, $x))], G_SUB>;
defm telescope
    : BuiltInBinary<BuiltInCommuted<G_ADD, (pattern (G_SUB $t, $x, $middle),
                                                    (G_SUB $u, $middle, $y))>.patterns, G_SUB>;
defm and_plus_or
    : BuiltInBinary<BuiltInCommuted<G_ADD, (pattern (G_AND $t, $x, $y),
                                                    (G_OR $u, $x, $y))>.patterns, G_ADD>;
defm and_xor_or
    : BuiltInBinary<BuiltInCommuted<G_XOR, (pattern (G_AND $t, $x, $y),
                                                    (G_OR $u, $x, $y))>.patterns, G_XOR>;
defm xor_of_nots
    : BuiltInBinary<[(pattern (G_XOR $dst, $t, $u), (G_XOR $t, $x, -1), (G_XOR $u, $y, -1))],
                    G_XOR>;
