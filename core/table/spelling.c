#include "core/table/spelling.h"

static bool on_root(const Step *step) { return step->insn == 0; }
static bool root_to_root(const Step *step) { return step->insn == 0 && step->other == 0; }
static bool fits_byte(const Step *step) { return step->value == (int8_t)step->value; }
static bool index_fits_byte(const Step *step) { return step->subreg->index < INT8_MAX; }
static bool is_plain_use(const Step *step) { return !(step->flags & STEP_DEFINES); }

#define OPERAND "MI:i,Op:o"
#define TWO_OPERANDS "MI:i,OpIdx:o,OtherMI:j,OtherOpIdx:p"
#define REPLACEMENT "OldInsnID:i,OldOpIdx:o,NewInsnId:j,NewOpIdx:p"
#define COPIED "NewInsnID:i,OldInsnID:j"
#define COMPLEX_PART "InsnID:i,RendererID:S,SubOperand:o"
#define TEMP "InsnID:i,TempRegID:s"

// A row's trailing fields are optional, which -Wextra only allows with designators.
#define ROW(kind, name_, arguments_) [kind] = {.name = (name_), .arguments = (arguments_)}
#define SHORT(kind, name_, arguments_, short_name_, short_arguments_, is_short_)                   \
  [kind] = {name_, arguments_, short_name_, short_arguments_, is_short_, NULL}
#define WORDS(kind, name_, arguments_, word_arguments_)                                            \
  [kind] = {.name = (name_), .arguments = (arguments_), .word_arguments = (word_arguments_)}

static const StepSpelling spellings[STEP_KIND_COUNT] = {
    ROW(STEP_TRY, "GIM_Try", ""),
    ROW(STEP_SWITCH_OPCODE, "GIM_SwitchOpcode", "MI:i"),
    ROW(STEP_SWITCH_TYPE, "GIM_SwitchType", OPERAND),
    ROW(STEP_REJECT, "GIM_Reject", ""),
    ROW(STEP_NOTE, "", ""),

    ROW(STEP_FEATURES, "GIM_CheckFeatures", "F"),
    ROW(STEP_OPCODE, "GIM_CheckOpcode", "MI:i,I"),
    ROW(STEP_IS_BUILD_VECTOR, "GIM_CheckOpcodeIsEither", "MI:i,V"),
    ROW(STEP_OPERAND_COUNT, "GIM_CheckNumOperands", "MI:i,Expected:v"),
    ROW(STEP_OPERAND_COUNT_LE, "GIM_CheckNumOperandsLE", "MI:i,Expected:v"),
    ROW(STEP_OPERAND_COUNT_GE, "GIM_CheckNumOperandsGE", "MI:i,Expected:v"),
    ROW(STEP_RECORD_INSN, "GIM_RecordInsn", "DefineMI:j,MI:i,OpIdx:o"),
    ROW(STEP_RECORD_INSN_THROUGH_COPIES, "GIM_RecordInsnIgnoreCopies", "DefineMI:j,MI:i,OpIdx:o"),
    ROW(STEP_RECORD_OPERAND, "GIM_RecordNamedOperand", OPERAND ",StoreIdx:v"),
    ROW(STEP_RECORD_TYPE, "GIM_RecordRegType", OPERAND ",TempTypeIdx:T"),
    SHORT(STEP_TYPE, "GIM_CheckType", OPERAND ",Type:t", "GIM_RootCheckType", "Op:o,Type:t",
          on_root),
    ROW(STEP_POINTER, "GIM_CheckPointerToAny", OPERAND ",SizeInBits:v"),
    SHORT(STEP_BANK, "GIM_CheckRegBankForClass", OPERAND ",RC:C", "GIM_RootCheckRegBankForClass",
          "Op:o,RC:C", on_root),
    SHORT(STEP_CONSTANT, "GIM_CheckConstantInt", OPERAND ",8", "GIM_CheckConstantInt8",
          OPERAND ",b", fits_byte),
    ROW(STEP_LITERAL, "GIM_CheckLiteralInt", OPERAND ",8"),
    ROW(STEP_INTRINSIC, "GIM_CheckIntrinsicID", OPERAND ",n"),
    ROW(STEP_COMPARISON, "GIM_CheckCmpPredicate", OPERAND ",Predicate:c"),
    ROW(STEP_IS_BLOCK, "GIM_CheckIsMBB", OPERAND),
    ROW(STEP_IS_IMMEDIATE, "GIM_CheckIsImm", OPERAND),
    ROW(STEP_SAME_OPERAND, "GIM_CheckIsSameOperand", TWO_OPERANDS),
    ROW(STEP_SAME_OPERAND_THROUGH_COPIES, "GIM_CheckIsSameOperandIgnoreCopies", TWO_OPERANDS),
    ROW(STEP_ALL_SAME_OPERAND, "GIM_CheckAllSameOperand", TWO_OPERANDS),
    ROW(STEP_ALL_SAME_OPERAND_THROUGH_COPIES, "GIM_CheckAllSameOperandIgnoreCopies", TWO_OPERANDS),
    ROW(STEP_ALL_ONES, "GIM_CheckIsBuildVectorAllOnes", "MI:i"),
    ROW(STEP_ALL_ZEROS, "GIM_CheckIsBuildVectorAllZeros", "MI:i"),
    ROW(STEP_NO_USE, "GIM_CheckHasNoUse", "MI:i"),
    ROW(STEP_ONE_USE, "GIM_CheckHasOneUse", "MI:i"),
    ROW(STEP_HAS_FLAGS, "GIM_MIFlags", "MI:i,N"),
    ROW(STEP_LACKS_FLAGS, "GIM_MIFlagsNot", "MI:i,N"),
    ROW(STEP_ORDERING, "GIM_CheckAtomicOrdering", "MI:i,Order:O"),
    ROW(STEP_ORDERING_AT_LEAST, "GIM_CheckAtomicOrderingOrStrongerThan", "MI:i,Order:O"),
    ROW(STEP_ORDERING_BELOW, "GIM_CheckAtomicOrderingWeakerThan", "MI:i,Order:O"),
    ROW(STEP_MEMORY_SIZE, "GIM_CheckMemorySizeEqualTo", "MI:i,MMO:0,Size:4"),
    ROW(STEP_MEMORY_FILLS_TYPE, "GIM_CheckMemorySizeEqualToLLT", "MI:i,MMO:0,OpIdx:o"),
    ROW(STEP_MEMORY_BELOW_TYPE, "GIM_CheckMemorySizeLessThanLLT", "MI:i,MMO:0,OpIdx:o"),
    ROW(STEP_ADDRESS_SPACE, "GIM_CheckMemoryAddressSpace", "MI:i,MMO:0,A"),
    ROW(STEP_ALIGNMENT, "GIM_CheckMemoryAlignment", "MI:i,MMO:0,MinAlign:b"),
    ROW(STEP_INT_PREDICATE, "GIM_CheckI64ImmPredicate", "MI:i,Predicate:h"),
    ROW(STEP_APINT_PREDICATE, "GIM_CheckAPIntImmPredicate", "MI:i,Predicate:h"),
    ROW(STEP_FLOAT_PREDICATE, "GIM_CheckAPFloatImmPredicate", "MI:i,Predicate:h"),
    ROW(STEP_IMM_PREDICATE, "GIM_CheckImmOperandPredicate", "MI:i,MO:o,Predicate:h"),
    ROW(STEP_LEAF_PREDICATE, "GIM_CheckLeafOperandPredicate", "MI:i,MO:o,Predicate:h"),
    ROW(STEP_INSN_PREDICATE, "GIM_CheckCxxInsnPredicate", "MI:i,FnId:h"),
    ROW(STEP_SIMPLE_PREDICATE, "GIM_CheckSimplePredicate", "h"),
    ROW(STEP_COMPLEX, "GIM_CheckComplexPattern", OPERAND ",Renderer:S,h"),
    ROW(STEP_CAN_REPLACE, "GIM_CheckCanReplaceReg", REPLACEMENT),
    WORDS(STEP_SAFE_TO_FOLD, "GIM_CheckIsSafeToFold", "NumInsns:b", "InsnID:v"),

    SHORT(STEP_COPY, "GIR_Copy", COPIED ",OpIdx:p", "GIR_RootToRootCopy", "OpIdx:p", root_to_root),
    ROW(STEP_COPY_REMAINING, "GIR_CopyRemaining", COPIED ",OpIdx:p"),
    ROW(STEP_COPY_OR_ZERO, "GIR_CopyOrAddZeroReg", COPIED ",OpIdx:p,r"),
    ROW(STEP_COPY_SUBREG, "GIR_CopySubReg", COPIED ",OpIdx:p,SubRegIdx:x"),
    ROW(STEP_COPY_CONSTANT, "GIR_CopyConstantAsSImm", COPIED),
    ROW(STEP_COPY_FLOAT, "GIR_CopyFConstantAsFPImm", COPIED),
    ROW(STEP_ADD_REGISTER, "GIR_AddRegister", "InsnID:i,r,AddRegisterRegFlags:f"),
    SHORT(STEP_ADD_TEMP, "GIR_AddTempRegister", TEMP ",TempRegFlags:f", "GIR_AddSimpleTempRegister",
          TEMP, is_plain_use),
    ROW(STEP_ADD_TEMP_SUBREG, "GIR_AddTempSubRegister", TEMP ",TempRegFlags:f,X"),
    SHORT(STEP_ADD_IMM, "GIR_AddImm", "InsnID:i,Imm:8", "GIR_AddImm8", "InsnID:i,Imm:b", fits_byte),
    SHORT(STEP_ADD_SUBREG_INDEX, "GIR_AddImm", "InsnID:i,SubRegIndex:8", "GIR_AddImm8",
          "InsnID:i,SubRegIndex:b", index_fits_byte),
    ROW(STEP_ADD_CIMM, "GIR_AddCImm", "InsnID:i,Type:t,Imm:8"),
    ROW(STEP_ADD_INTRINSIC, "GIR_AddIntrinsicID", "MI:i,n"),
    ROW(STEP_ADD_COMPLEX, "GIR_ComplexRenderer", "InsnID:i,RendererID:S"),
    ROW(STEP_ADD_COMPLEX_PART, "GIR_ComplexSubOperandRenderer", COMPLEX_PART),
    ROW(STEP_ADD_COMPLEX_SUBREG, "GIR_ComplexSubOperandSubRegRenderer",
        COMPLEX_PART ",SubRegIdx:x"),
    ROW(STEP_RENDER, "GIR_CustomRenderer", "InsnID:i,OldInsnID:j,Renderer:h"),
    ROW(STEP_RENDER_OPERAND, "GIR_CustomOperandRenderer",
        "InsnID:i,OldInsnID:j,OpIdx:p,OperandRenderer:h"),

    SHORT(STEP_BUILD, "GIR_BuildMI", "InsnID:i,Opcode:I", "GIR_BuildRootMI", "Opcode:I", on_root),
    ROW(STEP_MUTATE, "GIR_MutateOpcode", "InsnID:i,RecycleInsnID:j,Opcode:I"),
    ROW(STEP_BUILD_CONSTANT, "GIR_BuildConstant", "TempRegID:s,Val:8"),
    ROW(STEP_MAKE_TEMP, "GIR_MakeTempReg", "TempRegID:s,TypeID:t"),
    WORDS(STEP_IMPLICIT_DEF, "GIR_AddImplicitDef", "InsnID:i,r,d", "InsnID:i,r"),
    ROW(STEP_IMPLICIT_USE, "GIR_AddImplicitUse", "InsnID:i,r"),
    ROW(STEP_MARK_DEAD, "GIR_SetImplicitDefDead", "InsnID:i,OpIdx:o"),
    ROW(STEP_SET_FLAGS, "GIR_SetMIFlags", "InsnID:i,N"),
    ROW(STEP_CLEAR_FLAGS, "GIR_UnsetMIFlags", "InsnID:i,N"),
    ROW(STEP_COPY_FLAGS, "GIR_CopyMIFlags", "InsnID:i,OldInsnID:j"),
    ROW(STEP_MERGE_MEMORY, "GIR_MergeMemOperands", "InsnID:i,M"),
    ROW(STEP_CONSTRAIN_OPERAND, "GIR_ConstrainOperandRC", "InsnID:i,Op:o,C"),
    SHORT(STEP_CONSTRAIN, "GIR_ConstrainSelectedInstOperands", "InsnID:i",
          "GIR_RootConstrainSelectedInstOperands", "", on_root),
    ROW(STEP_REPLACE, "GIR_ReplaceReg", REPLACEMENT),
    ROW(STEP_REPLACE_WITH_TEMP, "GIR_ReplaceRegWithTempReg", "OldInsnID:i,OldOpIdx:o,TempRegID:s"),
    ROW(STEP_ERASE, "GIR_EraseFromParent", "InsnID:i"),
    ROW(STEP_CUSTOM_ACTION, "GIR_DoneWithCustomAction", "Fn:h"),
    ROW(STEP_DONE, "GIR_Done", ""),
};

const StepSpelling *step_spelling(StepKind kind) { return &spellings[kind]; }
