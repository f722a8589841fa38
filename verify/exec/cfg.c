// Reads a function's edges off its branches, and orders its blocks.
#include "verify/exec/cfg.h"

#include "verify/exec/cut.h"

#include <stdlib.h>

enum { MAX_BLOCKS = 1 << 14, MAX_LOOP_DEPTH = 64, PLACED = MAX_LOOP_DEPTH + 2 };

typedef struct {
  Arena *arena;
  const Machine *machine;
  const MirFunction *function;
  Cfg *cfg;
  VEC(const MirOperand *) tokens;
} Builder;

static bool refuse(Builder *b, const CfgBlock *block, const char *what) {
  b->cfg->problem = arena_printf(b->arena, "%s, in bb.%u", what, block->mir->number);
  return false;
}

unsigned cfg_traits(const Machine *machine, const MirInstr *instr) {
  unsigned traits = machine_traits(machine, instr->opcode);
  bool is_indirect = (traits & TRAIT_BRANCH) && (traits & TRAIT_NO_FALLTHROUGH) &&
                     instr->operand_count && instr->operands[0].kind != MIR_BLOCK;
  return is_indirect && !mir_is_generic(instr) ? TRAIT_RETURN | TRAIT_NO_FALLTHROUGH : traits;
}

// ---- Edges

// A block with no list of successors may be followed by any.
static bool may_follow(const CfgBlock *block, const CfgBlock *next) {
  const char *at = block->mir->successors;
  if (!at)
    return true;
  while ((at = strstr(at, "%bb.")))
    if (strtoul(at += strlen("%bb."), NULL, 10) == next->mir->number)
      return true;
  return false;
}

// The hardware runs on into a block that no branch names, even if a pass has lost that edge.
static bool is_run_into(const MirFunction *function, const MirBlock *next) {
  VEC_EACH (block, &function->blocks)
    MIR_EACH_INSTR (instr, *block)
      for (uint32_t i = 0; i < instr->operand_count; i++)
        if (instr->operands[i].kind == MIR_BLOCK && instr->operands[i].imm == next->number)
          return false;
  return mir_is_final(function);
}

static int by_place(const void *left, const void *right) {
  const CfgBlock *a = *(CfgBlock *const *)left, *b = *(CfgBlock *const *)right;
  return (a > b) - (a < b);
}

static bool read_block(Builder *b, CfgBlock *block, CfgBlock *next) {
  const MirInstr *last = NULL;
  bool has_branched = false;
  for (const MirInstr *instr = block->mir->first; instr; instr = instr->next) {
    Control control = control_of(instr);
    if (control.is_malformed)
      return refuse(b, block, "an instruction of control flow with the wrong operands");
    if (!control.kind && string_starts_with(instr->opcode, "DBG_"))
      continue;
    if (has_branched && !control.block && !(cfg_traits(b->machine, instr) & TRAIT_RETURN))
      return refuse(b, block, "an instruction after a branch");
    if (control.kind == CONTROL_PHI && last && control_of(last).kind != CONTROL_PHI)
      return refuse(b, block, "a phi after another instruction");
    CfgBlock *to = control.block ? cfg_block(b->cfg, control.block->imm) : NULL;
    if (control.block && (!to || !may_follow(block, to)))
      return refuse(b, block, "a branch to a block that is not among the successors");
    if (to)
      VEC_PUSH(b->arena, &block->successors, to);
    if (control.mask)
      VEC_PUSH(b->arena, &b->tokens, control.mask);
    if (control.result && control.kind != CONTROL_PHI)
      VEC_PUSH(b->arena, &b->tokens, control.result);
    if (control.flag && !mir_reg(b->function, control.flag->reg)->use_count)
      return refuse(b, block, "an intrinsic of control flow on which the block does not branch");
    b->cfg->has_flags |= control.flag != NULL;
    has_branched |= to != NULL;
    last = instr;
  }
  bool goes_on = !last || !(cfg_traits(b->machine, last) & TRAIT_NO_FALLTHROUGH);
  block->falls_to =
      goes_on && next && (may_follow(block, next) || is_run_into(b->function, next->mir)) ? next
                                                                                          : NULL;
  if (block->falls_to)
    VEC_PUSH(b->arena, &block->successors, next);
  if (block->successors.count > 1)
    qsort((void *)block->successors.items, block->successors.count, sizeof next, by_place);
  return !(has_branched && goes_on && !block->falls_to) ||
         refuse(b, block, "a branch that leads nowhere");
}

// ---- Order

// The blocks that can be reached. Later successors are visited first, which keeps the layout.
static CfgBlockVec reverse_postorder(Builder *b) {
  CfgBlockVec stack = {0}, finished = {0}, ranked = {0};
  b->cfg->blocks->is_reached = true;
  VEC_PUSH(b->arena, &stack, b->cfg->blocks);
  while (stack.count) {
    CfgBlock *top = VEC_LAST(&stack), *next = NULL;
    VEC_EACH (successor, &top->successors)
      next = (*successor)->is_reached ? next : *successor;
    VEC_PUSH(b->arena, next ? &stack : &finished, next ? next : VEC_POP(&stack));
    if (next)
      next->is_reached = true;
  }
  while (finished.count) {
    CfgBlock *block = VEC_POP(&finished);
    block->position = ranked.count;
    VEC_PUSH(b->arena, &ranked, block);
    VEC_EACH (successor, &block->successors)
      VEC_PUSH(b->arena, &(*successor)->predecessors, block);
  }
  return ranked;
}

static int by_position(const void *left, const void *right) {
  return (int)(*(CfgBlock *const *)left)->position - (int)(*(CfgBlock *const *)right)->position;
}

// Kosaraju's second pass: what leads to the first block that is left is its component.
static bool place_blocks(Builder *b, CfgBlockVec blocks, unsigned depth) {
  VEC_EACH (each, &blocks) {
    CfgBlock *header = *each;
    if (header->depth != depth)
      continue;
    header->depth = PLACED;
    header->position = b->cfg->order.count;
    VEC_PUSH(b->arena, &b->cfg->order, header);
    CfgBlockVec body = {0};
    bool is_loop = false;
    for (uint32_t i = 0; i <= body.count; i++)
      VEC_EACH (from, &(i ? body.items[i - 1] : header)->predecessors) {
        is_loop |= *from == header || (*from)->depth == depth;
        header->is_irreducible |= i && (*from)->depth == PLACED && *from != header;
        if ((*from)->depth != depth)
          continue;
        (*from)->depth++;
        VEC_PUSH(b->arena, &body, *from);
      }
    if (!is_loop)
      continue;
    if (depth == MAX_LOOP_DEPTH)
      return refuse(b, header, "loops that are nested more than 64 deep");
    if (body.count > 1)
      qsort((void *)body.items, body.count, sizeof header, by_position);
    if (!place_blocks(b, body, depth + 1))
      return false;
    header->loop_end = b->cfg->order.count;
    header->is_waterfall = waterfall_is_loop(b->cfg, header);
    b->cfg->waterfall_count += header->is_waterfall;
    b->cfg->loop_count++;
  }
  return true;
}

// ---- Tokens

static bool passes_on(const MirInstr *instr) {
  return control_of(instr).kind == CONTROL_PHI ||
         (string_equal(instr->opcode, "COPY") && instr->operands[0].kind == MIR_VREG);
}

// Before banks are chosen, nothing else says that these belong to the wave and not to a lane.
static void find_tokens(Builder *b) {
  b->cfg->is_token = ARENA_ARRAY(b->arena, bool, b->function->regs.count + 1);
  while (b->tokens.count) {
    const MirOperand *token = VEC_POP(&b->tokens);
    const MirInstr *def = token->kind == MIR_VREG ? mir_reg(b->function, token->reg)->def : NULL;
    if (!def || b->cfg->is_token[token->reg])
      continue;
    b->cfg->is_token[token->reg] = true;
    for (uint32_t i = 1; passes_on(def) && i < def->operand_count; i++)
      VEC_PUSH(b->arena, &b->tokens, &def->operands[i]);
  }
}

// With flags, each lane has only its own bit of a token, so nothing else may read one.
static bool check_tokens(Builder *b) {
  VEC_EACH (block, &b->cfg->order)
    for (const MirInstr *instr = (*block)->mir->first; instr; instr = instr->next)
      for (uint32_t i = mir_def_count(instr); i < instr->operand_count; i++) {
        const MirOperand *use = &instr->operands[i];
        const MirInstr *def = use->kind == MIR_VREG && b->cfg->is_token[use->reg]
                                  ? mir_reg(b->function, use->reg)->def
                                  : NULL;
        bool stays = control_of(instr).mask ||
                     (passes_on(instr) && b->cfg->is_token[instr->operands[0].reg]);
        if (def && control_of(def).kind && !stays && !string_starts_with(instr->opcode, "DBG_"))
          return refuse(b, *block,
                        "a mask of an intrinsic of control flow that is used as a value");
      }
  return true;
}

bool cfg_build(Arena *arena, const Machine *machine, const MirFunction *function, Cfg *cfg) {
  uint32_t count = function->blocks.count;
  *cfg = (Cfg){0};
  if (!count || count > MAX_BLOCKS) {
    cfg->problem = arena_printf(arena, "no block, or more than %d", MAX_BLOCKS);
    return false;
  }
  Builder b = {arena, machine, function, .cfg = cfg};
  cfg->blocks = ARENA_ARRAY(arena, CfgBlock, count);
  for (uint32_t i = 0; i < count; i++) {
    cfg->blocks[i].mir = function->blocks.items[i];
    map_put_ptr(arena, &cfg->by_number, int_to_ptr(cfg->blocks[i].mir->number), &cfg->blocks[i]);
  }
  for (uint32_t i = 0; i < count; i++)
    if (!read_block(&b, &cfg->blocks[i], i + 1 < count ? &cfg->blocks[i + 1] : NULL))
      return false;
  find_tokens(&b);
  return place_blocks(&b, reverse_postorder(&b), 0) && (!cfg->has_flags || check_tokens(&b));
}
