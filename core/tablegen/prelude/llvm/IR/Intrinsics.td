// What it takes to declare an intrinsic. The prelude declares none itself.

include "llvm/CodeGen/ValueTypes.td"

class SDNodeProperty;
foreach name = ["Commutative", "Associative", "HasChain", "OutGlue", "InGlue", "OptInGlue",
                "MayStore", "MayLoad", "SideEffect", "MemOperand", "Variadic"] in
  def SDNP#name : SDNodeProperty;

class SDPatternOperator {
  list<SDNodeProperty> Properties = [];
}

class IntrinsicProperty;
foreach name = ["IntrNoMem", "IntrReadMem", "IntrWriteMem", "IntrArgMemOnly",
                "IntrInaccessibleMemOnly", "IntrHasSideEffects", "IntrConvergent",
                "IntrSpeculatable", "IntrWillReturn", "Commutative"] in
  def name : IntrinsicProperty;

// Position 0 is the result.
class AttrIndex<int position> {
  int Value = position;
}
class ArgIndex<int argument> : AttrIndex<!add(argument, 1)>;
class ImmArg<AttrIndex index> : IntrinsicProperty {
  int ArgNo = index.Value;
}

class LLVMType<ValueType type> {
  ValueType VT = type;
  int isAny = type.isOverloaded;
}
class LLVMAnyType<ValueType type> : LLVMType<type>;
class LLVMAnyPointerType : LLVMAnyType<pAny>;
class LLVMQualPointerType<int space> : LLVMType<iPTR> {
  int AddrSpace = space;
}
// The same type as the overloaded one with this number.
class LLVMMatchType<int number> : LLVMType<OtherVT> {
  int Number = number;
}

foreach type = [i1, i8, i16, i32, i64, v2i16, v2i32, v4i32, v2f16] in
  def llvm_#type#_ty : LLVMType<type>;
def llvm_half_ty : LLVMType<f16>;
def llvm_float_ty : LLVMType<f32>;
def llvm_double_ty : LLVMType<f64>;
def llvm_ptr_ty : LLVMQualPointerType<0>;
def llvm_any_ty : LLVMAnyType<Any>;
def llvm_anyint_ty : LLVMAnyType<iAny>;
def llvm_anyfloat_ty : LLVMAnyType<fAny>;
def llvm_anyvector_ty : LLVMAnyType<vAny>;
def llvm_anyptr_ty : LLVMAnyPointerType;

class Intrinsic<list<LLVMType> results, list<LLVMType> parameters = [],
                list<IntrinsicProperty> properties = [], string name = "",
                list<SDNodeProperty> node_properties = []> : SDPatternOperator {
  string LLVMName = name;
  string TargetPrefix = "";
  list<LLVMType> RetTypes = results;
  list<LLVMType> ParamTypes = parameters;
  list<IntrinsicProperty> IntrProperties = properties;
  let Properties = node_properties;
}
