// RUN: %exits 2 giselle emit %s -gen-global-isel-combiner -combiners=Mine 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error:

include "llvm/Target/Target.td"
include "llvm/Target/GlobalISel/Combine.td"

class Rule<dag source, dag result> : GICombineRule<(defs root:$a), source, result>;

// CHECK: :[[@LINE+2]]:5: error: all instructions that define root 'low' in 'Halves' can only have a single output operand
// CHECK: :[[@LINE+1]]:5: error: Could not parse GICombinePatFrag 'Halves'
def Halves : GICombinePatFrag<(outs root:$low), (ins gi_imm:$k), [(pattern (G_UNMERGE_VALUES $low, $high, $v))]>;
// CHECK: :[[@LINE+1]]:5: error: Failed to parse pattern: '(Halves ?:$a, (i32 1))'
def root_of_two_defs : Rule<(match (Halves $a, (i32 1))), (apply (COPY $a, (i32 0)))>;

// CHECK: :[[@LINE+2]]:5: error: GICombinePatFrag must have one root in its 'out' operands
// CHECK: :[[@LINE+1]]:5: error: Could not parse GICombinePatFrag 'TwoRoots'
def TwoRoots : GICombinePatFrag<(outs root:$p, root:$q), (ins), [(pattern (G_ABS $p, $q), (G_ABS $q, $r))]>;
// CHECK: :[[@LINE+1]]:5: error: Failed to parse pattern: '(TwoRoots ?:$a, ?:$b)'
def two_roots : Rule<(match (TwoRoots $a, $b)), (apply (COPY $a, $b))>;

// CHECK: :[[@LINE+2]]:5: error: output parameter 'q' must be defined by all alternative patterns in 'Partial'
// CHECK: :[[@LINE+1]]:5: error: Could not parse GICombinePatFrag 'Partial'
def Partial : GICombinePatFrag<(outs root:$p, $q), (ins), [(pattern (G_ABS $p, $q))]>;
// CHECK: :[[@LINE+1]]:5: error: Failed to parse pattern
def partial : Rule<(match (Partial $a, $b)), (apply (COPY $a, $b))>;

// CHECK: :[[@LINE+1]]:5: error: 'a' must be redefined in the 'apply' pattern
def root_forgotten : Rule<(match (G_ABS $a, $b)), (apply (COPY i32:$c, $b))>;

// CHECK: :[[@LINE+1]]:5: error: 'carry' must be redefined in the 'apply' pattern
def second_def_forgotten : Rule<(match (G_UADDO $a, $carry, $x, 0)), (apply (COPY $a, $x))>;

def Twice : GICombinePatFrag<(outs root:$p, $q), (ins), [(pattern (G_ABS $p, $q), (G_ABS $q, $r))]>;
// CHECK: :[[@LINE+1]]:5: error: 'a' must be redefined in the 'apply' pattern
def fragment_root_forgotten : Rule<(match (Twice $a, $b)), (apply (COPY i32:$c, $b))>;

// CHECK: :[[@LINE+1]]:5: error: 'apply' cannot define 'b': it is matched, and is not a result of the root
def other_out_redefined : Rule<(match (Twice $a, $b)), (apply (COPY $a, $b), (G_IMPLICIT_DEF $b))>;

// CHECK: :[[@LINE+1]]:5: error: cannot use wip_match_opcode in combination with apply instruction patterns
def wildcard : Rule<(match (wip_match_opcode G_ABS):$a), (apply (COPY $x, $y):$a)>;

// CHECK: :[[@LINE+1]]:5: error: 'a' depends on itself
def circular : Rule<(match (G_ABS $a, $b)), (apply (G_ADD $a, $a, $b))>;

// CHECK: :[[@LINE+1]]:5: error: the C++ uses ${c}, which the rule does not name
def stray_variable : Rule<(match (G_ABS $a, $b), [{ return f(${c}); }]), (apply (COPY $a, $b))>;

// CHECK: :[[@LINE+1]]:5: error: Failed to parse one or more rules
def Mine : GICombinerHelper<"GenMine", [root_of_two_defs, two_roots, partial, root_forgotten,
    second_def_forgotten, fragment_root_forgotten, other_out_redefined, wildcard, circular,
    stray_variable]>;
