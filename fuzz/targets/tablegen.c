// Any bytes as a .td file. The reader must give records or an error, and nothing else; and the
// records must print, and answer every question consistently.
#include "core/tablegen/tablegen.h"

#include <assert.h>

enum { MAX_STEPS = 300000, MAX_MEMORY = 32 << 20 };

static void inspect_def(const TdRecords *records, const TdRecord *def) {
  assert(td_find_def(records, td_name(def)) == def);
  assert(td_all_defs(records).items[td_index(def)] == def);
  assert(source_line(td_location(def)) > 0);
  for (size_t i = 0; i < td_field_count(def); i++)
    assert(td_get(def, td_field_name(def, i)) == td_field_value(def, i));
  TdRecordList bases = td_direct_superclasses(def);
  for (size_t i = 0; i < bases.count; i++)
    assert(td_is_a(def, td_name(bases.items[i])) &&
           td_derived(records, td_name(bases.items[i])).count > 0);
}

// Fails the write, and so ends the printing, once there has been plenty.
static ssize_t discard(void *context, const char *bytes, size_t size) {
  (void)bytes;
  size_t *written = context;
  *written += size;
  return *written > MAX_MEMORY ? 0 : (ssize_t)size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  TdInput input = {.path = "input.td", .text = size ? (const char *)data : "", .length = size};
  TdOptions options = {.inputs = &input,
                       .input_count = 1,
                       .no_disk = true,
                       .max_steps = MAX_STEPS,
                       .max_memory = MAX_MEMORY};
  Diagnostics diagnostics = {0};
  TdRecords *records = td_load(&options, &diagnostics);
  assert((records == NULL) == (diagnostics.error_count > 0));
  TdRecordList defs = td_all_defs(records);
  for (size_t i = 0; i < defs.count; i++)
    inspect_def(records, defs.items[i]);
  if (records) {
    size_t written = 0;
    FILE *out = fopencookie(&written, "w", (cookie_io_functions_t){.write = discard});
    td_print_records(records, out);
    fclose(out);
  }
  td_free(records);
  diag_free(&diagnostics);
  return 0;
}
