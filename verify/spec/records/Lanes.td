// The instructions of LaneInstrs.td, with their intrinsics.

defvar Lane = (lane_number);
class IsActive<dag lane> { dag v = (bit (bvlshr (exec_mask), lane), 0); }
defvar FromIsActive = IsActive<(bvor $from)>.v;

// `body` binds $dst. An intrinsic has the names of its instruction's operands.
class LaneIntrinsic<string name, dag inputs, list<dag> body> : Semantics<"llvm.amdgcn."#name, body> {
  let Ins = inputs;
  let Outs = (ports 0:$dst);
}
class LaneInstruction<string opcode, dag inputs, list<dag> body>
    : Semantics<opcode, body # [(bind $vdst, (bvor $dst))]> {
  let Ins = inputs;
  let Outs = (ports 0:$vdst);
}

// ---- Through the LDS hardware. An inactive lane gives zero.

// On GFX10 and GFX11 each half of a wave of 64 keeps to itself.
defvar Reach = (ite (bvand (since 10), (bvnot (since 12))), 31, (bvsub (wave_size), 1));
class AddressedLane<dag address, dag by> {
  dag v = (bvor (bvand (bvlshr (bvadd address, (zext 32, $offset)), 2), $reach),
                (bvand by, (bvnot $reach)));
}

defvar Pull = [(bind $from, AddressedLane<(bvor $addr), Lane>.v),
               (bind $dst, (ite FromIsActive, (read_lane $data0, $from), 0))];

// Of several lanes that name the same one, the highest wins.
class Sends<int sender> {
  defvar number = (bv 32, sender);
  dag v = (bveq (ite (bit $active, sender), (bvand (bvadd (read_lane $addr, number), $step), $field), $nobody), $own);
}
class LastSender<int first> {
  list<dag> v = !foreach(sender, !range(first, !add(first, 32)),
                         (bind $from, (ite Sends<sender>.v, sender, $from)));
}
defvar Push = [(bind $step, (zext 32, $offset)), (bind $own, (bvshl (bvand Lane, $reach), 2)),
               (bind $field, (bvshl $reach, 2)), (bind $active, (exec_mask)), (bind $nobody, (bv 32, 1)),
               (bind $from, (bv 32, 64))] # LastSender<0>.v #
              [(bind $low, (bvor $from)),
               (bind $from, (ite (bveq $reach, 31), 64, $from))] # LastSender<32>.v #
              [(bind $from, (ite (bvult (bvor Lane, $reach), 32), $low, $from)),
               (bind $dst, (ite (bvult $from, 64), (read_lane $data0, $from), 0))];

foreach row = [["permute", "DS_PERMUTE_B32"], ["bpermute", "DS_BPERMUTE_B32"]] in {
  defvar body = [(bind $reach, Reach)] # !if(!eq(row[0], "permute"), Push, Pull);
  def : LaneIntrinsic<"ds."#row[0], (ports 32:$addr, 32:$data0), [(bind $offset, (bv 16, 0))] # body>;
  def : LaneInstruction<row[1], (ports 32:$addr, 32:$data0, 16:$offset), body>;
}

// Two bits of the pattern for each lane of four.
class InQuad<dag pattern> {
  dag v = (bvor (bvand Lane, -4), (bvand (bvlshr (zext 32, pattern), (bvshl (bvand Lane, 3), 1)), 3));
}
class SwizzleMask<int index> { dag v = (zext 32, (bvslice $offset, !mul(index, 5), 5)); }
defvar Swizzle = [
  (require (bvor (bvult $offset, 0xc000), (bvnot (since 9))), "the rotating or FFT mode"),
  (bind $from, (ite (bit $offset, 15), InQuad<(bvor $offset)>.v,
                    (bvxor (bvor (bvand Lane, (bvor SwizzleMask<0>.v, 32)), SwizzleMask<1>.v),
                           SwizzleMask<2>.v))),
  (bind $dst, (ite FromIsActive, (read_lane $addr, $from), 0))];
def : LaneIntrinsic<"ds.swizzle", (ports 32:$addr, 16:$offset), Swizzle>;
def : LaneInstruction<"DS_SWIZZLE_B32", (ports 32:$addr, 16:$offset), Swizzle>;

// ---- DPP. A row has 16 lanes and a bank 4.

defvar Column = (bvand Lane, 15);
defvar Row = (bvand Lane, -16);
defvar Count = (zext 32, (trunc 4, $dpp_ctrl));
defvar NoLane = (bv 32, 64);

// From `First` to `Last`, $dpp_ctrl asks for the lane `From`.
class Control<int first, int last, dag from, dag exists = (bv 1, 1)> {
  dag Applies = (bvand (bvule (bvsub $dpp_ctrl, first), !sub(last, first)), exists);
  dag From = from;
}
defvar BeforeGfx10 = (bvnot (since 10));
defvar Controls = [
  Control<0, 0xff, InQuad<(bvor $dpp_ctrl)>.v>,
  Control<0x101, 0x10f, (ite (bvult (bvadd Column, Count), 16), (bvadd Lane, Count), NoLane)>,
  Control<0x111, 0x11f, (ite (bvuge Column, Count), (bvsub Lane, Count), NoLane)>,
  Control<0x121, 0x12f, (bvor Row, (bvand (bvsub Lane, Count), 15))>,
  Control<0x130, 0x130, (bvadd Lane, 1), BeforeGfx10>,
  Control<0x134, 0x134, (bvand (bvadd Lane, 1), 63), BeforeGfx10>,
  Control<0x138, 0x138, (bvsub Lane, 1), BeforeGfx10>,
  Control<0x13c, 0x13c, (bvand (bvsub Lane, 1), 63), BeforeGfx10>,
  Control<0x140, 0x140, (bvxor Lane, 15)>,
  Control<0x141, 0x141, (bvxor Lane, 7)>,
  Control<0x142, 0x142, (bvsub Row, 1), BeforeGfx10>,
  Control<0x143, 0x143, (ite (bvult Lane, 32), NoLane, 31), BeforeGfx10>,
  Control<0x150, 0x15f, (bvor Row, Count), (since 9)>,
  Control<0x160, 0x16f, (bvxor Lane, Count), (since 10)>];

// In a row that a broadcast does not reach, a lane reads either itself or nothing.
defvar UnreachedRows = (bvand $row_mask, (ite (bveq $dpp_ctrl, 0x142), (bv 4, 1),
                                              (ite (bveq $dpp_ctrl, 0x143), (bv 4, 3), 0)));
class Enables<dag mask, dag index> { dag v = (bvor (bveq mask, 15), (bit (bvlshr mask, index), 0)); }
class InRows<dag rows> : Enables<rows, (bvlshr Lane, 4)>;

// A lane writes its result if the masks enable it, and it has a source or may take zero for one.
defvar ParallelSource = [
  (require !foldl((bvor (bv 1, 0)), Controls, any, control, !con(any, (bvor control.Applies))),
           "that $dpp_ctrl"),
  (bind $from, !foldl(NoLane, Controls, rest, control, (ite control.Applies, control.From, rest))),
  (bind $stays, (ite InRows<UnreachedRows>.v,
                     (disputed_fact "whether a lane that a DPP broadcast does not reach reads itself"), 0)),
  (bind $is_there, (bvand (bvult $from, (wave_size)), FromIsActive)),
  (bind $writes, (bvand InRows<(bvor $row_mask)>.v, Enables<(bvor $bank_mask), (bvlshr Column, 2)>.v,
                        (bvor $is_there, $stays, $bound_ctrl))),
  (bind $src0, (ite $stays, $src0, (ite $is_there, (read_lane $src0, $from), 0)))];
class ParallelResult<dag value> { dag v = (ite $writes, value, (zext (width_of value), $old)); }
defvar ParallelMove = ParallelSource # [(bind $dst, ParallelResult<(bvor $src0)>.v)];
defvar ControlPorts = (ports 16:$dpp_ctrl, 4:$row_mask, 4:$bank_mask, 1:$bound_ctrl);
def : LaneIntrinsic<"update.dpp", !con((ports 0:$old, 0:$src0), ControlPorts), ParallelMove>;
def : LaneIntrinsic<"mov.dpp", !con((ports 0:$src0), ControlPorts),
                    [(bind $old, (bvor $src0))] # ParallelMove>;
def : LaneInstruction<"V_MOV_B64_DPP_PSEUDO", !con((ports 0:$old, 0:$src0), ControlPorts), ParallelMove>;

// Around any other operation, as in Encodings.td.
let Ins = !con((ports 0:$src0), ControlPorts), Outs = (ports 0:$src0, 1:$writes) in
  def : Semantics<"dpp.source", ParallelSource>;
let Ins = (ports 1:$writes), Outs = (ports 0:$vdst) in
  def : Semantics<"dpp.result", [(bind $vdst, ParallelResult<(bvor $vdst)>.v)]>;
let Ins = (ports 1:$writes, LaneBit:$sdst), Outs = (ports LaneBit:$sdst) in
  def : Semantics<"dpp.mask", [(bind $sdst, (disputed "the mask bit of a lane that DPP disables",
                                                      (bvnot $writes), $sdst))]>;
// By the manuals DPP moves the first source. Users of the hardware report that a reversed subtraction
// has it move the second, and before GFX11 a reversed shift too.
defvar WhichSource = "which source DPP moves in a reversed operation";
let Outs = (ports 0:$vdst) in
  def : Semantics<"dpp.reversed", [(bind $vdst, (disputed WhichSource, 1, $vdst))]>;
let Ins = (ports LaneBit:$sdst), Outs = (ports LaneBit:$sdst) in
  def : Semantics<"dpp.reversed_mask", [(bind $sdst, (disputed WhichSource, 1, $sdst))]>;

// ---- Within a row, or from the neighbouring one. Four bits select for each column.

multiclass RowPermute<string name, int other_row, dag column, dag selectors, dag operands> {
  defvar body = [
    (bind $from, (bvor (bvxor Row, !mul(other_row, 16)), (zext 32, (trunc 4, column)))),
    (bind $dst, (ite FromIsActive, (read_lane $src0, $from),
                     (ite $fetches_inactive,
                          (fp_opaque "an inactive lane", (width_of $src0), (concat $from, $src0)),
                          (ite $bound_ctrl, 0, $vdst_in))))];
  def : LaneIntrinsic<name, !con((ports 0:$vdst_in, 0:$src0), selectors,
                                 (ports 1:$fetches_inactive, 1:$bound_ctrl)), body>;
  def : LaneInstruction<"V_"#!toupper(!subst(".", "_", name))#"_B32_e64",
                        !con((ports 32:$vdst_in, 32:$src0), operands), [
    (require (bveq (bvor (bvand (bvor $src0_modifiers, $src1_modifiers), -5), $src2_modifiers), 0),
             "that source modifier"),
    (bind $fetches_inactive, (bit $src0_modifiers, 2)),
    (bind $bound_ctrl, (bit $src1_modifiers, 2))] # body>;
}
foreach other_row = [0, 1] in {
  defvar name = !if(other_row, "permlanex16", "permlane16");
  defm : RowPermute<name, other_row, (bvlshr (concat $src2, $src1), (bvshl Column, 2)),
                    (ports Uniform<32>:$src1, Uniform<32>:$src2), (ports 32:$src1, 32:$src2)>;
  defm : RowPermute<name#".var", other_row, (bvor $src1), (ports 32:$src1), (ports 32:$src1)>;
}

// In a wave of 32 the instruction does nothing, so its result is whatever the register held.
defvar OtherHalf = [(bind $dst, (ite (bveq (wave_size), 64), (read_lane $src0, (bvxor Lane, 32)),
                                     (fp_opaque "permlane64 in wave32", (width_of $src0), $src0)))];
def : LaneIntrinsic<"permlane64", (ports 0:$src0), OtherHalf>;
def : LaneInstruction<"V_PERMLANE64_B32", (ports 32:$src0), OtherHalf>;

// ---- DPP8. Three bits select for each lane of eight, and an inactive lane gives zero.

defvar AmongEight = [
  (bind $from, (bvor (bvand Lane, -8), (bvand (bvlshr $dpp8, (bvmul (bvand Lane, 7), 3)), 7))),
  (bind $dst, (ite FromIsActive, (read_lane $src0, $from), 0))];
def : LaneIntrinsic<"mov.dpp8", (ports 0:$src0, 32:$dpp8), AmongEight>;
def : LaneInstruction<"V_MOV_B32_dpp8", (ports 32:$src0, 32:$dpp8, 32:$fi),
                      [(require (bveq $fi, 0xe9), "a fetch from inactive lanes")] # AmongEight>;

// ---- The odd runs of 16 or 32 lanes of the first source change places with the even ones of the
// second. The pseudocode does not say what an inactive partner does.

class Swapped<string name, int width, list<dag> start, dag inputs> : Semantics<name, start # [
  (bind $from, (bvxor Lane, width)),
  (bind $is_odd, (bvne (bvand Lane, width), 0)),
  (bind $other, (ite FromIsActive, (ite $is_odd, (read_lane $src1, $from), (read_lane $src0, $from)),
                     (fp_opaque "an inactive partner", 32, (concat $from, $fi, $bound_ctrl, $src0, $src1)))),
  (bind $vdst, (ite $is_odd, $other, $src0)),
  (bind $vdst1, (ite $is_odd, $src1, $other))]> {
  let Ins = !con((ports 32:$src0, 32:$src1), inputs);
  let Outs = (ports 32:$vdst, 32:$vdst1);
}
foreach width = [16, 32] in {
  foreach name = ["llvm.amdgcn.permlane"#width#".swap", "V_PERMLANE"#width#"_SWAP_B32_e64"] in
    def : Swapped<name, width, [], (ports 1:$fi, 1:$bound_ctrl)>;
  def : Swapped<"V_PERMLANE"#width#"_SWAP_B32_e32", width,
                [(bind $fi, (bv 1, 0)), (bind $bound_ctrl, (bv 1, 0))], (ports)>;
}

// The lane's number wraps.
def : LaneIntrinsic<"wave.shuffle", (ports 0:$src0, 32:$src1), [
  (bind $from, (bvand $src1, (bvsub (wave_size), 1))),
  (poison_if (bvnot FromIsActive)),
  (bind $dst, (read_lane $src0, $from))]>;

// ---- Reductions over the active lanes, of a value that is the same in them all

defvar ActiveLanes = (zext (width_of $src0), (bvpopcount (exec_mask)));
class Reduction<string name, dag value> : LaneIntrinsic<"wave.reduce."#name, (ports 0:$src0, 32:$strategy), [
  (require (bvule $strategy, 2), "that strategy"),
  (unknown_if (bvne $src0, (first_lane $src0)), "the lanes hold different values"),
  (bind $dst, value)]>;
foreach name = ["min", "max", "umin", "umax", "and", "or"] in
  def : Reduction<name, (bvor $src0)>;
def : Reduction<"add", (bvmul $src0, ActiveLanes)>;
def : Reduction<"sub", (bvmul (bvneg $src0), ActiveLanes)>;
def : Reduction<"xor", (bvmul $src0, (bvand ActiveLanes, 1))>;
