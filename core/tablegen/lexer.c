// Text -> tokens.
#include "core/tablegen/lexer.h"

#include <ctype.h>

void td_lexer_init(Lexer *lexer) {
  static const struct {
    const char *spelling;
    uint8_t token, operator_kind;
  } words[] = {
#define KEYWORD_ROW(kind, spelling) {spelling, KEYWORD_##kind, 0},
#define OPERATOR_ROW(kind, spelling) {"!" spelling, TOKEN_OPERATOR, OP_##kind},
      TD_KEYWORDS(KEYWORD_ROW) TD_OPERATORS(OPERATOR_ROW)};
  TdRecords *td = lexer->td;
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    Symbol *symbol = td_symbol(td, td_string(td, words[i].spelling));
    symbol->token = words[i].token;
    symbol->operator_kind = words[i].operator_kind;
  }
  for (size_t i = 0; i < lexer->options->define_count; i++) {
    const char *name = lexer->options->defines[i];
    if (!td_is_name_start(*name) || *td_skip_name(name))
      td_fail(td, (SourceLoc){0}, "-D%s: a macro is a plain name, with no value", name);
    td_symbol(td, td_string(td, name))->is_macro = true;
  }
}

const char *td_skip_block_comment(Lexer *lexer, const char *start) {
  size_t depth = 0;
  for (const char *at = start; *at; at++) {
    if (at[0] == '/' && at[1] == '*') {
      depth++;
      at++;
    } else if (at[0] == '*' && at[1] == '/') {
      if (--depth == 0)
        return at + 2;
      at++;
    }
  }
  td_fail(lexer->td, td_lexer_loc(lexer, start), "unterminated comment");
}

// Passes white space, comments and directives.
static const char *skip_trivia(Lexer *lexer, const char *at) {
  bool starts_line = at == lexer->current.file->text;
  for (const char *after;;) {
    if (*at == ' ' || *at == '\t') {
      at++;
    } else if (*at == '\n' || *at == '\r') {
      starts_line = true;
      at++;
    } else if (at[0] == '/' && at[1] == '/') {
      at = strchrnul(at, '\n');
    } else if (at[0] == '/' && at[1] == '*') {
      at = td_skip_block_comment(lexer, at);
    } else if (*at == '#' && starts_line && (after = td_preprocess(lexer, at))) {
      at = after;
    } else {
      return at;
    }
  }
}

static const char *take_text(Lexer *lexer, int kind, const char *start, const char *end) {
  lexer->token.kind = kind;
  lexer->token.value = td_string_n(lexer->td, start, (size_t)(end - start), kind == TOKEN_CODE);
  return end;
}

static const char *read_word(Lexer *lexer, const char *at) {
  const char *end = take_text(lexer, TOKEN_NAME, at, td_skip_name(at + 1));
  const Symbol *symbol = lexer->token.value->symbol;
  if (symbol && symbol->token)
    lexer->token.kind = symbol->token;
  else if (*at == '!')
    td_fail(lexer->td, lexer->token.loc, "unknown operator '%s'", td_chars(lexer->token.value));
  return end;
}

static int digit_value(char c) {
  return td_is_digit(c) ? c - '0' : isxdigit((unsigned char)c) ? (c | 32) - 'a' + 10 : 16;
}

static const char *read_binary(Lexer *lexer, const char *digits) {
  TdRecords *td = lexer->td;
  size_t width = strspn(digits, "01");
  if (width > TD_MAX_BITS || memchr(digits, '1', width > 64 ? width - 64 : 0))
    td_fail(td, lexer->token.loc, "the number does not fit in 64 bits");
  ScratchMark mark = td->scratch;
  Value *bits = td_scratch_values(td, width);
  for (size_t i = 0; i < width; i++)
    bits[i] = td->bits[digits[width - 1 - i] == '1'];
  lexer->token.kind = TOKEN_BINARY;
  lexer->token.value = td_bits(td, bits, width);
  td->scratch = mark;
  return digits + width;
}

// A name may start with digits, as `8bit` does.
static const char *read_number(Lexer *lexer, const char *start) {
  if (start[0] == '0' && start[1] == 'b' && digit_value(start[2]) < 2)
    return read_binary(lexer, start + 2);
  bool is_signed = !td_is_digit(*start), overflows = false;
  int base = start[0] == '0' && start[1] == 'x' && digit_value(start[2]) < 16 ? 16 : 10;
  const char *at = start + (base == 16 ? 2 : is_signed);
  uint64_t number = 0;
  for (; digit_value(*at) < base; at++) {
    overflows |= __builtin_mul_overflow(number, base, &number);
    overflows |= __builtin_add_overflow(number, digit_value(*at), &number);
  }
  if (base == 10 && !is_signed && td_is_name_start(*at))
    return read_word(lexer, start);
  if (overflows || (*start == '-' && number > (uint64_t)INT64_MAX + 1))
    td_fail(lexer->td, lexer->token.loc, "the number does not fit in 64 bits");
  lexer->token.kind = TOKEN_INTEGER;
  lexer->token.value = td_int(lexer->td, (int64_t)(*start == '-' ? 0 - number : number));
  return at;
}

static const char *read_string(Lexer *lexer, const char *at) {
  static const char escapes[] = "\\'\"tn", meanings[] = "\\'\"\t\n";
  TdRecords *td = lexer->td;
  for (;; at += 2) {
    size_t plain = strcspn(at, "\"\\\n\r");
    text_append_n(&td->text, at, plain);
    at += plain;
    if (*at == '"')
      break;
    if (*at != '\\' || !at[1])
      td_fail(td, lexer->token.loc, "unterminated string");
    const char *escape = strchr(escapes, at[1]);
    if (!escape)
      td_fail(td, td_lexer_loc(lexer, at), "invalid escape in a string");
    text_append_char(&td->text, meanings[escape - escapes]);
  }
  lexer->token.kind = TOKEN_STRING;
  lexer->token.value = td_take_text(td, false);
  return at + 1;
}

static const char *read_code(Lexer *lexer, const char *start) {
  for (const char *at = start; (at = strchr(at, '}')); at++)
    if (at[1] == ']')
      return take_text(lexer, TOKEN_CODE, start, at) + 2;
  td_fail(lexer->td, lexer->token.loc, "unterminated code block: expected '}]'");
}

static const char *read_token(Lexer *lexer, const char *at) {
  Token *token = &lexer->token;
  *token = (Token){.kind = *at ? *at : TOKEN_END, .loc = td_lexer_loc(lexer, at)};
  if (!*at)
    return at;
  if (td_is_name_start(*at) || (*at == '!' && td_is_name_start(at[1])))
    return read_word(lexer, at);
  if (td_is_digit(*at) || ((*at == '-' || *at == '+') && td_is_digit(at[1])))
    return read_number(lexer, at);
  if (*at == '"')
    return read_string(lexer, at + 1);
  if (*at == '[' && at[1] == '{')
    return read_code(lexer, at + 2);
  if (*at == '$' && td_is_name_start(at[1]))
    return take_text(lexer, TOKEN_DAG_NAME, at + 1, td_skip_name(at + 1));
  if (*at == '.' && at[1] == '.') {
    if (at[2] != '.')
      td_fail(lexer->td, token->loc, "invalid '..': a range is written with '...'");
    token->kind = TOKEN_ELLIPSIS;
    return at + 3;
  }
  if (strchr("-+[]{}()<>:;,.=?#", *at))
    return at + 1;
  if (*at > ' ' && *at < 127)
    td_fail(lexer->td, token->loc, "unexpected character '%c'", *at);
  td_fail(lexer->td, token->loc, "unexpected byte 0x%02x", (unsigned char)*at);
}

static void next_in_file(Lexer *lexer) {
  const char *start = lexer->current.next;
  lexer->current.next = read_token(lexer, skip_trivia(lexer, start));
  td_spend(lexer->td, 4 + (size_t)(lexer->current.next - start) / 16);
}

void td_advance(Lexer *lexer) {
  for (;;) {
    next_in_file(lexer);
    if (lexer->token.kind == KEYWORD_INCLUDE) {
      next_in_file(lexer);
      if (lexer->token.kind != TOKEN_STRING)
        td_fail(lexer->td, lexer->token.loc, "expected a file name in quotes after 'include'");
      td_include(lexer, td_chars(lexer->token.value), lexer->token.loc);
      continue;
    }
    if (lexer->token.kind != TOKEN_END)
      return;
    if (lexer->conditionals.count > lexer->current.first_conditional)
      td_fail(lexer->td, VEC_LAST(&lexer->conditionals).loc,
              "the file ends with no #endif for this");
    if (lexer->includers.count == 0)
      return;
    lexer->current = VEC_POP(&lexer->includers);
  }
}
