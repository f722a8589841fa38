// Failure, limits and scratch memory.
#include "core/tablegen/model.h"

enum { SCRATCH_CHUNK_BYTES = 32 << 10, SHOWN_BYTES = 400, SHOWN_SITES = 32 };

struct ScratchChunk {
  ScratchChunk *next;
  size_t size;
  char bytes[];
};

// The message at the `def`, then a note for each `defm` from the inside out.
PRINTF_LIKE(4, 0)
static void report_at_record(Diagnostics *diagnostics, Severity severity, const TdRecord *record,
                             const char *format, va_list arguments) {
  size_t count = td_location_count(record);
  diag_vreport(diagnostics, severity, td_location_at(record, 0), format, arguments);
  for (size_t i = 1; i < count; i++)
    if (i < SHOWN_SITES || i + 1 == count)
      diag_note(diagnostics, td_location_at(record, i), "instantiated from multiclass");
}

void td_error(Diagnostics *diagnostics, const TdRecord *record, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report_at_record(diagnostics, DIAG_ERROR, record, format, arguments);
  va_end(arguments);
}

void td_warning(Diagnostics *diagnostics, const TdRecord *record, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report_at_record(diagnostics, DIAG_WARNING, record, format, arguments);
  va_end(arguments);
}

void td_give_up(TdRecords *td) { longjmp(*td->on_failure, 1); }

void td_fail(TdRecords *td, SourceLoc loc, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diag_vreport(td->diagnostics, DIAG_ERROR, loc, format, arguments);
  va_end(arguments);
  td_give_up(td);
}

static bool was_made_at(const TdRecord *record, SourceLoc loc) {
  for (const Site *site = record->site; site; site = site->inner)
    if (site->loc.file == loc.file && source_line(site->loc) == source_line(loc))
      return true;
  return false;
}

void td_fail_in(TdRecords *td, const TdRecord *record, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (record)
    report_at_record(td->diagnostics, DIAG_ERROR, record, format, arguments);
  else
    diag_vreport(td->diagnostics, DIAG_ERROR, td->where, format, arguments);
  va_end(arguments);
  if (record && !was_made_at(record, td->where))
    diag_note(td->diagnostics, td->where, "while reading this");
  td_give_up(td);
}

void td_check_limits(TdRecords *td) {
  if (td->steps > td->max_steps)
    td_fail(td, td->where, "evaluation is over the limit of %llu steps",
            (unsigned long long)td->max_steps);
  if (td->arena.reserved + td->diagnostics->text.length > td->max_memory)
    td_fail(td, td->where, "the records are over the limit of %llu MB of memory",
            (unsigned long long)(td->max_memory >> 20));
}

void td_check_length(TdRecords *td, uint64_t elements) {
  if (elements > TD_MAX_ELEMENTS)
    td_fail(td, td->where, "a list of %llu elements is over the limit of %d",
            (unsigned long long)elements, TD_MAX_ELEMENTS);
  td_spend(td, elements);
}

const char *td_show(TdRecords *td, Value value) {
  Text text = {0};
  td_value_print_up_to(value, &text, SHOWN_BYTES);
  return text_finish(&text, &td->arena);
}

const char *td_show_type(TdRecords *td, Type type) {
  if (!type)
    return "?";
  Text text = {0};
  td_type_print(type, &text);
  return text_finish(&text, &td->arena);
}

static ScratchChunk *new_chunk(TdRecords *td, size_t size, ScratchChunk *next) {
  size = size < SCRATCH_CHUNK_BYTES / 2 ? SCRATCH_CHUNK_BYTES : 2 * size;
  ScratchChunk *chunk = arena_alloc(&td->arena, sizeof *chunk + size);
  chunk->next = next;
  chunk->size = size;
  return chunk;
}

void *td_scratch(TdRecords *td, size_t size) {
  ScratchMark *top = &td->scratch;
  size = (size + 7) & ~(size_t)7;
  if (!top->chunk)
    top->chunk = new_chunk(td, 0, NULL);
  if (size > top->chunk->size - top->used) {
    ScratchChunk *chunk = top->chunk;
    if (!chunk->next || chunk->next->size < size)
      chunk->next = new_chunk(td, size, chunk->next);
    *top = (ScratchMark){chunk->next, 0};
  }
  void *memory = top->chunk->bytes + top->used;
  top->used += size;
  return memory;
}
