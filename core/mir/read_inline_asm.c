// The flags of INLINEASM, which LLVM 23 writes as words and earlier versions as numbers. Each
// becomes an immediate that keeps its words, since the number of a register class is not known.
#include "core/mir/reader.h"

enum { COUNT_SHIFT = 3, CONSTRAINT_SHIFT = 16, TIED_SHIFT = 31, MOST_TIED = 0x7fff };

typedef struct {
  const char *word;
  unsigned value;
} Word;

static const Word *accept_one_of(MirReader *reader, const Word *words, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (reader_accept_word(reader, words[i].word))
      return &words[i];
  return NULL;
}

static void read_effects(MirReader *reader, MirOperand *operand) {
  static const Word words[] = {{"attdialect", 0},    {"sideeffect", 1}, {"alignstack", 2},
                               {"inteldialect", 4},  {"mayload", 8},    {"maystore", 16},
                               {"isconvergent", 32}, {"unwind", 64}};
  for (const Word *word; (word = accept_one_of(reader, words, COUNT_OF(words)));)
    operand->imm |= word->value;
}

static bool read_group(MirReader *reader, MirOperand *operand) {
  static const Word kinds[] = {{"reguse", 1}, {"regdef", 2}, {"regdef-ec", 3}, {"clobber", 4},
                               {"imm", 5},    {"mem", 6},    {"func", 7}};
  const Word *kind = accept_one_of(reader, kinds, COUNT_OF(kinds));
  if (!kind)
    return true;
  operand->imm = kind->value;
  if (reader_accept(reader, ':')) {
    reader->at += reader_word_length(reader->at);
    operand->imm |= 1 << CONSTRAINT_SHIFT;
    reader_skip_blanks(reader);
  }
  uint32_t tied;
  if (!reader_accept_word(reader, "tiedto"))
    return true;
  if (!reader_accept(reader, ':') || !reader_accept(reader, '$'))
    return reader_expected(reader, "':$'");
  if (!reader_number(reader, MOST_TIED, "an operand's number", &tied))
    return false;
  operand->imm = kind->value | (int64_t)1 << TIED_SHIFT | tied << CONSTRAINT_SHIFT;
  return true;
}

bool reader_asm_operand(MirReader *reader, MirOperand *operand) {
  const char *start = reader->at;
  *operand = mir_imm(0);
  if (reader->operands.count == 1)
    read_effects(reader, operand);
  else if (!read_group(reader, operand))
    return false;
  if (reader->at == start)
    return reader_operand(reader, operand);
  size_t length = (size_t)(reader->at - start);
  while (start[length - 1] == ' ')
    length--;
  operand->name = reader_intern(reader, start, length);
  return true;
}

static bool is_spelt(const MirOperand *operand) {
  return operand->kind == MIR_IMM && operand->name;
}

static bool is_location(const MirOperand *operand) {
  return operand->kind == MIR_OTHER && *operand->name == '!';
}

// A group reaches to the next flag. After the last come a location in the source, and the implicit
// operands that passes add.
void reader_count_asm_groups(MirReader *reader) {
  MirOperand *flag = NULL, *end = reader->operands.items + reader->operands.count;
  for (MirOperand *at = reader->operands.items + 2; at < end; at++) {
    if (is_spelt(at))
      flag = at;
    else if (is_location(at))
      end = at;
    else if (flag)
      flag->imm += 1 << COUNT_SHIFT;
  }
  enum { PLACE = MIR_IMPLICIT | MIR_DEF };
  while (flag && --end > flag + 1 && (end->flags & MIR_IMPLICIT) &&
         (end->flags & PLACE) != (flag[1].flags & PLACE))
    flag->imm -= 1 << COUNT_SHIFT;
}
