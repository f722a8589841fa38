// What a module of LLVM IR says beside its instructions: signatures, attributes, globals and alias
// metadata. The reader takes what llc 14 and later print or accept, and passes over the rest: it is
// llc that reports errors in IR. Everything here is immutable once its module is read.
#ifndef GISELLE_MIR_IR_H
#define GISELLE_MIR_IR_H

#include "core/support/map.h"
#include "core/support/text.h"

typedef enum {
  IR_OTHER, // void, label, metadata, and what could not be read
  IR_INTEGER,
  IR_FLOAT,
  IR_BFLOAT,
  IR_POINTER,
  IR_VECTOR,
  IR_ARRAY,
  IR_STRUCT,
} IrTypeKind;

typedef struct IrType IrType;
struct IrType {
  IrTypeKind kind;
  const char *text;
  uint32_t bits, address_space; // Of a scalar.
  const IrType *element;        // Of a vector or an array, with `count`.
  uint64_t count;
  VEC(const IrType *) fields;
  bool is_packed;
  uint64_t size, alignment; // In bytes, with tail padding, by AMDGPU's data layout.
};

// `nounwind` has the value "", `align 4` has "4", `range(i32 0, 8)` has "i32 0, 8", and
// `"amdgpu-ieee"="false"` has "false". Keys and values are without quotes.
typedef struct {
  const char *key, *value;
} IrAttribute;
typedef VEC(IrAttribute) IrAttributes; // Sorted by key.

// The value, or NULL.
const char *ir_attribute(const IrAttributes *attributes, const char *key);

typedef struct {
  const char *name; // Without the `%`; a number if it has none.
  const IrType *type;
  IrAttributes attributes;
  bool noalias, readonly;
  uint64_t align, dereferenceable; // 0 if not given.
  const IrType *byref;             // What a `byref` pointer points to, or NULL.
  // In a kernel: its place from the kernarg segment pointer. For `byref`, that of the pointee.
  uint64_t kernarg_offset, kernarg_size;
  // Elsewhere, if the MIR is the translator's: its physical registers, low part first. There are
  // none for what arrives on the stack or not at all.
  StringVec registers;
} IrArgument;

typedef struct {
  const char *name;
  uint32_t address_space;
  uint64_t size, alignment; // The alignment is the type's if none is given.
  bool is_constant;
  const char *initializer; // As text, or NULL.
  bool has_address;        // From !absolute_symbol.
  uint64_t address;
} IrGlobal;

typedef struct IrModule IrModule;

typedef struct {
  const IrModule *module;
  const char *name;
  const char *calling_convention; // "ccc" if none is written.
  bool is_kernel;
  IrAttributes attributes, return_attributes;
  const char *cpu, *features; // "target-cpu" and "target-features", or NULL.
  uint32_t workitem_limit[3]; // The largest work-item id in each dimension, plus one.
  bool has_required_size;     // !reqd_work_group_size makes those the exact sizes.
  const IrType *return_type;
  VEC(IrArgument) arguments;
  // A G_IMPLICIT_DEF in its MIR may stand for `poison` as well as for `undef`.
  bool mixes_undef_and_poison;
  // The error in ULP that !fpmath permits, or 0, for each `fdiv` and for each llvm.sqrt, in order.
  VEC(float) ulps[2];
  bool is_stub; // The body is a lone `unreachable`, as llc makes up for MIR without IR.
  // In the module's text: `define`, the body's `{`, and one past its `}`.
  const char *start, *body, *end;
} IrFunction;

// Whether its largest work-group does. Accepts NULL.
static inline bool ir_fits_one_wave(const IrFunction *ir, unsigned wave_size) {
  const uint32_t *sizes = ir ? ir->workitem_limit : NULL;
  return ir && sizes[0] * (ir->has_required_size ? sizes[1] * sizes[2] : 1) <= wave_size;
}

struct IrModule {
  Arena arena;
  const char *text;
  const char *triple; // Or NULL.
  Map functions;      // Name -> IrFunction *, for each definition, in order.
  Map globals;        // Name -> IrGlobal *.
  Map types;          // Name -> its definition; see ir_reader.h.
  Map nodes;          // Number, as text -> IrNode *.
  uint64_t digest;    // Of the triple, types, globals and metadata other than debug information.
  _Atomic unsigned references;
};

// Copies `text`, and takes time in proportion to it. The caller holds one reference.
IrModule *ir_read(const char *text);
// Both accept NULL. The last release frees the module.
void ir_retain(const IrModule *module);
void ir_release(const IrModule *module);

// Whether TBAA or alias scopes promise that two accesses of one execution share no byte. Each is
// the text of an instruction's memory operands, or NULL.
bool ir_accesses_are_disjoint(const IrModule *module, const char *first, const char *second);

// "calling convention", or the key of an attribute that promises something or sets the mode and
// that `target` adds or changes. NULL if there is none. Either function may be NULL.
const char *ir_changed_promise(const IrFunction *source, const IrFunction *target);
// Whether `!number`, with all that it leads to, is alike in both functions' modules. Each may be
// NULL.
bool ir_same_node(const IrFunction *a, const IrFunction *b, const char *number);

// Text that differs between any two functions whose facts do. Accepts NULL.
void ir_print_facts(Text *out, const IrFunction *function);

#endif
