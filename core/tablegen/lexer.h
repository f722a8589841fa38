// Tokens, includes and the preprocessor. Private to core/tablegen.
#ifndef GISELLE_CORE_TABLEGEN_LEXER_H
#define GISELLE_CORE_TABLEGEN_LEXER_H

#include "core/tablegen/model.h"

// clang-format off
#define TD_KEYWORDS(ROW) \
  ROW(ASSERT, "assert") ROW(BIT, "bit") ROW(BITS, "bits") ROW(CLASS, "class") ROW(CODE, "code") \
  ROW(DAG, "dag") ROW(DEF, "def") ROW(DEFM, "defm") ROW(DEFSET, "defset") ROW(DEFTYPE, "deftype") \
  ROW(DEFVAR, "defvar") ROW(DUMP, "dump") ROW(ELSE, "else") ROW(FALSE, "false") \
  ROW(FIELD, "field") ROW(FOREACH, "foreach") ROW(IF, "if") ROW(IN, "in") ROW(INCLUDE, "include") \
  ROW(INT, "int") ROW(LET, "let") ROW(LIST, "list") ROW(MULTICLASS, "multiclass") \
  ROW(STRING, "string") ROW(THEN, "then") ROW(TRUE, "true")
// clang-format on

// Punctuation is its own character.
enum {
  TOKEN_END = 128,
  TOKEN_NAME,
  TOKEN_INTEGER,
  TOKEN_BINARY,
  TOKEN_STRING,
  TOKEN_CODE,
  TOKEN_DAG_NAME,
  TOKEN_OPERATOR,
  TOKEN_ELLIPSIS,
#define ROW(kind, spelling) KEYWORD_##kind,
  TD_KEYWORDS(ROW)
#undef ROW
};

typedef struct {
  int kind;
  SourceLoc loc;
  Value value; // The name, number or string.
} Token;

typedef struct {
  const SourceFile *file;
  const EmbeddedFile *folder; // If it is embedded.
  const char *next;
  SourceLoc included_at;
  uint32_t first_conditional;
} OpenFile;

typedef struct {
  SourceLoc loc;
  bool has_else;
} Conditional;

typedef struct {
  TdRecords *td;
  const TdOptions *options;
  Token token;
  OpenFile current;
  VEC(OpenFile) includers;
  VEC(Conditional) conditionals;
  Map embedded_paths; // Those read so far.
  Map disk_files;     // Path -> SourceFile.
} Lexer;

// lexer.c
void td_lexer_init(Lexer *lexer);
void td_advance(Lexer *lexer);
const char *td_skip_block_comment(Lexer *lexer, const char *start);

static inline SourceLoc td_lexer_loc(const Lexer *lexer, const char *at) {
  return (SourceLoc){lexer->current.file, (uint32_t)(at - lexer->current.file->text)};
}
static inline bool td_is_name_start(char c) {
  return ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_';
}
static inline bool td_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline const char *td_skip_name(const char *at) {
  while (td_is_name_start(*at) || td_is_digit(*at))
    at++;
  return at;
}

// preprocess.c. `at` is a `#` that starts a line. Returns where to go on, or NULL if it is a paste.
const char *td_preprocess(Lexer *lexer, const char *at);

// include.c
bool td_open_input(Lexer *lexer, const TdInput *input); // False if it has been read already.
void td_include(Lexer *lexer, const char *path, SourceLoc loc);

#endif
