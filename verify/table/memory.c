// Reads Memory.td, and spells out each access in each of its forms. Structs are filled member by
// member, so that their padding stays zero and two builds make the same table.
#include "verify/spec/memory_isa.h"
#include "verify/spec/semantics_body.h"
#include "verify/table/builder.h"

typedef struct {
  Arena *arena;
  Diagnostics *diagnostics;
  Map opcodes, signals, atomics; // atomics by their name and by their generic opcode
  Map addressings;               // record -> Semantics
  Map groups;                    // name -> FormVec
} Tables;

typedef struct {
  const TdRecord *record;
  const AccessForm *form;
} NamedForm;
typedef VEC(NamedForm) FormVec;

static unsigned choice(const TdRecord *record, const char *field, const char *const *names,
                       unsigned count) {
  while (--count && !string_equal(names[count], td_get_string(record, field))) {
  }
  return count;
}

static Availability read_availability(const TdRecord *record) {
  return (Availability){td_get_string(record, "Needs"), (unsigned)td_get_int(record, "Since", 0),
                        (unsigned)td_get_int(record, "Until", 0)};
}

static void read_operands(Tables *tables, const TdRecord *record, OperandNames *operands) {
  char *rest = arena_strdup(tables->arena, td_get_string(record, "Operands"));
  for (char *name; operands->count < MEMORY_MAX_OPERANDS && (name = strsep(&rest, " "));)
    if (*name)
      operands->names[operands->count++] = name;
}

static const Semantics *compile(Tables *tables, const TdRecord *record) {
  return semantics_compile(tables->arena, record, tables->diagnostics);
}

static void add_atomic(Tables *tables, const TdRecord *record) {
  AtomicOperation *operation = ARENA_NEW(tables->arena, AtomicOperation);
  *operation =
      (AtomicOperation){td_get_string(record, "Operation"), td_get_string(record, "Generic"),
                        td_is_a(record, "Semantics") ? compile(tables, record) : NULL};
  map_put(tables->arena, &tables->atomics, operation->name, operation);
  map_put(tables->arena, &tables->atomics, operation->generic, operation);
}

static void add_addressing(Tables *tables, const TdRecord *record) {
  map_put_ptr(tables->arena, &tables->addressings, record, compile(tables, record));
}

static void add_form(Tables *tables, const TdRecord *record) {
  const TdRecord *address = td_get_def(record, "Address");
  Space space = SPACE_BUFFER;
  while (space && !string_equal(memory_space_name(space), td_get_string(address, "Space")))
    space--;
  AccessForm *form = ARENA_NEW(tables->arena, AccessForm);
  form->available = read_availability(record);
  read_operands(tables, record, &form->operands);
  form->addressing = map_get_ptr(&tables->addressings, address);
  form->space = space;
  form->doubt = td_get_string(address, "Doubt");
  form->unaligned_feature = td_get_string(address, "Unaligned");
  form->alignment = (unsigned)td_get_int(address, "Alignment", 1);
  form->on_scratch = td_get_bit(record, "OnScratch");
  const char *groups[] = {td_get_string(record, "Group"), td_get_string(record, "Subgroup")};
  for (size_t i = 0; i < COUNT_OF(groups) && *groups[i]; i++) {
    void **forms = map_slot_n(tables->arena, &tables->groups, groups[i], strlen(groups[i]));
    if (!*forms)
      *forms = ARENA_NEW(tables->arena, FormVec);
    VEC_PUSH(tables->arena, (FormVec *)*forms, (NamedForm){record, form});
  }
}

static void add_access(Tables *tables, const TdRecord *record) {
  static const char *const kinds[] = {"load", "store", "atomic"}, *const halves[] = {"", "low",
                                                                                     "high"};
  Access *access = ARENA_NEW(tables->arena, Access);
  access->available = read_availability(record);
  access->kind = choice(record, "Kind", kinds, COUNT_OF(kinds));
  access->bytes = (unsigned)td_get_int(record, "Bytes", 0);
  access->is_signed = td_get_bit(record, "Signed");
  access->is_to_local = td_get_bit(record, "ToLocal");
  access->components.mask = (1U << td_get_int(record, "Components", 0)) - 1;
  access->components.width = (unsigned)td_get_int(record, "Width", 0);
  access->components.stride = (unsigned)td_get_int(record, "Stride", 0);
  access->components.extension = strstr(td_get_string(record, "Name"), "FORMAT") ? 0
                                 : access->is_signed                             ? -1
                                                                                 : 1;
  access->components.has_status = td_get_bit(record, "Status");
  access->half = choice(record, "Half", halves, COUNT_OF(halves));
  access->operation = map_get(&tables->atomics, td_get_string(record, "Operation"));
  const FormVec *forms = map_get(&tables->groups, td_get_string(record, "Group"));
  VEC_EACH (form, forms) {
    const char *name =
        arena_printf(tables->arena, "%s%s%s", td_get_string(form->record, "Prefix"),
                     td_get_string(record, "Name"), td_get_string(form->record, "Suffix"));
    void **first = map_slot_n(tables->arena, &tables->opcodes, name, strlen(name));
    MemoryOpcode opcode = {*first, access, form->form};
    *first = arena_copy(tables->arena, &opcode, sizeof opcode);
  }
}

static void add_signal(Tables *tables, const TdRecord *record) {
  Signal *signal = ARENA_NEW(tables->arena, Signal);
  signal->available = read_availability(record);
  signal->name = td_get_string(record, "Name");
  read_operands(tables, record, &signal->operands);
  signal->semantics = compile(tables, record);
  signal->per_lane = td_get_bit(record, "PerLane");
  signal->is_lowered = td_get_bit(record, "IsLowered");
  signal->result_bits = (int)td_get_int(record, "ResultBits", 0);
  map_put(tables->arena, &tables->signals, td_get_string(record, "Opcode"), signal);
}

void build_memory(Builder *builder, const TdRecords *records) {
  static const struct {
    const char *class_name;
    void (*add)(Tables *, const TdRecord *);
  } steps[] = {{"AtomicOperation", add_atomic},
               {"Addressing", add_addressing},
               {"AccessForm", add_form},
               {"Access", add_access},
               {"Signal", add_signal}};
  Tables tables = {&builder->arena, .diagnostics = &builder->diagnostics};
  for (size_t step = 0; step < COUNT_OF(steps); step++) {
    TdRecordList list = td_derived(records, steps[step].class_name);
    for (size_t i = 0; i < list.count; i++)
      steps[step].add(&tables, list.items[i]);
  }
  build_entries(builder, &table_accesses, &tables.opcodes);
  build_entries(builder, &table_signals, &tables.signals);
  build_entries(builder, &table_atomics, &tables.atomics);
}
