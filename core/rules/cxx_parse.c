// C++ text -> syntax tree.
#include "core/rules/cxx_syntax.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TOKENS = 4096, MAX_DEPTH = 200 };

typedef struct {
  const char *name;
  bool is_integer; // Variables of other types may be declared, but not read.
} Variable;

typedef struct {
  Arena *arena;
  const char **tokens; // Ends with "".
  size_t count, position;
  Variable variables[CXX_MAX_VARIABLES];
  unsigned variable_count, depth;
  const char *error;
} Parser;

static void *fail(Parser *parser, const char *reason) {
  if (!parser->error)
    parser->error = reason;
  return NULL;
}

// ---- Tokens

static bool is_word_char(char c) { return isalnum((unsigned char)c) || c == '_'; }
static bool is_word(const char *token) { return isalpha((unsigned char)*token) || *token == '_'; }

static const char *skip_blanks(const char *p) {
  for (;;) {
    if (isspace((unsigned char)*p)) {
      p++;
    } else if (p[0] == '/' && p[1] == '/') {
      p += strcspn(p, "\n");
    } else if (p[0] == '/' && p[1] == '*' && strstr(p + 2, "*/")) {
      p = strstr(p + 2, "*/") + 2;
    } else {
      return p;
    }
  }
}

static size_t token_length(const char *p) {
  static const char *const compounds[] = {
      "<<=", ">>=", "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
      "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "++", "--", "::"};
  size_t length = 0;
  if (isdigit((unsigned char)*p)) {
    while (is_word_char(p[length]) || p[length] == '.' || p[length] == '\'')
      length++;
    return length;
  }
  if (is_word_char(*p)) {
    while (is_word_char(p[length]) || (p[length] == ':' && p[length + 1] == ':'))
      length += p[length] == ':' ? 2 : 1;
    return length;
  }
  if (*p == '"') {
    length = 1 + strcspn(p + 1, "\"");
    return length + (p[length] != '\0');
  }
  for (size_t i = 0; i < sizeof compounds / sizeof *compounds; i++)
    if (strncmp(p, compounds[i], strlen(compounds[i])) == 0)
      return strlen(compounds[i]);
  return 1;
}

static bool tokenize(Parser *parser, const char *text) {
  for (const char *p = skip_blanks(text); *p; p = skip_blanks(p + token_length(p)))
    if (++parser->count > MAX_TOKENS)
      return fail(parser, "it has more than 4096 tokens");
  parser->tokens = arena_alloc(parser->arena, (parser->count + 1) * sizeof *parser->tokens);
  size_t count = 0;
  for (const char *p = skip_blanks(text); *p; p = skip_blanks(p + token_length(p)))
    parser->tokens[count++] = arena_strndup(parser->arena, p, token_length(p));
  parser->tokens[count] = "";
  return true;
}

static const char *peek(const Parser *parser, size_t ahead) {
  size_t position = parser->position + ahead;
  return position < parser->count ? parser->tokens[position] : "";
}

static bool is_at(const Parser *parser, size_t ahead, const char *token) {
  return strcmp(peek(parser, ahead), token) == 0;
}

static bool accept(Parser *parser, const char *token) {
  bool found = is_at(parser, 0, token);
  parser->position += found;
  return found;
}

static void *unexpected(Parser *parser) {
  if (is_at(parser, 0, ""))
    return fail(parser, "it ends too early");
  return fail(parser, arena_printf(parser->arena, "'%s' is not understood here", peek(parser, 0)));
}

static bool expect(Parser *parser, const char *token) {
  return accept(parser, token) || unexpected(parser);
}

static const char *join_tokens(Parser *parser, size_t first, size_t end) {
  size_t length = 0;
  for (size_t i = first; i < end; i++)
    length += strlen(parser->tokens[i]);
  char *text = arena_alloc(parser->arena, length + 1), *p = text;
  for (size_t i = first; i < end; i++) {
    size_t size = strlen(parser->tokens[i]);
    memcpy(p, parser->tokens[i], size + 1);
    p += size;
  }
  return text;
}

// The distance to the token after the `)` that closes the `(` here; 0 if there is none.
static size_t parenthesized_length(const Parser *parser) {
  size_t open = 0;
  for (size_t i = 0; !is_at(parser, i, ""); i++) {
    open += is_at(parser, i, "(");
    if (is_at(parser, i, ")") && --open == 0)
      return i + 1;
  }
  return 0;
}

static bool skip_parenthesized(Parser *parser) {
  size_t length = is_at(parser, 0, "(") ? parenthesized_length(parser) : 0;
  parser->position += length;
  return length || unexpected(parser);
}

// ---- Types and literals

static bool parse_integer_type(Parser *parser, CxxType *type) {
  static const struct {
    const char *name;
    CxxType type;
  } named[] = {{"bool", {1, false}},      {"int8_t", {8, true}},     {"uint8_t", {8, false}},
               {"int16_t", {16, true}},   {"uint16_t", {16, false}}, {"int32_t", {32, true}},
               {"uint32_t", {32, false}}, {"int64_t", {64, true}},   {"uint64_t", {64, false}},
               {"size_t", {64, false}}};
  for (size_t i = 0; i < sizeof named / sizeof *named; i++)
    if (accept(parser, named[i].name)) {
      *type = named[i].type;
      return true;
    }
  CxxType built = {32, true};
  size_t start = parser->position;
  for (;;) {
    if (accept(parser, "unsigned"))
      built.is_signed = false;
    else if (accept(parser, "long"))
      built.bits = 64;
    else if (accept(parser, "short"))
      built.bits = 16;
    else if (!accept(parser, "int") && !accept(parser, "signed"))
      break;
  }
  if (parser->position > start)
    *type = built;
  return parser->position > start;
}

static CxxNode *new_node(Parser *parser, CxxNodeKind kind, const char *text, const CxxNode *a,
                         const CxxNode *b) {
  CxxNode *node = arena_alloc(parser->arena, sizeof *node);
  *node = (CxxNode){.kind = kind, .text = text, .a = a, .b = b};
  return node;
}

static CxxNode *new_literal(Parser *parser, CxxValue value) {
  CxxNode *node = new_node(parser, CXX_NODE_LITERAL, NULL, NULL, NULL);
  node->literal = value;
  return node;
}

static CxxNode *new_cast(Parser *parser, CxxType type, const CxxNode *operand) {
  CxxNode *node = new_node(parser, CXX_NODE_CAST, NULL, operand, NULL);
  node->type = type;
  return operand ? node : NULL;
}

// A literal takes the first type that holds it. Only one not in decimal may turn unsigned unasked.
static CxxNode *parse_number(Parser *parser) {
  char *digits = arena_strdup(parser->arena, peek(parser, 0)), *end = digits;
  for (const char *p = digits; *p; p++)
    if (*p != '\'')
      *end++ = *p;
  *end = '\0';
  bool is_binary = digits[0] == '0' && tolower((unsigned char)digits[1]) == 'b';
  errno = 0;
  uint64_t value = strtoull(is_binary ? digits + 2 : digits, &end, is_binary ? 2 : 0);
  if (errno || end[strspn(end, "uUlL")])
    return unexpected(parser);
  parser->position++;
  bool is_unsigned = strpbrk(end, "uU"), may_be_unsigned = is_unsigned || digits[0] == '0';
  CxxType type = {64, !is_unsigned && value <= INT64_MAX};
  if (!strpbrk(end, "lL") && value <= (may_be_unsigned ? UINT32_MAX : INT32_MAX))
    type = (CxxType){32, !is_unsigned && value <= INT32_MAX};
  return new_literal(parser, cxx_constant(type, value));
}

// ---- Expressions

static CxxNode *parse_expression(Parser *parser);
static CxxNode *parse_unary(Parser *parser);

static int find_variable(const Parser *parser, const char *name) {
  for (unsigned i = parser->variable_count; i-- > 0;)
    if (parser->variables[i].name && strcmp(parser->variables[i].name, name) == 0)
      return (int)i;
  return -1;
}

// `<8>`, `<uint32_t>` or `<SomeClass>`, if a call or `::` follows. Otherwise `<` is an operator.
static void parse_template_argument(Parser *parser, CxxNode *name) {
  size_t start = parser->position;
  if (!accept(parser, "<"))
    return;
  CxxType type = {0, false};
  unsigned long integer = 0;
  if (!parse_integer_type(parser, &type) && is_word_char(*peek(parser, 0))) {
    integer = strtoul(peek(parser, 0), NULL, 0);
    parser->position++;
  }
  if (accept(parser, ">") && (is_at(parser, 0, "(") || is_at(parser, 0, "::"))) {
    name->type = type;
    name->template_integer = integer <= 64 ? (unsigned)integer : 0;
  } else {
    parser->position = start;
  }
}

static bool continues_chain(const Parser *parser, size_t ahead) {
  return is_at(parser, ahead, "->") || is_at(parser, ahead, ".") || is_at(parser, ahead, "::");
}

static bool parse_arguments(Parser *parser, CxxNode *call) {
  call->is_call = true;
  call->arguments = arena_alloc(parser->arena, CXX_MAX_ARGUMENTS * sizeof *call->arguments);
  while (!accept(parser, ")")) {
    if (call->argument_count == CXX_MAX_ARGUMENTS)
      return fail(parser, "a call has more than 8 arguments");
    if (call->argument_count && !expect(parser, ","))
      return false;
    call->arguments[call->argument_count] = parse_expression(parser);
    if (!call->arguments[call->argument_count++])
      return false;
  }
  return true;
}

static CxxNode *parse_name(Parser *parser) {
  CxxNode *node = new_node(parser, CXX_NODE_NAME, NULL, NULL, NULL);
  size_t start = parser->position;
  const char *head = peek(parser, 0);
  int slot = find_variable(parser, head);
  if (slot >= 0 && parser->variables[slot].is_integer) {
    parser->position++;
    *node = (CxxNode){.kind = CXX_NODE_VARIABLE, .text = head, .slot = (unsigned)slot};
    return node;
  }
  node->function = strncmp(head, "llvm::", 6) == 0 ? head + 6 : head;
  for (;;) {
    if (!is_word(peek(parser, 0)))
      return unexpected(parser);
    parser->position++;
    parse_template_argument(parser, node);
    size_t call_length = is_at(parser, 0, "(") ? parenthesized_length(parser) : 0;
    if (is_at(parser, 0, "[") && isdigit((unsigned char)*peek(parser, 1)) && is_at(parser, 2, "]"))
      call_length = 3; // As in `Operands[0]->getReg()`.
    if (!continues_chain(parser, call_length))
      break;
    parser->position += call_length + 1;
    node->function = NULL;
  }
  node->text = join_tokens(parser, start, parser->position);
  if (slot >= 0) {
    // A local object must not be taken for whatever else has its name.
    node->text = arena_printf(parser->arena, "the local %s", node->text);
    node->function = NULL;
  }
  return !accept(parser, "(") || parse_arguments(parser, node) ? node : NULL;
}

static CxxNode *parse_parenthesized(Parser *parser) {
  CxxNode *inner = expect(parser, "(") ? parse_expression(parser) : NULL;
  return inner && expect(parser, ")") ? inner : NULL;
}

static CxxNode *parse_primary(Parser *parser) {
  CxxType type;
  if (isdigit((unsigned char)*peek(parser, 0)))
    return parse_number(parser);
  if (accept(parser, "true"))
    return new_literal(parser, cxx_bool(true));
  if (accept(parser, "false"))
    return new_literal(parser, cxx_bool(false));
  if (parse_integer_type(parser, &type))
    return new_cast(parser, type, parse_parenthesized(parser));
  if (accept(parser, "static_cast")) {
    if (!accept(parser, "<") || !parse_integer_type(parser, &type) || !accept(parser, ">"))
      return unexpected(parser);
    return new_cast(parser, type, parse_parenthesized(parser));
  }
  if (!is_at(parser, 0, "("))
    return parse_name(parser);
  size_t start = parser->position++;
  if (parse_integer_type(parser, &type) && accept(parser, ")"))
    return new_cast(parser, type, parse_unary(parser));
  parser->position = start;
  return parse_parenthesized(parser);
}

static CxxNode *parse_unary(Parser *parser) {
  if (++parser->depth > MAX_DEPTH)
    return fail(parser, "it nests more than 200 deep");
  const char *op = peek(parser, 0);
  CxxNode *node;
  if (op[0] && !op[1] && strchr("+-~!*&", op[0])) {
    parser->position++;
    node = parse_unary(parser);
    if (node && strchr("*&", op[0]))
      node = new_node(parser, CXX_NODE_NAME, "a pointer", NULL, NULL);
    else if (node)
      node = new_node(parser, CXX_NODE_UNARY, op, node, NULL);
  } else {
    node = parse_primary(parser);
  }
  parser->depth--;
  return node;
}

static int precedence(const char *token) {
  static const char *const levels[][5] = {
      {"||"},       {"&&"},     {"|"},          {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">="},
      {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
  for (size_t level = 0; level < sizeof levels / sizeof *levels; level++)
    for (const char *const *op = levels[level]; *op; op++)
      if (strcmp(*op, token) == 0)
        return (int)level + 1;
  return 0;
}

static CxxNode *parse_binary(Parser *parser, int lowest) {
  CxxNode *left = parse_unary(parser);
  while (left && precedence(peek(parser, 0)) >= lowest) {
    const char *op = parser->tokens[parser->position++];
    CxxNode *right = parse_binary(parser, precedence(op) + 1);
    left = right ? new_node(parser, CXX_NODE_BINARY, op, left, right) : NULL;
  }
  return left;
}

static CxxNode *parse_expression(Parser *parser) {
  CxxNode *condition = parse_binary(parser, 1);
  if (!condition || !accept(parser, "?"))
    return condition;
  parser->depth++;
  CxxNode *node = new_node(parser, CXX_NODE_CONDITIONAL, NULL, condition, parse_expression(parser));
  node->c = node->b && expect(parser, ":") ? parse_expression(parser) : NULL;
  parser->depth--;
  return node->c ? node : NULL;
}

// ---- Statements

static CxxNode *parse_statement(Parser *parser);

static CxxNode *empty_statement(Parser *parser) {
  return new_node(parser, CXX_NODE_BLOCK, NULL, NULL, NULL);
}

static CxxNode *parse_block(Parser *parser, const char *closer) {
  CxxNode *block = empty_statement(parser);
  unsigned outer_count = parser->variable_count;
  for (const CxxNode **link = &block->a; !is_at(parser, 0, closer);) {
    CxxNode *statement = parse_statement(parser);
    if (!statement)
      return NULL;
    *link = statement;
    link = &statement->next;
  }
  parser->position++;
  for (unsigned i = outer_count; i < parser->variable_count; i++)
    parser->variables[i].name = NULL;
  return block;
}

static bool declare(Parser *parser, const char *name, bool is_integer) {
  if (parser->variable_count == CXX_MAX_VARIABLES)
    return fail(parser, "it has more than 32 variables");
  parser->variables[parser->variable_count++] = (Variable){name, is_integer};
  return true;
}

static CxxNode *parse_declaration(Parser *parser, CxxType type) {
  const char *name = peek(parser, 0);
  if (!is_word(name))
    return unexpected(parser);
  parser->position++;
  CxxNode *value = accept(parser, "=") ? parse_expression(parser) : parse_parenthesized(parser);
  if (!value || !expect(parser, ";") || !declare(parser, name, true))
    return NULL;
  CxxNode *node = new_node(parser, CXX_NODE_ASSIGN, name, value, NULL);
  node->slot = parser->variable_count - 1;
  node->type = type;
  node->is_declaration = true;
  return node;
}

// `SDLoc DL(N);` has no effect on any integer.
static CxxNode *parse_location_declaration(Parser *parser) {
  const char *name = peek(parser, 0);
  parser->position++;
  if (accept(parser, "=") && !expect(parser, "SDLoc"))
    return NULL;
  bool good = skip_parenthesized(parser) && expect(parser, ";") && declare(parser, name, false);
  return good ? empty_statement(parser) : NULL;
}

static CxxNode *parse_assignment(Parser *parser) {
  int slot = find_variable(parser, peek(parser, 0));
  if (slot < 0 || !parser->variables[slot].is_integer)
    return unexpected(parser);
  CxxNode *variable = parse_name(parser);
  const char *token = peek(parser, 0);
  size_t length = strlen(token);
  const char *op = arena_strndup(parser->arena, token, length ? length - 1 : 0);
  bool is_compound = precedence(op) && strcmp(op, "<") != 0 && strcmp(op, ">") != 0;
  if (!length || token[length - 1] != '=' || (length > 1 && !is_compound))
    return unexpected(parser);
  parser->position++;
  CxxNode *value = parse_expression(parser);
  if (!value || !expect(parser, ";"))
    return NULL;
  if (is_compound)
    value = new_node(parser, CXX_NODE_BINARY, op, variable, value);
  CxxNode *node = new_node(parser, CXX_NODE_ASSIGN, variable->text, value, NULL);
  node->slot = (unsigned)slot;
  return node;
}

static CxxNode *parse_if(Parser *parser) {
  CxxNode *node = new_node(parser, CXX_NODE_IF, NULL, parse_parenthesized(parser), NULL);
  node->b = node->a ? parse_statement(parser) : NULL;
  if (!node->b)
    return NULL;
  node->c = accept(parser, "else") ? parse_statement(parser) : empty_statement(parser);
  return node->c ? node : NULL;
}

static CxxNode *parse_any_statement(Parser *parser) {
  if (accept(parser, ";"))
    return empty_statement(parser);
  if (accept(parser, "{"))
    return parse_block(parser, "}");
  if (accept(parser, "if"))
    return parse_if(parser);
  if (accept(parser, "assert"))
    return skip_parenthesized(parser) ? empty_statement(parser) : NULL;
  if (is_at(parser, 0, "(") && is_at(parser, 1, "void") && is_at(parser, 2, ")") &&
      is_at(parser, 4, ";")) {
    parser->position += 5;
    return empty_statement(parser);
  }
  if (accept(parser, "return")) {
    CxxNode *value = parse_expression(parser);
    bool good = value && expect(parser, ";");
    return good ? new_node(parser, CXX_NODE_RETURN, NULL, value, NULL) : NULL;
  }
  while (accept(parser, "const") || accept(parser, "constexpr"))
    continue;
  CxxType type = {0, false};
  if (accept(parser, "auto") || parse_integer_type(parser, &type))
    return parse_declaration(parser, type);
  return accept(parser, "SDLoc") ? parse_location_declaration(parser) : parse_assignment(parser);
}

static CxxNode *parse_statement(Parser *parser) {
  if (++parser->depth > MAX_DEPTH)
    return fail(parser, "it nests more than 200 deep");
  CxxNode *node = parse_any_statement(parser);
  parser->depth--;
  return node;
}

static const CxxNode *parse_code(Parser *parser) {
  for (size_t i = 0; i < parser->count; i++)
    if (is_at(parser, i, ";"))
      return parse_block(parser, "");
  CxxNode *value = parse_expression(parser);
  return value && expect(parser, "") ? new_node(parser, CXX_NODE_RETURN, NULL, value, NULL) : NULL;
}

const CxxCode *cxx_parse(Arena *arena, const char *text, const char **error) {
  Parser parser = {.arena = arena};
  const CxxNode *body = tokenize(&parser, text) ? parse_code(&parser) : NULL;
  if (error)
    *error = parser.error;
  if (!body)
    return NULL;
  CxxCode *code = arena_alloc(arena, sizeof *code);
  code->body = body;
  return code;
}
