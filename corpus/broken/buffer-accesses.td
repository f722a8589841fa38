// What a descriptor does is not modelled, so a pattern must keep each operand of a buffer access.
// RUN: %exits 1 giselle verify %s --no-cache --jobs=1 --out=%t | FileCheck %s

include "AccessInstrs.td"

def buffer_load : SDNode<"AMDGPUISD::BUFFER_LOAD_UBYTE",
                         SDTypeProfile<1, 7, [SDTCisVT<0, i32>, SDTCisVT<1, v4i32>]>,
                         [SDNPHasChain, SDNPMayLoad, SDNPMemOperand]>;
let SubtargetPredicate = isGFX6GFX7 in {
  foreach name = ["UBYTE", "SBYTE"] in
    def BUFFER_LOAD_#name#_BOTHEN : AccessInst<
        "buffer_load", "MUBUF", (outs VGPR_32:$vdata),
        (ins VReg_64:$vaddr, SGPR_128:$srsrc, SCSrc_b32:$soffset, AccessOffset:$offset,
             AccessPolicy0:$cpol, AccessPolicy0:$swz), true, false>;
}

class Load<Instruction instruction, SubRegIndex index, SubRegIndex offset> : GCNPat<
    (buffer_load v4i32:$rsrc, i32:$index, i32:$lane, i32:$wave, (i32 timm:$offset), (i32 0), (i1 -1)),
    (instruction (REG_SEQUENCE VReg_64, $index, index, $lane, offset), $rsrc, $wave, timm:$offset)> {
  let SubtargetPredicate = isGFX6GFX7;
}

// CHECK: proved: right
def right : Load<BUFFER_LOAD_UBYTE_BOTHEN, sub0, sub1>;
// CHECK: refuted: index_for_offset
def index_for_offset : Load<BUFFER_LOAD_UBYTE_BOTHEN, sub1, sub0>;
// CHECK: refuted: sign_for_zeros
def sign_for_zeros : Load<BUFFER_LOAD_SBYTE_BOTHEN, sub0, sub1>;

// C++ that cannot be read does not excuse a lost policy.
def Opaque : PatLeaf<(i32 VGPR_32:$x), [{ return isNice(N); }]>;
// CHECK: unknown: policy_lost: the C++ of Opaque has no contract
let SubtargetPredicate = isGFX6GFX7 in
  def policy_lost : GCNPat<
      (buffer_load v4i32:$rsrc, i32:$index, Opaque:$lane, i32:$wave, (i32 0), (i32 timm:$policy), (i1 -1)),
      (BUFFER_LOAD_UBYTE_BOTHEN (REG_SEQUENCE VReg_64, $index, sub0, $lane, sub1), $rsrc, $wave, 0)>;

def typed_load : SDNode<"AMDGPUISD::TBUFFER_LOAD_FORMAT",
                        SDTypeProfile<1, 8, [SDTCisVT<0, i32>, SDTCisVT<1, v4i32>]>,
                        [SDNPHasChain, SDNPMayLoad, SDNPMemOperand]>;
let SubtargetPredicate = isGFX6GFX7 in
  def TBUFFER_LOAD_FORMAT_X_OFFEN : AccessInst<
      "tbuffer_load", "MTBUF", (outs VGPR_32:$vdata),
      (ins VGPR_32:$vaddr, SGPR_128:$srsrc, SCSrc_b32:$soffset, AccessOffset:$offset,
           AccessOffset:$format, AccessPolicy0:$cpol, AccessPolicy0:$swz), true, false>;

class TypedLoad<int format> : GCNPat<
    (typed_load v4i32:$rsrc, (i32 0), i32:$lane, i32:$wave, (i32 timm:$offset), (i32 22), (i32 0), (i1 0)),
    (TBUFFER_LOAD_FORMAT_X_OFFEN $lane, $rsrc, $wave, timm:$offset, (i32 format))> {
  let SubtargetPredicate = isGFX6GFX7;
}

// CHECK: proved: same_format
def same_format : TypedLoad<22>;
// CHECK: refuted: another_format
def another_format : TypedLoad<20>;
