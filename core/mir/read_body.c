// Blocks and instructions.
#include "core/mir/reader.h"

static bool push_operand(MirReader *reader, MirOperand operand) {
  if (reader->operands.count == MIR_MAX_OPERANDS)
    return reader_refuse_file(reader, reader->at,
                              "this instruction has more than the limit of %d operands",
                              MIR_MAX_OPERANDS);
  VEC_PUSH(&reader->scratch, &reader->operands, operand);
  return true;
}

static bool read_defs(MirReader *reader) {
  if (!reader_at_register(reader))
    return true;
  do {
    MirOperand operand;
    if (!reader_register(reader, MIR_DEF, &operand) || !push_operand(reader, operand))
      return false;
  } while (reader_accept(reader, ','));
  return reader_accept(reader, '=') || reader_expected(reader, "'='");
}

static uint32_t read_flags(MirReader *reader) {
  uint32_t flags = 0;
  reader_skip_blanks(reader);
  for (unsigned i = 0; i < MIR_FLAG_COUNT && *reader->at >= 'a';) {
    bool found = reader_accept_word(reader, mir_flag_name(i));
    flags |= (uint32_t)found << i;
    i = found ? 0 : i + 1;
  }
  return flags;
}

static bool at_attribute(const char *at) {
  static const char *const names[] = {
      "debug-location", "debug-instr-number", "pre-instr-symbol", "post-instr-symbol",  "mmra",
      "pcsections",     "heap-alloc-marker",  "cfi-type",         "deactivation-symbol"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (*at == *names[i] && string_starts_with(at, names[i]))
      return true;
  return false;
}

static bool at_operands_end(MirReader *reader) {
  return reader_at_line_end(reader) || *reader->at == ':' || *reader->at == '{';
}

static bool is_inline_asm(const char *opcode) {
  return *opcode == 'I' && string_starts_with(opcode, "INLINEASM");
}

static bool read_uses(MirReader *reader, const char *opcode, const char **attributes) {
  if (at_operands_end(reader))
    return true;
  MirOperand operand = mir_named(MIR_OTHER, NULL);
  if (*opcode == 'C' && string_equal(opcode, "CFI_INSTRUCTION"))
    return reader_raw_text(reader, false, &operand.name) && push_operand(reader, operand);
  do {
    reader_skip_blanks(reader);
    if (is_letter(*reader->at) && at_attribute(reader->at))
      return reader_raw_text(reader, false, attributes);
    if (!(is_inline_asm(opcode) ? reader_asm_operand : reader_operand)(reader, &operand) ||
        !push_operand(reader, operand))
      return false;
    // llc allows a comma after the last operand. At the end of the file it means a cut.
  } while (reader_accept(reader, ',') && (!at_operands_end(reader) || !*reader->at));
  return at_operands_end(reader) || reader_expected(reader, "',' or the end of the line");
}

static bool read_memory_operands(MirReader *reader, const char **memory) {
  if (!reader_accept(reader, ':'))
    return true;
  if (!reader_accept(reader, ':'))
    return reader_expected(reader, "'::'");
  reader_skip_blanks(reader);
  return *reader->at == '(' ? reader_raw_text(reader, false, memory)
                            : reader_expected(reader, "a memory operand in parentheses");
}

// llc prints a type once for all the operands that must share it, even if two of them are defs.
static void infer_second_type(MirFunction *function, const MirInstr *instr) {
  const MirOperand *defs = instr->operands;
  if (instr->operand_count < 2 || !mir_is_def(&defs[1]) || defs[0].kind != MIR_VREG ||
      defs[1].kind != MIR_VREG || mir_reg(function, defs[1].reg)->type.kind)
    return;
  const char *signature = mir_generic_signature(instr->opcode);
  if (signature && string_starts_with(signature, "00="))
    mir_reg(function, defs[1].reg)->type = mir_reg(function, defs[0].reg)->type;
}

// As in llc, explicit operands come first wherever they are written.
static void order_operands(MirOperand *operands, uint32_t count) {
  for (uint32_t i = 1; i < count; i++)
    for (MirOperand *at = &operands[i];
         at > operands && (at[-1].flags & MIR_IMPLICIT) && !(at->flags & MIR_IMPLICIT); at--) {
      MirOperand implicit = at[-1];
      at[-1] = *at;
      *at = implicit;
    }
}

static bool read_instruction(MirReader *reader, MirBlock *block) {
  SourceLoc loc = reader_loc(reader, reader->at);
  reader->operands.count = 0;
  if (!read_defs(reader))
    return false;
  uint32_t flags = read_flags(reader);
  if (*reader->at < 'A' || *reader->at > 'Z')
    return reader_expected(reader, "an opcode");
  size_t length = reader_word_length(reader->at);
  const char *opcode = reader_intern(reader, reader->at, length);
  const char *attributes = NULL, *memory = NULL;
  reader->at += length;
  // LLVM 23's names.
  if (string_starts_with(opcode, "G_CT") && string_ends_with(opcode, "Z_ZERO_POISON"))
    opcode = opcode[4] == 'L' ? "G_CTLZ_ZERO_UNDEF" : "G_CTTZ_ZERO_UNDEF";
  if (!read_uses(reader, opcode, &attributes) || !read_memory_operands(reader, &memory))
    return false;
  if (is_inline_asm(opcode))
    reader_count_asm_groups(reader);
  else
    order_operands(reader->operands.items, reader->operands.count);
  MirInstr *instr =
      mir_instr_new(reader->function, opcode, reader->operands.items, reader->operands.count);
  instr->flags = flags | (reader_accept(reader, '{') ? MIR_OPENS_BUNDLE : 0);
  instr->attributes = attributes;
  instr->memory = memory;
  instr->loc = loc;
  infer_second_type(reader->function, instr);
  mir_insert(reader->function, block, NULL, instr);
  return true;
}

static bool read_block_header(MirReader *reader, Map *blocks) {
  SourceLoc loc = reader_loc(reader, reader->at);
  MirBlock *block = mir_add_block(reader->function);
  reader->at += strlen("bb.");
  if (!reader_number(reader, INT32_MAX, "a block's number", &block->number))
    return false;
  void **slot = map_slot_ptr(&reader->scratch, blocks, int_to_ptr(block->number));
  if (*slot)
    return diag_error(reader->diagnostics, loc, "there is already a block bb.%u", block->number);
  *slot = block;
  const char *label = reader->at;
  for (bool quoted = false; *reader->at && *reader->at != '\n'; reader->at++) {
    quoted ^= *reader->at == '"';
    if (!quoted && (*reader->at == ':' || *reader->at == ';'))
      break;
  }
  if (reader->at > label)
    block->label = reader_intern(reader, label, (size_t)(reader->at - label));
  return reader_accept(reader, ':') || reader_expected(reader, "':'");
}

static bool read_liveins(MirReader *reader, MirBlock *block) {
  if (reader_at_line_end(reader))
    return true;
  do {
    if (!reader_accept(reader, '$') || !reader_word_length(reader->at))
      return reader_expected(reader, "a physical register");
    const char *name = reader->at;
    reader->at += reader_word_length(name);
    VEC_PUSH(&reader->function->arena, &block->liveins,
             reader_intern(reader, name, (size_t)(reader->at - name)));
    // Without its lane mask the whole register is live, which is always allowed.
    if (*reader->at == ':')
      reader->at += 1 + reader_word_length(reader->at + 1);
  } while (reader_accept(reader, ','));
  return true;
}

static bool read_line(MirReader *reader, Map *blocks) {
  if (*reader->at == 'b' && string_starts_with(reader->at, "bb."))
    return read_block_header(reader, blocks);
  if (!reader->function->blocks.count)
    return reader_expected(reader, "a block such as 'bb.0:'");
  MirBlock *block = VEC_LAST(&reader->function->blocks);
  if (reader_accept_word(reader, "liveins"))
    return reader_accept(reader, ':') ? read_liveins(reader, block)
                                      : reader_expected(reader, "':'");
  if (reader_accept_word(reader, "successors"))
    return reader_accept(reader, ':') ? reader_raw_text(reader, false, &block->successors)
                                      : reader_expected(reader, "':'");
  if (!block->last || !reader_accept(reader, '}'))
    return read_instruction(reader, block);
  block->last->flags |= MIR_CLOSES_BUNDLE;
  return true;
}

static bool check_block_references(MirReader *reader, const Map *blocks) {
  VEC_EACH (block, &reader->function->blocks)
    MIR_EACH_INSTR (instr, *block)
      for (uint32_t i = 0; i < instr->operand_count; i++)
        if (instr->operands[i].kind == MIR_BLOCK &&
            !map_get_ptr(blocks, int_to_ptr((uintptr_t)instr->operands[i].imm)))
          return diag_error(reader->diagnostics, instr->loc, "there is no block bb.%u",
                            (unsigned)instr->operands[i].imm);
  return true;
}

static bool only_moves_bits(const MirInstr *instr) {
  static const char *const opcodes[] = {"G_ANYEXT",
                                        "G_BITCAST",
                                        "G_BUILD_VECTOR",
                                        "G_CONCAT_VECTORS",
                                        "G_EXTRACT_VECTOR_ELT",
                                        "G_FREEZE",
                                        "G_IMPLICIT_DEF",
                                        "G_INSERT_VECTOR_ELT",
                                        "G_LOAD",
                                        "G_MERGE_VALUES",
                                        "G_PHI",
                                        "G_SELECT",
                                        "G_SEXT",
                                        "G_SHUFFLE_VECTOR",
                                        "G_STORE",
                                        "G_TRUNC",
                                        "G_UNMERGE_VALUES",
                                        "G_ZEXT"};
  bool moves = !mir_is_generic(instr);
  for (size_t i = 0; i < COUNT_OF(opcodes); i++)
    moves |= string_equal(instr->opcode, opcodes[i]);
  return moves && !(instr->flags & (MIR_NNAN | MIR_NINF | MIR_NSZ));
}

// A 16-bit generic float is taken for a half everywhere else.
static bool check_bfloats(MirReader *reader) {
  VEC_EACH (block, &reader->function->blocks)
    MIR_EACH_INSTR (instr, *block)
      for (uint32_t i = 0; i < instr->operand_count; i++)
        if (instr->operands[i].kind == MIR_VREG &&
            mir_reg(reader->function, instr->operands[i].reg)->type.spelling == MIR_AS_BFLOAT &&
            !only_moves_bits(instr)) {
          reader->has_unknown_operand = true;
          return diag_error(reader->diagnostics, instr->loc, "%s on bf16 is not modelled",
                            instr->opcode);
        }
  return true;
}

bool reader_body(MirReader *reader, const char *start, const char *end) {
  Map blocks = {0};
  for (reader->at = start; reader->at < end;) {
    if (!reader_at_line_end(reader) && !read_line(reader, &blocks))
      return false;
    if (!reader_at_line_end(reader))
      return reader_expected(reader, "the end of the line");
    reader->at = strchrnul(reader->at, '\n');
    reader->at += *reader->at == '\n';
  }
  return check_block_references(reader, &blocks) && (!reader->has_bfloat || check_bfloats(reader));
}
