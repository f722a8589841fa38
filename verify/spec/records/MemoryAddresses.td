// How each kind of instruction forms its address.
//
// The inputs are the operands of those names, zero where a form has none, and also $m0, $bytes (the
// size of one element) and $has_FEATURE. The results, of which only the first is required:
//   $address  of the first byte
//   $illegal  the immediates cannot be encoded
//   $blocked  the access is out of range: a load gives zero and a store is dropped
//   $doubt    what happens is not known, for the reason in `Doubt`
//   $crosses  the offset leads into another 4 GiB, which may be another aperture, or wraps
//   $view     of a buffer: see MemoryBuffers.td
//   $gap      the second element lies this far from the first

class Addressing<string space, list<dag> body> : Semantics<NAME, body> {
  string Space = space;
  string Doubt = "";
  // Unless unaligned access is on, the address is a multiple of this or of the element's size.
  int Alignment = 4;
  string Unaligned = "unaligned-buffer-access"; // the feature without which it cannot be turned on
}

class OffsetOutside<int least, int most> {
  dag v = (bvor (bvslt $offset, least), (bvsgt $offset, most));
}
class SignedOffsetOutside<int width> : OffsetOutside<!sub(0, !shl(1, !sub(width, 1))),
                                                    !sub(!shl(1, !sub(width, 1)), 1)>;
class UnsignedOffsetOutside<int width> : OffsetOutside<0, !sub(!shl(1, width), 1)>;

defvar IsGfx10 = (bvand (since 10), (bvnot (since 11)));
defvar IsGfx11 = (bvand (since 11), (bvnot (since 12)));
defvar HasOffset = (bvne $offset, 0);

// From gfx1250, bit 11 of $cpol makes a register's offset count elements, and a lane's is signed.
class Scaled<dag offset> {
  dag v = (ite (bit $cpol, 11), (bvmul offset, (zext (width_of offset), $bytes)), offset);
}
defvar LaneOffset = Scaled<(ite $has_gfx1250_insts, (sext 64, $voffset), (zext 64, $voffset))>.v;
defvar Scaling = (ports 32:$cpol, 64:$bytes);

// ---- FLAT, GLOBAL and SCRATCH
// llc may write a negative offset as an unsigned number of 32 bits.

defvar SegmentOffsetIllegal = (ite (since 12), SignedOffsetOutside<24>.v,
                                   (ite IsGfx10, SignedOffsetOutside<12>.v,
                                        SignedOffsetOutside<13>.v));

def FlatAddress : Addressing<"flat", [
  (bind $address, (bvadd $vaddr, (sext 64, $offset))),
  (bind $illegal, (ite (since 12), SignedOffsetOutside<24>.v,
                       (ite IsGfx10, UnsignedOffsetOutside<11>.v,
                            (ite (since 9), UnsignedOffsetOutside<12>.v, HasOffset)))),
  (bind $doubt, (bvand IsGfx10, (bvnot $has_gfx10_3_insts), HasOffset)),
  (bind $crosses, (bvne (bvslice $address, 32, 32), (bvslice $vaddr, 32, 32)))]> {
  let Ins = (ports 64:$vaddr, 32:$offset, 1:$has_gfx10_3_insts);
  let Outs = (ports 64:$address, 1:$illegal, 1:$doubt, 1:$crosses);
  let Doubt = "GFX10.1 may ignore the offset of a flat access";
}

// Either $vaddr, or $saddr with $voffset.
def GlobalAddress : Addressing<"global", [
  (bind $address, (bvadd $vaddr, $saddr, LaneOffset, (sext 64, $offset))),
  (bind $illegal, SegmentOffsetIllegal)]> {
  let Ins = !con((ports 64:$vaddr, 64:$saddr, 32:$voffset, 32:$offset, 1:$has_gfx1250_insts), Scaling);
  let Outs = (ports 64:$address, 1:$illegal);
}
def FlatSum : Addressing<"flat", [
  (bind $base, (bvadd $saddr, LaneOffset)),
  (bind $address, (bvadd $base, (sext 64, $offset))),
  (bind $illegal, SegmentOffsetIllegal),
  (bind $crosses, (bvne (bvslice $address, 32, 32), (bvslice $base, 32, 32)))]> {
  let Ins = !con((ports 64:$saddr, 32:$voffset, 32:$offset, 1:$has_gfx1250_insts), Scaling);
  let Outs = (ports 64:$address, 1:$illegal, 1:$crosses);
}

// No lane has anywhere near 1 GiB of private memory, so beyond that no access is valid.
defvar IsPrivateAddress = (bvult $address, 0x40000000);

class ScratchAddressing<dag has_parts, dag carries> : Addressing<"private", [
  (bind $address, (bvadd Scaled<(bvor $voffset)>.v, $soffset, $offset)),
  (bind $illegal, SegmentOffsetIllegal),
  (bind $wraps, (bvand (bvnot (since 12)), has_parts, IsPrivateAddress,
                       (bvor (bvslt $voffset, 0), (bvslt $soffset, 0)))),
  (bind $meets_bug, (bvor $has_negative_scratch_offset_bug,
                          (bvand $has_negative_unaligned_scratch_offset_bug,
                                 (bvne (trunc 2, $offset), 0)))),
  (bind $doubt, (bvor $wraps, (bvand $meets_bug, (bvslt $offset, 0)), (bvand IsGfx11, carries)))]> {
  let Unaligned = "unaligned-scratch-access";
  let Ins = !con((ports 32:$voffset, 32:$soffset, 32:$offset, 1:$has_negative_scratch_offset_bug,
                        1:$has_negative_unaligned_scratch_offset_bug), Scaling);
  let Outs = (ports 32:$address, 1:$illegal, 1:$doubt);
  let Doubt = "before GFX12 a part of a scratch address must not be negative, and on GFX11 two "
              "registers must not carry out of their low two bits";
}
def ScratchAddress : ScratchAddressing<HasOffset, (bv 1, 0)>;
def ScratchSum : ScratchAddressing<(bv 1, 1),
                                   (bvuaddo (trunc 2, $voffset),
                                            (bvadd (trunc 2, $soffset), (trunc 2, $offset)))>;

// ---- MUBUF

defvar BufferOffsetIllegal =
    (ite (since 12), UnsignedOffsetOutside<23>.v, UnsignedOffsetOutside<12>.v);

// With the function's scratch descriptor, which swizzles each lane's private memory.
def PrivateBufferAddress : Addressing<"private", [
  (bind $address, (bvadd $voffset, (bvudiv $soffset, (wave_size)), (trunc 32, $offset))),
  (bind $illegal, BufferOffsetIllegal),
  (bind $element, (ite $has_max_private_element_size_16, 16,
                       (ite $has_max_private_element_size_8, 8, (bv 64, 4)))),
  (bind $doubt, (bvor (bvne (bvurem $soffset, (bvmul (wave_size), (trunc 32, $element))), 0),
                      (bvugt $bytes, $element),
                      (bvand (bvnot (since 9)), HasOffset, (bvslt $voffset, 0),
                             IsPrivateAddress)))]> {
  let Unaligned = "unaligned-scratch-access";
  let Ins = (ports 32:$voffset, 32:$soffset, 64:$offset, 64:$bytes,
                   1:$has_max_private_element_size_8, 1:$has_max_private_element_size_16);
  let Outs = (ports 32:$address, 1:$illegal, 1:$doubt);
  let Doubt = "$soffset is no multiple of the wave's swizzled elements, an access is wider than "
              "one of them, or before GFX9 the range check fails on a negative $vaddr";
}

// With a descriptor of plain memory: a valid format, and any choice of cache and translation. From
// GFX10 it must ask for the check of raw offsets against the size.
class GlobalBufferAddressing<dag is_limited> : Addressing<"global", [
  (bind $address, (bvadd (trunc 64, $srsrc), $vaddr, (zext 64, $soffset), $offset)),
  (bind $illegal, BufferOffsetIllegal),
  (bind $doubt, (bvor is_limited,
                      (ite (since 10), (bvne (bvslice $srsrc, 96, 32), 0x31016000),
                           (bvne (bvand (bvslice $srsrc, 96, 32), 0xc6ffffff), 0xf000))))]> {
  let Ins = (ports 128:$srsrc, 64:$vaddr, 32:$soffset, 64:$offset);
  let Outs = (ports 64:$address, 1:$illegal, 1:$doubt);
  let Doubt = "the buffer descriptor may not be one of plain, unlimited memory";
}
def Buffer64Address : GlobalBufferAddressing<(since 10)>;
def BufferAddress : GlobalBufferAddressing<(bvne (bvslice $srsrc, 64, 32), -1)>;

// ---- DS

// M0 bounds LDS before GFX9, and places and bounds GDS.
class SharedAddressing<list<dag> offsets> : Addressing<"local", offsets # [
  (bind $address, (bvadd $voffset, (trunc 32, $first))),
  (bind $bounded, (bvor $gds, (bvnot (since 9)))),
  (bind $blocked, (bvand $bounded, (bveq $m0, 0))),
  (bind $doubt, (bvor (bvand $bounded, (bvne $m0, 0), (bvor $gds, (bvne $m0, -1))),
                      (bvand (bvnot (since 7)), (bvne $first, 0), (bvslt $voffset, 0))))]> {
  let Doubt = "M0 may place or limit the access, and GFX6 cannot add an offset to a negative base";
  let Alignment = 16;
  let Unaligned = "unaligned-ds-access";
}
// llc may write the bits of an offset as a signed number.
def SharedAddress : SharedAddressing<[
  (bind $first, (bvand $offset, 0xffff)),
  (bind $illegal, OffsetOutside<-32768, 65535>.v)]> {
  let Ins = (ports 32:$voffset, 64:$offset, 1:$gds, 32:$m0);
  let Outs = (ports 32:$address, 1:$illegal, 1:$blocked, 1:$doubt);
}
class SharedPair<int stride> : SharedAddressing<[
  (bind $first, (bvmul (bvand $offset0, 255), $bytes, stride)),
  (bind $gap, (bvsub (bvmul (bvand $offset1, 255), $bytes, stride), $first)),
  (bind $illegal, (bvugt (bvumax (bvadd $offset0, 128), (bvadd $offset1, 128)), 383))]> {
  let Ins = (ports 32:$voffset, 64:$offset0, 64:$offset1, 64:$bytes, 1:$gds, 32:$m0);
  let Outs = (ports 32:$address, 1:$illegal, 1:$blocked, 1:$doubt, 64:$gap);
}
def SharedPairAddress : SharedPair<1>;
def SharedStrideAddress : SharedPair<64>;

// ---- SMEM

// Before GFX8 the immediate counts dwords.
class ScalarAddressing<dag illegal, int dword_bits = 64> : Addressing<"global", [
  (bind $step, (ite (since 8), $offset, (bvshl (zext 64, (trunc dword_bits, $offset)), 2))),
  (bind $part, Scaled<(zext 64, $soffset)>.v),
  (bind $sum, (bvadd $part, $step)),
  (bind $address, (bvadd $saddr, $sum)),
  (bind $illegal, illegal),
  (bind $low, (bvand (bvor (trunc 2, $part), (trunc 2, $step)), (trunc 2, (bvsub $bytes, 1)))),
  (bind $doubt, (bvor (bvslt $sum, 0), (bvne $low, 0)))]> {
  let Ins = !con((ports 64:$saddr, 32:$soffset, 64:$offset), Scaling);
  let Outs = (ports 64:$address, 1:$illegal, 1:$doubt);
  let Doubt = "a scalar load may drop the low bits of each part of its address, and its offsets "
              "must not add up to less than zero";
  let Unaligned = "";
}
defvar ScalarOffsetIllegal = (ite (since 12), SignedOffsetOutside<24>.v,
                                  (ite (since 9), SignedOffsetOutside<21>.v,
                                       (ite (since 8), UnsignedOffsetOutside<20>.v,
                                            UnsignedOffsetOutside<8>.v)));
def ScalarAddress : ScalarAddressing<ScalarOffsetIllegal>;
// llc prints the literal as a signed number.
def ScalarLiteralAddress : ScalarAddressing<OffsetOutside<-2147483648, 0xffffffff>.v, 32>;
