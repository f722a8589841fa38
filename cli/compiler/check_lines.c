#include "cli/compiler/check_lines.h"

#include "cli/compiler/passes.h"

#include <glib.h>

// A line such as `; GFX9-NEXT: text`.
typedef struct {
  const char *suffix; // "", "-NEXT" and so on.
  const char *text;
} Directive;
typedef VEC(Directive) Directives;

static bool is_word_character(char c) { return g_ascii_isalnum(c) || c == '_' || c == '-'; }

static bool read_directive(Arena *arena, const char *line, StringVec prefixes,
                           Directive *directive) {
  static const char *const suffixes[] = {"", "-NEXT", "-LABEL", "-SAME", "-NOT", "-DAG", "-EMPTY"};
  line += strspn(line, " \t");
  if (*line != ';' && *line != '#')
    return false;
  line += strspn(line, ";# \t");
  VEC_EACH (prefix, &prefixes) {
    if (!string_starts_with(line, *prefix))
      continue;
    const char *rest = line + strlen(*prefix), *colon = rest;
    while (is_word_character(*colon))
      colon++;
    const char *suffix = arena_strndup(arena, rest, (size_t)(colon - rest));
    bool is_known = string_starts_with(suffix, "-COUNT-");
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
      is_known |= string_equal(suffix, suffixes[i]);
    if (*colon == ':' && is_known) {
      char *text = arena_strndup(arena, colon + 1, strcspn(colon + 1, "\n"));
      *directive = (Directive){suffix, g_strstrip(text)};
      return true;
    }
  }
  return false;
}

// Function name -> the Directives from its label to the next.
static Map split_by_label(Arena *arena, const SourceFile *file, StringVec prefixes) {
  Map sections = {0};
  Directives *section = NULL;
  for (uint32_t i = 0; i < file->line_count; i++) {
    Directive directive;
    if (!read_directive(arena, file->text + file->line_starts[i], prefixes, &directive))
      continue;
    if (string_equal(directive.suffix, "-LABEL") && string_starts_with(directive.text, "name:")) {
      const char *name = directive.text + strlen("name:");
      name += strspn(name, " ");
      size_t length = strlen(name) - (string_ends_with(name, "{{$}}") ? strlen("{{$}}") : 0);
      void **slot = map_slot_n(arena, &sections, arena_strndup(arena, name, length), length);
      // A second label stays among the lines, which then are not whole.
      if (*slot)
        VEC_PUSH(arena, (Directives *)*slot, directive);
      *slot = section = *slot ? *slot : ARENA_NEW(arena, Directives);
    } else if (section) {
      VEC_PUSH(arena, section, directive);
    }
  }
  return sections;
}

bool check_lines_have_labels(const SourceFile *test, StringVec prefixes) {
  Arena arena = {0};
  bool found = split_by_label(&arena, test, prefixes).entries.count;
  arena_free(&arena);
  return found;
}

// ---- One function

typedef struct {
  Arena *arena;
  Map variables; // FileCheck's name -> the register that stands for it.
  unsigned next_number;
  Text body;
} Rebuilding;

// Variables get numbers above those that the lines spell out.
static unsigned first_free_number(const Directives *lines) {
  unsigned long most = 0;
  VEC_EACH (line, lines)
    for (const char *at = line->text; (at = strchr(at, '%')); at++)
      most = MAX(most, MIN(strtoul(at + 1, NULL, 10), MIR_MAX_REG_NUMBER));
  return (unsigned)most + 1;
}

// False if the line holds a pattern that does not say what stood there.
static bool append_line(Rebuilding *rebuilding, const char *at) {
  static const char definition[] = ":%[0-9]+]]";
  Arena *arena = rebuilding->arena;
  text_append(&rebuilding->body, "  ");
  while (*at) {
    if (string_starts_with(at, "[[")) {
      size_t length = strcspn(at + 2, ":]");
      const char *name = arena_strndup(arena, at + 2, length), *end = at + 2 + length;
      bool defines = string_starts_with(end, definition);
      if (defines)
        map_put(arena, &rebuilding->variables, name,
                arena_printf(arena, "%%%u", rebuilding->next_number++));
      const char *reg = map_get(&rebuilding->variables, name);
      if (!reg || (!defines && !string_starts_with(end, "]]")))
        return false;
      text_append(&rebuilding->body, reg);
      at = end + strlen(defines ? definition : "]]");
    } else if (string_equal(at, "{{  $}}") || string_equal(at, "{{$}}")) {
      break;
    } else if (string_starts_with(at, "{{")) {
      return false;
    } else {
      text_append_char(&rebuilding->body, *at++);
    }
  }
  text_append_char(&rebuilding->body, '\n');
  return true;
}

static Directives body_lines(Directives lines) {
  for (uint32_t i = 0; i < lines.count; i++)
    if (string_starts_with(lines.items[i].text, "body:"))
      return (Directives){lines.items + i + 1, .count = lines.count - i - 1};
  return lines;
}

// Why the lines do not give every instruction, or NULL. Until 2021 LLVM's script wrote no -NEXT.
static const char *rebuild_body(Rebuilding *rebuilding, Directives lines, bool is_generated) {
  bool is_chained = !is_generated;
  VEC_EACH (line, &lines)
    is_chained |= *line->suffix;
  if (!lines.count)
    return "its label has no lines";
  rebuilding->next_number = first_free_number(&lines);
  if (!string_starts_with(lines.items[0].text, "bb."))
    text_append(&rebuilding->body, "  bb.0:\n");
  VEC_EACH (line, &lines) {
    bool follows = string_equal(line->suffix, "-NEXT") || string_equal(line->suffix, "-EMPTY");
    if (!follows && (*line->suffix || (is_chained && line > lines.items)))
      return "they may pass over instructions";
    if (!append_line(rebuilding, line->text))
      return arena_printf(rebuilding->arena, "'%s' is a pattern", line->text);
  }
  return NULL;
}

// The lines show only the body. The rest is the source's, but for what a pass may have changed.
static void print_document(Text *out, const MirFunction *source, const char *passes,
                           const char *body) {
  MirFunction *head = mir_function_new(source->name);
  head->legalized = source->legalized || passes_include(passes, "legalizer");
  head->reg_bank_selected = source->reg_bank_selected || passes_include(passes, "regbankselect") ||
                            passes_include(passes, "amdgpu-regbankselect");
  head->selected = source->selected || passes_include(passes, "instruction-select");
  head->tracks_reg_liveness = source->tracks_reg_liveness;
  VEC_EACH (extra, &source->extra_keys)
    if (!string_equal(extra->key, "isSSA") && !string_equal(extra->key, "noVRegs"))
      VEC_PUSH(&head->arena, &head->extra_keys, *extra);
  mir_print_function(out, head);
  text_truncate(out, out->length - strlen("...\n"));
  text_printf(out, "%s...\n", body);
  mir_function_free(head);
}

// ---- What was rebuilt

static LlcOutcome incomplete(Arena *arena, const char *why) {
  return (LlcOutcome){LLC_SKIPPED, .message = arena_printf(
                                       arena, "the CHECK lines do not record it whole: %s", why)};
}

// A register that is read before its def, as in a loop, is spelled out there and captured here.
static bool reads_unknown_register(const MirFunction *function) {
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      for (const MirOperand *operand = instr->operands;
           operand < instr->operands + instr->operand_count; operand++)
        if (operand->kind == MIR_VREG && !(operand->flags & MIR_UNDEF) &&
            !mir_reg(function, operand->reg)->def_count)
          return true;
  return false;
}

static bool ends_in_return(const MirBlock *block) {
  return block->last && (string_starts_with(block->last->opcode, "S_ENDPGM") ||
                         string_starts_with(block->last->opcode, "SI_RETURN") ||
                         string_starts_with(block->last->opcode, "S_SETPC"));
}

// FileCheck is content if the lines stop early. They are known to go to the end if they have the
// source's return, or else if a script wrote them and the source has none.
static bool reaches_end(const MirFunction *source, const MirFunction *recorded, bool is_generated) {
  if (!ends_in_return(VEC_LAST(&source->blocks)))
    return is_generated;
  VEC_EACH (block, &recorded->blocks)
    if (ends_in_return(*block))
      return true;
  return false;
}

static LlcOutcome judge_recorded(Arena *arena, const MirFunction *source,
                                 const MirFunction *recorded, bool is_generated) {
  if (recorded->error) {
    const char *cause = strstr(recorded->error, ": error: ") + strlen(": error: ");
    return incomplete(arena, arena_strndup(arena, cause, strcspn(cause, "\n")));
  }
  if (recorded->selected && mir_has_generic_code(recorded))
    return (LlcOutcome){LLC_DECLINED, .message = "the CHECK lines show that llc gave it up"};
  if (reads_unknown_register(recorded))
    return incomplete(arena, "a register is read that they do not define under that name");
  if (!reaches_end(source, recorded, is_generated))
    return incomplete(arena, "they may stop before its end");
  return (LlcOutcome){LLC_COMPILED, .function = recorded};
}

static void set_outcome(Arena *arena, Recording *recording, const char *name, LlcOutcome outcome) {
  map_put(arena, &recording->outcomes, name, arena_copy(arena, &outcome, sizeof outcome));
}

Recording check_lines_read(Arena *arena, const MirModule *test, const RunLine *run,
                           const char *passes) {
  Arena scratch = {0};
  Recording recording = {0};
  bool is_generated = strstr(test->file->text, "autogenerated by");
  Map sections = split_by_label(&scratch, test->file, run->prefixes);
  mir_print_ir(&recording.text, test);
  VEC_EACH (source, &test->functions) {
    const Directives *lines = map_get(&sections, (*source)->name);
    Rebuilding rebuilding = {.arena = &scratch};
    const char *gap = !(*source)->blocks.count ? "it has no body"
                      : lines && run->is_indirect
                          ? "FileCheck does not read llc's output from a pipe"
                      : lines ? rebuild_body(&rebuilding, body_lines(*lines), is_generated)
                              : "no label of this RUN line names it";
    if (gap)
      set_outcome(arena, &recording, (*source)->name, incomplete(arena, gap));
    else
      print_document(&recording.text, *source, passes, rebuilding.body.bytes);
    text_free(&rebuilding.body);
  }
  Diagnostics diagnostics = {0};
  recording.module = mir_parse_text("the CHECK lines", text_string(&recording.text),
                                    recording.text.length, &diagnostics);
  VEC_EACH (source, &test->functions) {
    const char *name = (*source)->name, *error = text_string(&diagnostics.text);
    if (map_get(&recording.outcomes, name))
      continue;
    set_outcome(arena, &recording, name,
                judge_recorded(arena, *source,
                               recording.module ? map_get(&recording.module->by_name, name)
                                                : &(MirFunction){.error = error},
                               is_generated));
  }
  diag_free(&diagnostics);
  arena_free(&scratch);
  return recording;
}
