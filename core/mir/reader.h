// What the parts of the MIR reader share. Not for use outside core/mir.
#ifndef GISELLE_MIR_READER_H
#define GISELLE_MIR_READER_H

#include "core/mir/mir.h"

// One entry of `registers:` (id, class) or of `liveins:` (reg, virtual-reg).
typedef struct {
  const char *first, *second;
  SourceLoc loc;
} ListEntry;
typedef enum { LIST_REGISTERS, LIST_LIVEINS, LIST_KINDS } ListKind;

// A key of a function's document, with its value.
typedef struct {
  const char *key;
  const char *text; // If it is kept to be printed again.
  bool is_true;
  Map info;      // What it adds to machine_info.
  size_t length; // In the file.
} KnownKey;

// What a document gives in any order, and that is then used in llc's order.
typedef struct {
  const char *name;
  SourceLoc loc;
  VEC(ListEntry) lists[LIST_KINDS];
  VEC(const KnownKey *) known;
  const char *body, *body_end;
  Map keys; // Interned.
} Document;

// Reads one function's text in place, so that every location is exact.
typedef struct {
  MirModule *module;
  Diagnostics *diagnostics;
  Map names; // Interned in the module's arena.
  struct {
    Map keys, entries[LIST_KINDS];
  } known; // By their text: see read_repeated.c.

  MirFunction *function;
  Arena scratch;                 // Lasts for one function.
  Map numbered_regs, named_regs; // To one more than the MirReg.
  VEC(MirOperand) operands;
  const char *at;
  bool has_bfloat;
  bool has_unknown_operand, refuses_file; // What kind the function's error is of.
} MirReader;

static inline SourceLoc reader_loc(const MirReader *reader, const char *at) {
  return (SourceLoc){reader->module->file, (uint32_t)(at - reader->module->file->text)};
}

static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

void reader_skip_blanks_and_comments(MirReader *reader);

// Skips blanks and /* */ comments on the line.
static inline void reader_skip_blanks(MirReader *reader) {
  reader->at += *reader->at == ' ';
  if ((unsigned char)*reader->at <= ' ' || *reader->at == '/')
    reader_skip_blanks_and_comments(reader);
}

// After blanks: the end of the line, or a `;` comment.
static inline bool reader_at_line_end(MirReader *reader) {
  reader_skip_blanks(reader);
  return *reader->at == '\n' || *reader->at == ';' || !*reader->at;
}

static inline bool reader_accept(MirReader *reader, char c) {
  reader_skip_blanks(reader);
  if (*reader->at != c)
    return false;
  reader->at++;
  return true;
}

// The length of the name at `at`: letters, digits, `_` and `-`.
static inline size_t reader_word_length(const char *at) {
  const char *end = at;
  while (is_letter(*end) || is_digit(*end) || *end == '_' || *end == '-')
    end++;
  return (size_t)(end - at);
}

static inline bool reader_accept_word(MirReader *reader, const char *word) {
  const char *at = reader->at;
  for (; *word; word++, at++)
    if (*at != *word)
      return false;
  if (reader_word_length(at))
    return false;
  reader->at = at;
  reader_skip_blanks(reader);
  return true;
}

const char *reader_intern(MirReader *reader, const char *start, size_t length);
// Reports what was expected and what stands there instead. Returns false.
bool reader_expected(MirReader *reader, const char *what);
// An error that no other function of the file survives: a limit, or a sign that it was cut short.
bool reader_refuse_file(MirReader *reader, const char *at, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool reader_number(MirReader *reader, uint32_t limit, const char *what, uint32_t *number);
// Text with balanced brackets and quotes, up to the end of the line, `::` or a comma if asked.
bool reader_raw_text(MirReader *reader, bool ends_at_comma, const char **text);

MirReg reader_numbered_reg(MirReader *reader, uint32_t number);
MirReg reader_named_reg(MirReader *reader, const char *name, size_t length);
// Gives a register the class or bank `name`; `_` is neither.
bool reader_set_class(MirReader *reader, MirReg reg, const char *name, SourceLoc loc);

bool reader_at_register(const MirReader *reader);
bool reader_register(MirReader *reader, unsigned flags, MirOperand *operand);
bool reader_operand(MirReader *reader, MirOperand *operand);
// The same for INLINEASM. Its flags lack their counts of operands until all have been read.
bool reader_asm_operand(MirReader *reader, MirOperand *operand);
void reader_count_asm_groups(MirReader *reader);
// An integer, or a typed constant such as `i32 7` or `float 1.0`, if reader_at_literal.
bool reader_at_literal(const MirReader *reader);
bool reader_literal(MirReader *reader, MirOperand *operand);
// The bits of a constant of the type "half", "bfloat", "float" or "double". Returns its end, or
// NULL.
const char *reader_float_bits(const char *type, const char *number, uint64_t *pattern,
                              bool *is_exact);
// False if the document has that key already.
bool reader_note_key(MirReader *reader, Document *document, const char *key);
// `end` is where the next key starts, or the entry's closing brace.
void reader_learn_key(MirReader *reader, const char *start, const char *end, KnownKey key);
void reader_learn_entry(MirReader *reader, ListKind kind, const ListEntry *entry, const char *end);
const KnownKey *reader_known_key(const MirReader *reader, const char *start);
// `at` is the `...` of one document. Returns that of the next, or NULL if it has something new.
const char *reader_recall_document(MirReader *reader, const char *at, Document *document);
// The blocks in the lines from `start` to `end`.
bool reader_body(MirReader *reader, const char *start, const char *end);
// Fills in IrArgument.registers and MirInstr.ulps.
void reader_locate_arguments(MirReader *reader);

typedef struct {
  const char *name;
  unsigned flags;
} MirOperandFlag;
// In the order in which llc prints them, after implicit and def. A NULL name ends them.
extern const MirOperandFlag mir_operand_flags[];

// What a scalar type starts with, by MirSpelling. A NULL ends them.
extern const char *const mir_scalar_prefixes[];

// The operands of a generic opcode, or NULL: see signatures.c.
const char *mir_generic_signature(const char *opcode);

#endif
