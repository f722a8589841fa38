// Each rule's name starts with its verdict.
// RUN: %exits 1 giselle verify --no-cache %s > %t
// RUN: FileCheck %s < %t
// RUN: not grep -P ': (\w+): (?!\1_)(proved|refuted|unknown|unsupported|vacuous)_' %t
// CHECK: refuted: refuted_inherits_nuw: {{.*}} but poison in the target
// CHECK: nuw G_SUB %x, %z
// CHECK: refuted: refuted_ill_typed: ill-formed: the operands that 'apply' gives COPY do not fit it
// CHECK: 27 rules: 11 proved, 12 refuted

// The command of a counterexample shows it again.
// RUN: %exits 1 giselle verify %s --rule=refuted_inherits_nuw --out=%t.out | grep 'giselle run' \
// RUN:   | sh | FileCheck %s --check-prefix=REPLAY
// REPLAY: nuw G_ADD %s, %t ; %d = 0x
// REPLAY: nuw G_SUB %x, %z ; %d = poison

class Rule<dag source, dag result> : GICombineRule<(defs root:$d), source, result>;

// ---- Flags

defvar telescope = (match (G_SUB $s, $x, $y), (G_SUB $t, $y, $z), (G_ADD $d, $s, $t));
def refuted_inherits_nuw : Rule<telescope, (apply (G_SUB $d, $x, $z))>;
def refuted_inherits_nsw : Rule<telescope, (apply (G_SUB $d, $x, $z, (MIFlags (not NoUWrap))))>;
def proved_drops_flags : Rule<telescope, (apply (G_SUB $d, $x, $z, (MIFlags (not NoUWrap, NoSWrap))))>;
def proved_needs_flag : Rule<(match (G_SHL $t, $x, $n, (MIFlags NoUWrap)), (G_LSHR $d, $t, $n)),
                             (apply (GIReplaceReg $d, $x))>;
def refuted_lacks_flag : Rule<(match (G_SHL $t, $x, $n), (G_LSHR $d, $t, $n)),
                              (apply (GIReplaceReg $d, $x))>;
// Wrong only if the matched G_ADD has a flag.
def refuted_inner_flag : Rule<(match (G_FREEZE $a, $x), (G_ADD $t, $a, 1), (G_FREEZE $d, $t)),
                              (apply (GIReplaceReg $d, $t))>;

// ---- Poison

def refuted_select_to_and : Rule<(match (G_SELECT i1:$d, i1:$c, $x, 0)), (apply (G_AND $d, $c, $x))>;
def proved_select_to_and : Rule<(match (G_SELECT i1:$d, i1:$c, $x, 0)),
                                (apply (G_FREEZE $f, $x), (G_AND $d, $c, $f))>;
def refuted_drops_freeze : Rule<(match (G_FREEZE $d, $x)), (apply (GIReplaceReg $d, $x))>;
def refuted_unfreezes_undef : Rule<(match (G_IMPLICIT_DEF $u), (G_FREEZE $d, $u)),
                                   (apply (GIReplaceReg $d, $u))>;
// Other readers of $f must see the same value.
def refuted_freezes_again : Rule<(match (G_FREEZE $f, $x), (G_AND $d, $f, $f)),
                                 (apply (G_FREEZE $d, $x))>;

// ---- Types, immediates and alternatives

def refuted_at_s1 : Rule<(match (G_ADD $d, $x, $x)), (apply (G_SHL $d, $x, (GITypeOf<"$x"> 1)))>;
def proved_at_s32 : Rule<(match (G_ADD $d, i32:$x, $x)), (apply (G_SHL $d, $x, (i32 1)))>;
def refuted_ill_typed : Rule<(match (G_ZEXT $t, $x), (G_TRUNC $d, $t)), (apply (COPY $d, $x))>;
def proved_any_width : Rule<(match (G_SEXT_INREG $t, i8:$x, $n), (G_SEXT_INREG $d, $t, $n)),
                            (apply (GIReplaceReg $d, $t))>;
def proved_two_results : Rule<(match (G_UADDO $d, $carry, $x, 0)),
                              (apply (GIReplaceReg $d, $x), (COPY $carry, (GITypeOf<"$carry"> 0)))>;
def proved_variadic : Rule<(match (G_BUILD_VECTOR $v, $x, GIVariadic<>:$rest),
                                  (G_EXTRACT_VECTOR_ELT $d, $v, 0)),
                           (apply (GIReplaceReg $d, $x))>;
def proved_any_constant : Rule<(match (G_CONSTANT $k, $value), (G_FREEZE $d, $k)),
                               (apply (G_CONSTANT $d, $value))>;
def proved_splat : Rule<(match (G_SUB $d, $x, $x)), (apply (G_CONSTANT $d, (GITypeOf<"$d"> 0)))>;
def Neutral : GICombinePatFrag<(outs root:$d), (ins $x),
                               !foreach(op, [G_OR, G_XOR, G_AND], (pattern (op $d, $x, 0)))>;
def refuted_last_alternative : Rule<(match (Neutral $d, $x)), (apply (GIReplaceReg $d, $x))>;
def vacuous_types : Rule<(match (G_ADD i32:$d, i64:$x, $x)), (apply (COPY $d, $x))>;

// ---- C++

class SelfCompare<string predicate>
    : Rule<(match (G_ICMP $d, $p, $x, $x), "return ${p}.getPredicate() == CmpInst::" # predicate # ";"),
           (apply (COPY $d, (GITypeOf<"$d"> 0)))>;
def proved_predicate : SelfCompare<"ICMP_ULT">;
def refuted_predicate : SelfCompare<"ICMP_ULE">;
def proved_whatever_it_tests : Rule<(match (G_OR $d, $x, 0), [{ return isNice(${x}); }]),
                                    (apply (GIReplaceReg $d, $x))>;
def unknown_rests_on_test : Rule<(match (G_OR $d, $x, $y), [{ return isZero(${y}); }]),
                                 (apply (GIReplaceReg $d, $x))>;
def unsupported_action : Rule<(match (G_OR $d, $x, $y)), (apply [{ rewrite(${d}); }])>;
def unsupported_opcode : Rule<(match (G_LOAD $d, $address)), (apply (G_IMPLICIT_DEF $d))>;
