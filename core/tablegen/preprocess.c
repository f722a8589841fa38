// #define, #ifdef, #ifndef, #else and #endif.
#include "core/tablegen/lexer.h"

typedef enum { DEFINE, IFDEF, IFNDEF, ELSE, ENDIF, NO_DIRECTIVE } DirectiveKind;

typedef struct {
  DirectiveKind kind;
  SourceLoc loc;
  Symbol *macro;
  const char *end; // Of its line.
} Directive;

static const char *skip_blanks(Lexer *lexer, const char *at) {
  for (;;) {
    at += strspn(at, " \t");
    if (at[0] != '/' || at[1] != '*')
      return at;
    at = td_skip_block_comment(lexer, at);
  }
}

static DirectiveKind directive_kind(const char *word, const char *end) {
  static const char *const names[] = {"define", "ifdef", "ifndef", "else", "endif"};
  if (!strchr(" \t\n\r", *end) && !(end[0] == '/' && (end[1] == '/' || end[1] == '*')))
    return NO_DIRECTIVE;
  DirectiveKind kind = DEFINE;
  while (kind < NO_DIRECTIVE &&
         !(strlen(names[kind]) == (size_t)(end - word) && string_starts_with(word, names[kind])))
    kind++;
  return kind;
}

static Directive read_directive(Lexer *lexer, const char *hash) {
  TdRecords *td = lexer->td;
  const char *at = td_skip_name(hash + 1);
  Directive directive = {.kind = directive_kind(hash + 1, at), .loc = td_lexer_loc(lexer, hash)};
  if (directive.kind == NO_DIRECTIVE)
    return directive;
  if (directive.kind <= IFNDEF) {
    const char *name = at + strspn(at, " \t");
    if (!td_is_name_start(*name))
      td_fail(td, td_lexer_loc(lexer, name), "expected a macro name");
    at = td_skip_name(name);
    directive.macro = td_symbol(td, td_string_n(td, name, (size_t)(at - name), false));
  }
  at = skip_blanks(lexer, at);
  if (!strchr("\n\r", *at) && !string_starts_with(at, "//"))
    td_fail(td, td_lexer_loc(lexer, at), "only a comment may follow a directive on its line");
  directive.end = strchrnul(at, '\n');
  return directive;
}

// Keeps the stack of open conditionals.
static void track(Lexer *lexer, const Directive *directive) {
  if (directive->kind == IFDEF || directive->kind == IFNDEF) {
    VEC_PUSH(&lexer->td->arena, &lexer->conditionals, (Conditional){directive->loc, false});
    return;
  }
  if (directive->kind != ELSE && directive->kind != ENDIF)
    return;
  if (lexer->conditionals.count == lexer->current.first_conditional)
    td_fail(lexer->td, directive->loc, "#%s without #ifdef or #ifndef",
            directive->kind == ELSE ? "else" : "endif");
  if (directive->kind == ENDIF)
    lexer->conditionals.count--;
  else if (VEC_LAST(&lexer->conditionals).has_else)
    td_fail(lexer->td, directive->loc, "a second #else");
  else
    VEC_LAST(&lexer->conditionals).has_else = true;
}

// Up to the #else or #endif of the innermost conditional, or to the end of the file.
static const char *skip_region(Lexer *lexer, const char *at) {
  uint32_t depth = lexer->conditionals.count;
  while (*at) {
    at = skip_blanks(lexer, at + 1);
    Directive directive = {.kind = NO_DIRECTIVE};
    if (*at == '#' && !string_starts_with(at, "#define"))
      directive = read_directive(lexer, at);
    at = directive.kind == NO_DIRECTIVE ? strchrnul(at, '\n') : directive.end;
    track(lexer, &directive);
    if (lexer->conditionals.count < depth ||
        (directive.kind == ELSE && lexer->conditionals.count == depth))
      break;
  }
  return at;
}

const char *td_preprocess(Lexer *lexer, const char *at) {
  Directive directive = read_directive(lexer, at);
  track(lexer, &directive);
  switch (directive.kind) {
  case DEFINE: directive.macro->is_macro = true; return directive.end;
  case IFDEF:
  case IFNDEF:
    if (directive.macro->is_macro == (directive.kind == IFDEF))
      return directive.end;
    return skip_region(lexer, directive.end);
  case ELSE: return skip_region(lexer, directive.end);
  default: return directive.end;
  }
}
