// Reads a module of LLVM IR: first where everything is, since uses may come before definitions, and
// then the globals and the functions' headers.
#include "core/mir/ir_reader.h"

#include <stdlib.h>

enum { MAX_WORK_GROUP_SIZE = 1024, MAX_WAVE_SIZE = 64, LEGACY_KERNARG_OFFSET = 36 };

typedef struct {
  Map groups; // Number, as text -> where its attributes start.
  StringVec globals, functions;
} Index;

static void digest(IrModule *module, const char *start, const char *end) {
  module->digest = hash_combine(module->digest, hash_bytes(start, (size_t)(end - start)));
}

static void skip_line(IrCursor *cursor) {
  do
    ir_skip(cursor);
  while (cursor->kind && !cursor->starts_line && !ir_at(cursor, "define"));
}

// Only tuples: the specialised nodes are debug information.
static IrNode *read_node(IrCursor *cursor) {
  ir_accept(cursor, "distinct");
  if (!ir_accept(cursor, "!") || !ir_accept(cursor, "{"))
    return NULL;
  IrNode *node = ARENA_NEW(cursor->arena, IrNode);
  while (cursor->kind && !ir_accept(cursor, "}")) {
    IrCursor last = *cursor;
    for (; cursor->kind && cursor->kind != ',' && cursor->kind != '}'; ir_skip(cursor))
      last = *cursor;
    char kind = (char)(last.kind != '!' ? IR_WORD : last.start[1] == '"' ? '"' : '!');
    VEC_PUSH(cursor->arena, node, (IrOperand){kind, ir_name(&last)});
    ir_accept(cursor, ",");
  }
  return node;
}

static void index_definition(IrModule *module, Index *index, IrCursor *cursor) {
  const char *start = cursor->start;
  char kind = cursor->kind;
  const char *name = ir_name(cursor);
  if (!ir_accept(cursor, "="))
    return;
  if (kind == '#') {
    map_put(cursor->arena, &index->groups, name, cursor->end);
    return;
  }
  if (kind == '!') {
    const IrNode *node = read_node(cursor);
    if (!node)
      return;
    map_put(cursor->arena, &module->nodes, name, node);
  } else {
    if (kind == '@')
      VEC_PUSH(cursor->arena, &index->globals, start);
    else
      map_put(cursor->arena, &module->types, name,
              arena_copy(cursor->arena, &(IrNamedType){.definition = cursor->end},
                         sizeof(IrNamedType)));
    skip_line(cursor);
  }
  digest(module, start, cursor->previous_end);
}

static Index index_module(IrModule *module) {
  Index index = {0};
  for (IrCursor cursor = ir_cursor(module, &module->arena, module->text); cursor.kind;) {
    if (strchr("%@!#", cursor.kind)) {
      index_definition(module, &index, &cursor);
    } else if (ir_accept(&cursor, "triple") && ir_accept(&cursor, "=")) {
      digest(module, cursor.start, cursor.end);
      module->triple = ir_name(&cursor);
    } else {
      if (ir_at(&cursor, "define"))
        VEC_PUSH(&module->arena, &index.functions, cursor.start);
      ir_skip(&cursor);
    }
  }
  return index;
}

static void read_global(IrModule *module, IrCursor cursor) {
  IrGlobal *global = ARENA_NEW(&module->arena, IrGlobal);
  global->name = ir_name(&cursor);
  while (!ir_accept(&cursor, "global") && !(global->is_constant = ir_accept(&cursor, "constant"))) {
    if (!cursor.kind || cursor.kind == '@' || ir_at(&cursor, "alias") || ir_at(&cursor, "ifunc"))
      return;
    if (ir_at(&cursor, "addrspace"))
      global->address_space = ir_read_address_space(&cursor);
    else
      ir_skip(&cursor);
  }
  const IrType *type = ir_read_type(&cursor);
  global->size = type->size;
  global->alignment = type->alignment;
  const char *start = cursor.start;
  while (cursor.kind && cursor.kind != ',' && cursor.kind != '#' && !cursor.starts_line)
    ir_skip(&cursor);
  global->initializer = cursor.start > start ? ir_text_since(&cursor, start) : NULL;
  while (cursor.kind && !cursor.starts_line) {
    if (ir_accept(&cursor, "align")) {
      global->alignment = strtoull(ir_name(&cursor), NULL, 10);
    } else if (ir_accept(&cursor, "!absolute_symbol")) {
      const IrNode *range = map_get(&module->nodes, ir_name(&cursor));
      global->address = ir_node_number(range, 0);
      global->has_address = ir_node_number(range, 1) == global->address + 1;
    } else {
      ir_skip(&cursor);
    }
  }
  map_put(&module->arena, &module->globals, global->name, global);
}

static uint64_t number_attribute(const IrAttributes *attributes, const char *key) {
  const char *value = ir_attribute(attributes, key);
  return value ? strtoull(value, NULL, 10) : 0;
}

static IrArgument read_argument(IrCursor *cursor, unsigned *unnamed) {
  IrArgument argument = {.type = ir_read_type(cursor)};
  while (cursor->kind && cursor->kind != ',' && cursor->kind != ')') {
    if (cursor->kind == '%')
      argument.name = ir_name(cursor);
    else
      ir_read_attribute(cursor, &argument.attributes);
  }
  if (!argument.name)
    argument.name = arena_printf(cursor->arena, "%u", *unnamed);
  *unnamed += !argument.name[strspn(argument.name, "0123456789")];
  argument.noalias = ir_attribute(&argument.attributes, "noalias");
  argument.readonly = ir_attribute(&argument.attributes, "readonly");
  argument.align = number_attribute(&argument.attributes, "align");
  argument.dereferenceable = number_attribute(&argument.attributes, "dereferenceable");
  const char *byref = ir_attribute(&argument.attributes, "byref");
  if (byref) {
    IrCursor pointee = ir_cursor(cursor->module, cursor->arena, byref);
    argument.byref = ir_read_type(&pointee);
  }
  return argument;
}

static void lay_out_kernel_arguments(IrFunction *function) {
  const char *triple = function->module->triple ? function->module->triple : "";
  bool has_os = strstr(triple, "amdhsa") || strstr(triple, "amdpal") || strstr(triple, "mesa3d");
  uint64_t offset = 0;
  VEC_EACH (argument, &function->arguments) {
    const IrType *type = argument->byref ? argument->byref : argument->type;
    offset =
        ir_align_up(offset, argument->byref && argument->align ? argument->align : type->alignment);
    argument->kernarg_offset = offset + (has_os ? 0 : LEGACY_KERNARG_OFFSET);
    argument->kernarg_size = type->size;
    offset += type->size;
  }
}

static void limit_work_items(IrFunction *function, const IrNode *required) {
  const char *convention = function->calling_convention;
  bool is_graphics = strlen(convention) == strlen("amdgpu_ps") &&
                     string_starts_with(convention, "amdgpu_") &&
                     !string_equal(convention, "amdgpu_cs");
  uint64_t limit = is_graphics ? MAX_WAVE_SIZE : MAX_WORK_GROUP_SIZE;
  const char *sizes = ir_attribute(&function->attributes, "amdgpu-flat-work-group-size");
  if (sizes && strchr(sizes, ',')) {
    // llc ignores a range that cannot be met.
    uint64_t least = strtoull(sizes, NULL, 0), most = strtoull(strchr(sizes, ',') + 1, NULL, 0);
    limit = least >= 1 && least <= most && most <= MAX_WORK_GROUP_SIZE ? most : limit;
  }
  function->has_required_size = required && required->count == 3;
  for (uint32_t i = 0; i < 3; i++) {
    uint64_t size = ir_node_number(required, i);
    function->has_required_size &= size >= 1 && size <= MAX_WORK_GROUP_SIZE;
  }
  for (uint32_t i = 0; i < 3; i++)
    function->workitem_limit[i] =
        (uint32_t)(function->has_required_size ? ir_node_number(required, i) : limit);
}

// The words before the return type are linkage, the calling convention and attributes.
static void read_result(IrCursor *cursor, IrFunction *function) {
  function->calling_convention = "ccc";
  while (cursor->kind && cursor->kind != '@' && !ir_at_type(cursor))
    ir_read_attribute(cursor, &function->return_attributes);
  VEC_EACH (word, &function->return_attributes)
    if (string_ends_with(word->key, "cc") || string_starts_with(word->key, "amdgpu_") ||
        string_starts_with(word->key, "spir_"))
      function->calling_convention = arena_printf(cursor->arena, "%s%s", word->key, word->value);
  function->is_kernel = string_equal(function->calling_convention, "amdgpu_kernel") ||
                        string_equal(function->calling_convention, "spir_kernel");
  function->return_type = ir_read_type(cursor);
}

static void read_trailer(IrCursor *cursor, const Index *index, IrFunction *function) {
  const IrNode *required = NULL;
  while (cursor->kind && cursor->kind != '{' && !ir_at(cursor, "define")) {
    if (cursor->kind == '#') {
      const char *start = map_get(&index->groups, ir_name(cursor));
      IrCursor group = ir_cursor(cursor->module, cursor->arena, start ? start : "");
      while (group.kind && group.kind != '}')
        ir_read_attribute(&group, &function->attributes);
    } else if (ir_accept(cursor, "!reqd_work_group_size")) {
      required =
          ir_at(cursor, "!") ? read_node(cursor) : map_get(&cursor->module->nodes, ir_name(cursor));
    } else if (ir_accept(cursor, "!")) {
      ir_skip(cursor);
    } else {
      ir_read_attribute(cursor, &function->attributes);
    }
  }
  function->cpu = ir_attribute(&function->attributes, "target-cpu");
  function->features = ir_attribute(&function->attributes, "target-features");
  limit_work_items(function, required);
}

// The number of a node such as `!{float 2.5}`, which may be written as the bits of a double.
static float read_ulps(IrCursor cursor) {
  ir_advance(&cursor);
  const IrNode *node =
      ir_at(&cursor, "!") ? read_node(&cursor) : map_get(&cursor.module->nodes, ir_name(&cursor));
  const char *text = node && node->count ? node->items[0].text : "0";
  union {
    uint64_t bits;
    double value;
  } number = {strtoull(text, NULL, 16)};
  return (float)(string_starts_with(text, "0x") ? number.value : strtod(text, NULL));
}

static void read_body(IrCursor *cursor, IrFunction *function) {
  function->body = cursor->start;
  IrCursor first = *cursor;
  ir_advance(&first);
  if (*first.end == ':') {
    ir_advance(&first);
    ir_advance(&first);
  }
  function->is_stub = ir_accept(&first, "unreachable") && first.kind == '}';
  size_t depth = 0;
  float *ulps = NULL; // of the instruction in hand
  do {
    bool is_root = cursor->kind == '@' && string_starts_with(cursor->start, "@llvm.sqrt.");
    ulps = cursor->starts_line ? NULL : ulps;
    if (is_root || ir_at(cursor, "fdiv")) {
      VEC_PUSH(cursor->arena, &function->ulps[is_root], 0);
      ulps = &VEC_LAST(&function->ulps[is_root]);
    } else if (ulps && ir_at(cursor, "!fpmath")) {
      *ulps = read_ulps(*cursor);
    }
    depth += (cursor->kind == '{') - (cursor->kind == '}');
    function->mixes_undef_and_poison |= ir_at(cursor, "poison");
    ir_advance(cursor);
  } while (depth && cursor->kind);
  function->end = cursor->previous_end;
}

static void read_function(IrModule *module, const Index *index, IrCursor cursor) {
  IrFunction *function = ARENA_NEW(&module->arena, IrFunction);
  *function = (IrFunction){.module = module, .start = cursor.start};
  ir_advance(&cursor);
  read_result(&cursor, function);
  if (cursor.kind != '@')
    return;
  function->name = ir_name(&cursor);
  unsigned unnamed = 0;
  for (bool more = ir_accept(&cursor, "("); more && ir_at_type(&cursor);
       more = ir_accept(&cursor, ","))
    VEC_PUSH(&module->arena, &function->arguments, read_argument(&cursor, &unnamed));
  ir_accept(&cursor, "...");
  ir_accept(&cursor, ")");
  if (function->is_kernel)
    lay_out_kernel_arguments(function);
  read_trailer(&cursor, index, function);
  if (cursor.kind != '{')
    return;
  read_body(&cursor, function);
  map_put(&module->arena, &module->functions, function->name, function);
}

IrModule *ir_read(const char *text) {
  IrModule *module = checked_calloc(1, sizeof *module);
  Arena *arena = &module->arena;
  module->references = 1;
  module->text = arena_strdup(arena, text);
  Index index = index_module(module);
  MAP_EACH (entry, &module->types) {
    IrNamedType *named = entry->value;
    IrCursor definition = ir_cursor(module, arena, named->definition);
    if (!named->type)
      named->type = ir_read_type(&definition);
  }
  VEC_EACH (start, &index.globals)
    read_global(module, ir_cursor(module, arena, *start));
  VEC_EACH (start, &index.functions)
    read_function(module, &index, ir_cursor(module, arena, *start));
  return module;
}

void ir_retain(const IrModule *module) {
  if (module)
    ((IrModule *)module)->references++;
}

void ir_release(const IrModule *module) {
  IrModule *owned = (IrModule *)module;
  if (!owned || --owned->references)
    return;
  arena_free(&owned->arena);
  free(owned);
}
