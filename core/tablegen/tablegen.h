// The TableGen reader: .td text -> records.
//
// Everything reached from a TdRecords lives as long as it does. Once td_load has returned, the set
// is immutable and may be shared between threads. Values are hash-consed: two values of one set are
// equal exactly when their pointers are. Every accessor takes NULL and answers "absent".
#ifndef GISELLE_CORE_TABLEGEN_TABLEGEN_H
#define GISELLE_CORE_TABLEGEN_TABLEGEN_H

#include "core/support/diagnostics.h"
#include "core/support/embedded.h"
#include "core/support/text.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct TdRecords TdRecords;
typedef struct TdRecord TdRecord; // A def or a class.
typedef struct TdValue TdValue;

// ---- Loading

typedef struct {
  const char *path; // Read from disk, or only a name for messages when `text` is set.
  const char *text;
  size_t length;              // Of `text`.
  const EmbeddedFile *folder; // If set, `path` names a file in it.
} TdInput;

// `include "X"` on disk looks in the working directory, in `include_dirs`, beside the including
// file, and last among the embedded files: the inputs' folders and the built-in prelude. Embedded
// files include only embedded files. Each embedded file is read at most once per set, and hides its
// namesakes on disk from then on, so a file that extends the built-in target may include Target.td.
typedef struct {
  const TdInput *inputs; // Read in order into one set, as if each included the one before.
  size_t input_count;
  const char *const *include_dirs; // -I
  size_t include_dir_count;
  const char *const *defines; // -D
  size_t define_count;
  // If set, asked about each path on disk before it is tried. A text that it returns is used
  // instead, even if there is no such file.
  const char *(*read_instead)(void *context, const char *path);
  void *context;
  bool no_disk;        // Includes never touch the file system.
  uint64_t max_steps;  // Limit on evaluation work; 0 for the default.
  uint64_t max_memory; // In bytes; 0 for the default.
} TdOptions;

// Returns NULL after reporting at least one error.
TdRecords *td_load(const TdOptions *options, Diagnostics *diagnostics);
// One text with no options but the prelude.
TdRecords *td_load_text(const char *name, const char *text, Diagnostics *diagnostics);
void td_free(TdRecords *records);

// What `llvm-tblgen -print-records` prints. False when writing failed.
bool td_print_records(const TdRecords *records, FILE *out);

// ---- Finding records

typedef struct {
  const TdRecord *const *items;
  size_t count;
} TdRecordList;

const TdRecord *td_find_def(const TdRecords *records, const char *name);
const TdRecord *td_find_class(const TdRecords *records, const char *name);
// The defs that derive from a class, in the order of LLVM's getAllDerivedDefinitions: by name, with
// runs of digits compared as numbers. Empty when there is no such class. Owned by the set.
TdRecordList td_derived(const TdRecords *records, const char *class_name);
// All defs, in the order in which they were completed.
TdRecordList td_all_defs(const TdRecords *records);
// A `defset` or a top-level `defvar`.
const TdValue *td_find_global(const TdRecords *records, const char *name);

// For qsort on arrays of `const TdRecord *`.
int td_compare_by_id(const void *left, const void *right);            // LessRecordByID
int td_compare_by_name(const void *left, const void *right);          // LessRecord
int td_compare_by_register_name(const void *left, const void *right); // LessRecordRegister

// ---- Records

const char *td_name(const TdRecord *record); // "anonymous_N" when it has none.
bool td_is_anonymous(const TdRecord *record);
// Rises in order of creation, like LLVM's Record::getID, but is not dense.
uint32_t td_id(const TdRecord *record);
// A def's position in td_all_defs: dense, for side tables.
uint32_t td_index(const TdRecord *record);
bool td_is_a(const TdRecord *record, const char *class_name);
bool td_derives_from(const TdRecord *record, const TdRecord *class_record); // Faster than by name.
TdRecordList td_superclasses(const TdRecord *record); // Bases before the classes derived from them.
TdRecordList td_direct_superclasses(const TdRecord *record);

// Location 0 is the `def`; each later one is a `defm` that instantiated the one before.
size_t td_location_count(const TdRecord *record);
SourceLoc td_location_at(const TdRecord *record, size_t index);
// Where the user wrote it: the outermost `defm`, or else the `def`.
SourceLoc td_location(const TdRecord *record);
// The position in TdOptions.inputs of the input that was being read when the def was made.
size_t td_input_index(const TdRecord *record);
// Whether td_location lies in an embedded file (the prelude or the built-in target).
bool td_is_built_in(const TdRecord *record);
// Reports an error at location 0 with a note for each instantiation, as llvm-tblgen does.
void td_error(Diagnostics *diagnostics, const TdRecord *record, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void td_warning(Diagnostics *diagnostics, const TdRecord *record, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// ---- Fields. The typed getters give the fallback when the field is missing, `?` or of another
// type.

size_t td_field_count(const TdRecord *record);
const char *td_field_name(const TdRecord *record, size_t index);
const TdValue *td_field_value(const TdRecord *record, size_t index);

const TdValue *td_get(const TdRecord *record,
                      const char *field);                   // NULL when there is no such field.
bool td_is_set(const TdRecord *record, const char *field);  // It exists and is not `?`.
bool td_get_bit(const TdRecord *record, const char *field); // Fallback false.
int64_t td_get_int(const TdRecord *record, const char *field,
                   int64_t fallback); // int, bit or bits.
const char *td_get_string(const TdRecord *record,
                          const char *field); // string or code; fallback "".
const TdRecord *td_get_def(const TdRecord *record, const char *field); // Fallback NULL.
const TdValue *td_get_list(const TdRecord *record, const char *field); // Fallback NULL: count 0.
const TdValue *td_get_dag(const TdRecord *record, const char *field);  // Fallback NULL: count 0.

// ---- Values

typedef enum {
  TD_UNSET, // `?`, and NULL.
  TD_BIT,
  TD_BITS,
  TD_INT,
  TD_STRING, // Also `code`.
  TD_LIST,
  TD_DAG,
  TD_DEF,
  TD_EXPRESSION, // Not resolved: only in classes, in `field`s and in bits that name an unset field.
} TdKind;

TdKind td_kind(const TdValue *value);
// An int, a bit, or bits that are all set and fit.
bool td_as_int(const TdValue *value, int64_t *result);
const char *td_as_string(const TdValue *value);  // NULL unless a string.
const TdRecord *td_as_def(const TdValue *value); // NULL unless a def.

// Elements of a list, arguments of a dag, or bits from the lowest. Out of range gives NULL.
size_t td_count(const TdValue *value);
const TdValue *td_item(const TdValue *value, size_t index);
const TdRecord *td_item_def(const TdValue *value, size_t index); // td_as_def(td_item(...))

const TdValue *td_dag_operator(const TdValue *dag);
const TdRecord *td_dag_operator_def(const TdValue *dag);
// Names come without the `$`, and are NULL where there is none. A bare `$x` is `?:$x`.
const char *td_dag_name(const TdValue *dag); // Of `(op:$name ...)`.
const char *td_dag_arg_name(const TdValue *dag, size_t index);

// Appends the value as llvm-tblgen prints it.
void td_value_print(const TdValue *value, Text *out);

#endif
