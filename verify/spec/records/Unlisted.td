// Instructions that only a target's own files describe, with their intrinsics. `verify` reads these
// after the target, which gives their operands and predicates. See docs/rules.md.
//
// No source says what they compute. A result is an unknown function of the operands and the lane,
// and an $effect is the operation's name with what it is given. It ends in $misfit, which is set if
// an immediate cannot be encoded, and which no intrinsic sets.

defvar UnlistedLetters = "._abcdefghijklmnopqrstuvwxyz0123456789";
class UnlistedValue<string name, int width, dag operands> {
  defvar word = !if(!lt(width, 32), width, 32);
  list<dag> v = [(bind $all, (concat operands, (lane_number))),
                 (bind $r, !foldl((concat), !range(!div(width, word)), words, i,
                                  !con((concat (fp_opaque name#"."#i, word, $all)), words)))];
}
// `body` binds $r if `width` is not 0.
class UnlistedRecord<string opcode, dag inputs, int width, list<dag> body, dag more = (ports)>
    : Semantics<opcode, body # !if(width, [(bind $vdst, $r)], []<dag>)> {
  let Ins = inputs;
  let Outs = !con(!if(width, (ports 0:$vdst), (ports)), more);
  let SourceBits = 32;
  Predicate Exists = ?; // where the instruction's own predicates admit too much
}
class UnlistedEffect<string opcode, string name, dag inputs, dag operands, int width = 0,
                     list<dag> first = []>
    : UnlistedRecord<opcode, inputs, width, [(bind $misfit, (bv 1, 0))] # first # !if(width, UnlistedValue<name, width, operands>.v, []<dag>) # [
  (bind $effect, (zext 1024, (concat operands, $misfit, (bv 48, !foldl(0, !range(!size(name)), digest, i,
      !and(!add(!mul(digest, 41), !find(UnlistedLetters, !substr(name, i, 1))), 0xffffffffffff))))))],
  (ports 1024:$effect)>;
class UnlistedName<string opcode> { string v = !tolower(!subst("_", ".", opcode)); }

// ---- Waits, caches and other requests of the whole wave

multiclass UnlistedRequest<string opcode, dag inputs, dag operands> {
  defvar name = UnlistedName<opcode>.v;
  def : UnlistedEffect<"llvm.amdgcn."#name, name, inputs, operands>;
  def : UnlistedEffect<opcode, name, inputs, operands>;
}
// The CPUs for which llvm-mc 22 assembles each.
class UnlistedOn<string first, string last, string more = "true">
    : Predicate<"Subtarget->getGeneration() >= AMDGPUSubtarget::"#first#
                " && Subtarget->getGeneration() <= AMDGPUSubtarget::"#last#" && "#more>;
def GFX6Alone : UnlistedOn<"SOUTHERN_ISLANDS", "SOUTHERN_ISLANDS">;
def GFX6ToGFX90A : UnlistedOn<"SOUTHERN_ISLANDS", "GFX9", "!Subtarget->hasGFX940Insts()">;
def GFX7ToGFX90A : UnlistedOn<"SEA_ISLANDS", "GFX9", "!Subtarget->hasGFX940Insts()">;
def GFX7ToGFX9 : UnlistedOn<"SEA_ISLANDS", "GFX9">;
def GFX8ToGFX9 : UnlistedOn<"VOLCANIC_ISLANDS", "GFX9">;
def GFX8ToGFX101 : UnlistedOn<"VOLCANIC_ISLANDS", "GFX10", "!Subtarget->hasGFX10_3Insts()">;
def GFX10ToGFX12 : UnlistedOn<"GFX10", "GFX12">;
def GFX12Alone : UnlistedOn<"GFX12", "GFX12">;
def GFX120Alone : UnlistedOn<"GFX12", "GFX12", "!Subtarget->hasGFX1250Insts()">;
def GFX125Alone : UnlistedOn<"GFX12", "GFX12", "Subtarget->hasGFX1250Insts()">;

multiclass UnlistedCounts<list<string> opcodes, Predicate exists> {
  foreach opcode = opcodes in
    let Exists = exists in
      defm : UnlistedRequest<opcode, (ports 16:$simm16), (bvor $simm16)>;
}
defm : UnlistedCounts<["S_WAIT_LOADCNT", "S_WAIT_STORECNT", "S_WAIT_DSCNT", "S_WAIT_KMCNT"], GFX12Alone>;
defm : UnlistedCounts<["S_WAIT_SAMPLECNT", "S_WAIT_BVHCNT", "S_WAIT_EXPCNT"], GFX120Alone>;
defm : UnlistedCounts<["S_WAIT_ASYNCCNT", "S_WAIT_TENSORCNT", "S_MONITOR_SLEEP"], GFX125Alone>;
defm : UnlistedCounts<["S_TTRACEDATA_IMM"], GFX10ToGFX12>;
multiclass UnlistedCache<string opcode, Predicate exists> {
  let Exists = exists in
    defm : UnlistedRequest<opcode, (ports), (bv 1, 0)>;
}
defm : UnlistedCache<"S_DCACHE_INV", ?>;
defm : UnlistedCache<"S_DCACHE_INV_VOL", GFX7ToGFX9>;
defm : UnlistedCache<"S_DCACHE_WB", GFX8ToGFX101>;
defm : UnlistedCache<"S_DCACHE_WB_VOL", GFX8ToGFX9>;
defm : UnlistedCache<"BUFFER_WBINVL1", GFX6ToGFX90A>;
defm : UnlistedCache<"BUFFER_WBINVL1_SC", GFX6Alone>;
defm : UnlistedCache<"BUFFER_WBINVL1_VOL", GFX7ToGFX90A>;
let Exists = GFX12Alone in
  defm : UnlistedRequest<"S_SLEEP_VAR", (ports 32:$src0), (bvor $src0)>;
defm : UnlistedRequest<"S_TTRACEDATA", (ports 32:$m0), (bvor $m0)>;

foreach name = ["TENSOR_LOAD_TO_LDS", "TENSOR_STORE_FROM_LDS"] in {
  defvar two = (ports 128:$vaddr0, 256:$vaddr1);
  defm : UnlistedRequest<name#"_D2", !con(two, (ports 32:$cpol)), (concat $vaddr0, $vaddr1, $cpol)>;
  defm : UnlistedRequest<name, !con(two, (ports 128:$vaddr2, 128:$vaddr3, 32:$cpol)),
                         (concat $vaddr0, $vaddr1, $vaddr2, $vaddr3, $cpol)>;
}

// ---- Accesses from GFX12. An offset has 24 bits, and bit 11 of $cpol scales a lane's own.

defvar UnlistedOffset = (sext 64, $offset);
defvar UnlistedPolicy = (bvand $cpol, -2049);
defvar UnlistedIsFar = (bvuge (bvadd $offset, 0x800000), 0x1000000);
defvar UnlistedIsScaled = (bit $cpol, 11);

// `operands` may read $address. `inputs` are the instruction's other ports.
multiclass UnlistedForms<string opcode, string name, dag operands, int width, int bytes,
                         dag inputs = (ports), list<dag> first = [], string suffix = ""> {
  def : UnlistedEffect<opcode#suffix, name, !con((ports 64:$vaddr), inputs), operands, width,
                       [(bind $address, (bvadd $vaddr, UnlistedOffset)),
                        (bind $misfit, (bvor UnlistedIsFar, UnlistedIsScaled))] # first>;
  def : UnlistedEffect<opcode#"_SADDR"#suffix, name, !con((ports 64:$saddr, 32:$vaddr), inputs), operands, width, [
    (bind $misfit, (bvor UnlistedIsFar, (bvand UnlistedIsScaled, (bvnot (has "gfx1250-insts"))))),
    (bind $lane, (ite (has "gfx1250-insts"), (sext 64, $vaddr), (zext 64, $vaddr))),
    (bind $address, (bvadd $saddr, (ite (bit $cpol, 11), (bvmul $lane, bytes), $lane), UnlistedOffset))] # first>;
}

// These transpose, so a lane of 64 gets half of what one of 32 does.
foreach row = [["TR_B64", "_w32"], ["TR_B64", "_w64"], ["TR_B128", "_w32"], ["TR_B128", "_w64"],
               ["TR4_B64", ""], ["TR6_B96", ""]] in {
  defvar name = UnlistedName<"GLOBAL_LOAD_"#row[0]>.v;
  defvar width = !cond(!match(row[0], "64"): 64, !match(row[0], "96"): 96, true: 128);
  defvar asked = (concat $address, UnlistedPolicy);
  defvar held = !if(!eq(row[1], "_w64"), !div(width, 2), width);
  defm : UnlistedForms<"GLOBAL_LOAD_"#row[0]#row[1], name, asked, held, !div(held, 8)>;
  if !ne(row[1], "_w64") then
    def : UnlistedEffect<"llvm.amdgcn."#name, name, (ports 64:$address), asked, width, [(bind $cpol, (bv 32, 0))]>;
}

foreach width = [8, 32, 64, 128] in
  foreach family = ["FLAT_LOAD_MONITOR", "GLOBAL_LOAD_MONITOR", "CLUSTER_LOAD", "CLUSTER_LOAD_ASYNC_TO_LDS",
                    "GLOBAL_LOAD_ASYNC_TO_LDS", "GLOBAL_STORE_ASYNC_FROM_LDS"] in {
    defvar opcode = family#"_B"#width;
    defvar name = UnlistedName<opcode>.v;
    defvar mask = !if(!match(family, "CLUSTER"), (ports 32:$m0), (ports));
    defvar asked = !con((concat $address, UnlistedPolicy), !if(!empty(mask), (concat), (concat $m0)));
    if !match(family, "ASYNC") then {
      // The offset counts in LDS too.
      defvar both = !con(asked, (concat (bvadd $local, (trunc 32, UnlistedOffset))));
      defm : UnlistedForms<opcode, name, both, 0, !div(width, 8), (ports),
                           [!dag(bind, ?, ["local", !if(!match(family, "STORE"), "vdata", "vdst")])]>;
      def : UnlistedEffect<"llvm.amdgcn."#name, name, !con((ports 64:$base, 32:$local, 32:$offset, 32:$cpol), mask),
                           both, 0, [(poison_if (bvor UnlistedIsFar, UnlistedIsScaled)),
                                     (bind $address, (bvadd $base, UnlistedOffset))]>;
    } else if !gt(width, 8) then {
      defm : UnlistedForms<opcode, name, asked, width, !div(width, 8)>;
      def : UnlistedEffect<"llvm.amdgcn."#name, name, !con((ports 64:$address, 32:$cpol), mask), asked, width,
                           [(poison_if UnlistedIsScaled)]>;
    }
  }

defvar UnlistedSum = (concat $address, $vdata, UnlistedPolicy);
defm : UnlistedForms<"GLOBAL_ATOMIC_ORDERED_ADD_B64", "ordered.add", UnlistedSum, 64, 8, (ports 64:$vdata), [], "_RTN">;
def : UnlistedEffect<"llvm.amdgcn.global.atomic.ordered.add.b64", "ordered.add", (ports 64:$address, 64:$vdata),
                     UnlistedSum, 64, [(bind $cpol, (bv 32, 1))]>;

// A prefetch changes no value. Its address must agree, and whether it is of data; its length and
// policy are free.
class UnlistedPrefetch<dag is_data = (bv 1, 1)> { dag v = (concat $address, is_data); }
def : UnlistedEffect<"ISD::PREFETCH", "prefetch", (ports 0:$pointer, 32:$writes, 32:$locality, 1:$is_data),
                     UnlistedPrefetch<(bvor $is_data)>.v, 0, [(bind $address, (zext 64, $pointer))]>;
foreach name = ["s.prefetch.data", "flat.prefetch", "global.prefetch"] in
  def : UnlistedEffect<"llvm.amdgcn."#name, "prefetch", (ports 0:$pointer, 32:$manner), UnlistedPrefetch<>.v, 0,
                       [(bind $address, (zext 64, $pointer))] #
                           !if(!match(name, "data"), []<dag>, [(poison_if (bit $manner, 11))])>;
foreach segment = ["FLAT", "GLOBAL"] in
  defm : UnlistedForms<segment#"_PREFETCH_B8", "prefetch", UnlistedPrefetch<>.v, 0, 1, (ports 32:$cpol)>;
foreach kind = ["INST", "DATA"] in
  def : UnlistedEffect<"S_PREFETCH_"#kind, "prefetch", (ports 64:$sbase, 8:$sdata),
                       UnlistedPrefetch<(bv 1, !eq(kind, "DATA"))>.v, 0,
                       [(bind $address, (bvadd $sbase, UnlistedOffset)), (bind $misfit, UnlistedIsFar)]>;
def : UnlistedEffect<"AMDGPUISD::SBUFFER_PREFETCH_DATA", "buffer.prefetch", (ports 128:$sbase, 32:$offset, 32:$length),
                     (concat $sbase, $offset)>;
def : UnlistedEffect<"S_BUFFER_PREFETCH_DATA", "buffer.prefetch", (ports 128:$sbase, 8:$sdata),
                     (concat $sbase, $offset), 0, [(bind $misfit, UnlistedIsFar)]>;

// ---- LDS. An offset has 16 bits.

multiclass UnlistedLocal<string opcode, string name, int width, dag data = (ports)> {
  defvar asked = !con((concat $address), !if(!empty(data), (concat), (concat $data0)));
  def : UnlistedEffect<"llvm.amdgcn."#name, name, !con((ports 32:$address), data), asked, width>;
  def : UnlistedEffect<opcode, name, !con((ports 32:$addr, 32:$offset), data), asked, width,
                       [(bind $address, (bvadd $addr, $offset)), (bind $misfit, (bvugt $offset, 0xffff))]>;
}
foreach row = [[4, 64, 64], [6, 96, 96], [8, 64, 64], [16, 128, 64]] in {
  defm : UnlistedLocal<"DS_LOAD_TR"#row[0]#"_B"#row[1], "ds.load.tr"#row[0]#".b"#row[1], row[1]>;
  defm : UnlistedLocal<"DS_READ_B"#row[2]#"_TR_B"#row[0], "ds.read.tr"#row[0]#".b"#row[2], row[2]>;
}
defm : UnlistedLocal<"DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64", "ds.atomic.async.barrier.arrive.b64", 0>;
defm : UnlistedLocal<"DS_ATOMIC_BARRIER_ARRIVE_RTN_B64", "ds.atomic.barrier.arrive.rtn.b64", 64, (ports 64:$data0)>;

// ---- Reductions, of any operand. These replace the records for one that is uniform.

class UnlistedReduction<string opcode, string name, int width>
    : Semantics<opcode, [(bind $sdst, (wave_function name, (width_of $src), $src, $strategy))]> {
  let Ins = (ports width:$src, 32:$strategy);
  let Outs = (ports Uniform<width>:$sdst);
}
foreach row = [["UMIN", "U"], ["MIN", "I"], ["UMAX", "U"], ["MAX", "I"], ["ADD", "I", "U"], ["SUB", "I", "U"],
               ["AND", "B"], ["OR", "B"], ["XOR", "B"], ["FMIN", "F"], ["FMAX", "F"], ["FADD", "F"], ["FSUB", "F"]] in {
  defvar name = UnlistedName<"WAVE_REDUCE_"#row[0]>.v;
  def : UnlistedReduction<"llvm.amdgcn."#name, name, 0>;
  foreach width = [32, 64] in
    def : UnlistedReduction<"WAVE_REDUCE_"#row[0]#"_PSEUDO_"#row[!if(!eq(width, 32), 1, !sub(!size(row), 1))]#width,
                            name, width>;
}

// ---- The conversions and table look-ups of gfx1250

multiclass UnlistedFunction<string stem, list<string> opcodes, dag inputs, int width> {
  defvar name = UnlistedName<stem>.v;
  defvar value = UnlistedValue<name, width, !dag(concat, ?, !foreach(i, !range(!size(inputs)), !getdagname(inputs, i)))>.v;
  def : UnlistedRecord<"llvm.amdgcn."#name, inputs, width, value>;
  foreach opcode = opcodes in
    def : UnlistedRecord<"V_"#stem#opcode, inputs, width, value>;
}
foreach wide = ["F16", "BF16", "F32"] in
  foreach narrow = ["FP8", "BF8", "FP6", "BF6", "FP4"] in {
    defvar size = !cond(!match(narrow, "8"): 8, !match(narrow, "6"): 6, true: 4);
    defvar count = !if(!eq(size, 6), 16, 8);
    defm : UnlistedFunction<"CVT_SCALE_PK"#count#"_"#wide#"_"#narrow, ["_e64"],
                            (ports !mul(count, size):$src0, 32:$src1, 32:$scale_sel),
                            !mul(count, !if(!eq(wide, "F32"), 32, 16))>;
  }
defvar UnlistedHalfForms = ["_t16_e64", "_fake16_e64"];
foreach narrow = ["FP8", "BF8"] in
  defm : UnlistedFunction<"CVT_F16_"#narrow, UnlistedHalfForms, (ports 32:$src0, 32:$byte_sel), 16>;
defm : UnlistedFunction<"PERM_PK16_B8_U4", ["_e64"], (ports 64:$src0, 64:$src1, 64:$src2), 128>;
defm : UnlistedFunction<"PERMLANE_IDX_GEN", ["_B32_e64"], (ports 32:$src0, 32:$src1), 32>;
foreach kind = ["BCAST", "UP", "DOWN", "XOR"] in {
  defvar name = UnlistedName<"PERMLANE_"#kind>.v;
  foreach opcode = ["llvm.amdgcn."#name, "V_PERMLANE_"#kind#"_B32_e64"] in
    def : UnlistedEffect<opcode, name, (ports 32:$src0, 32:$src1, 32:$src2), (concat $src0, $src1, $src2), 32>;
}
