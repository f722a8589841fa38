// Loading a set of records, and freeing it.
#include "core/tablegen/parser.h"

#include <stdlib.h>

#define DEFAULT_MAX_STEPS UINT64_C(4000000000)
#define DEFAULT_MAX_MEMORY (UINT64_C(640) << 20)

static bool read_inputs(Parser *parser) {
  TdRecords *td = parser->td;
  jmp_buf on_failure;
  td->on_failure = &on_failure;
  if (setjmp(on_failure))
    return false;
  const TdOptions *options = parser->lexer.options;
  td_scratch(td, 0); // So that every mark has a chunk.
  td_values_init(td);
  td_lexer_init(&parser->lexer);
  for (; td->input_index < options->input_count; td->input_index++)
    if (td_open_input(&parser->lexer, &options->inputs[td->input_index]))
      td_parse_file(parser);
  return true;
}

static void note_includes(const Lexer *lexer, Diagnostics *diagnostics) {
  enum { SHOWN = 8 };
  uint32_t depth = lexer->includers.count;
  for (uint32_t i = 0; i < depth && i < SHOWN; i++) {
    const OpenFile *file = i == 0 ? &lexer->current : &lexer->includers.items[depth - i];
    diag_note(diagnostics, file->included_at, "included from here");
  }
}

TdRecords *td_load(const TdOptions *options, Diagnostics *diagnostics) {
  TdRecords *td = checked_calloc(1, sizeof *td);
  pthread_mutex_init(&td->lock, NULL);
  td->no_ancestry.set = td;
  td->diagnostics = diagnostics;
  td->errors_before = diagnostics->error_count;
  td->max_steps = options->max_steps ? options->max_steps : DEFAULT_MAX_STEPS;
  td->max_memory = options->max_memory ? options->max_memory : DEFAULT_MAX_MEMORY;

  Parser parser = {.lexer = {.td = td, .options = options}, .td = td};
  if (!read_inputs(&parser))
    note_includes(&parser.lexer, diagnostics);
  td_value_table_free(&td->values);
  text_free(&td->text);
  td->diagnostics = NULL;
  td->on_failure = NULL;
  if (diagnostics->error_count == td->errors_before)
    return td;
  td_free(td);
  return NULL;
}

TdRecords *td_load_text(const char *name, const char *text, Diagnostics *diagnostics) {
  TdInput input = {.path = name, .text = text, .length = strlen(text)};
  return td_load(&(TdOptions){.inputs = &input, .input_count = 1, .no_disk = true}, diagnostics);
}

void td_free(TdRecords *records) {
  if (!records)
    return;
  td_value_table_free(&records->strings);
  pthread_mutex_destroy(&records->lock);
  arena_free(&records->arena);
  free(records);
}
