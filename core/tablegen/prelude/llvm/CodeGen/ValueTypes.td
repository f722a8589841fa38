// The types of values in patterns: those that AMDGPU registers hold, and the special ones.

class ValueType<int size, string spelling = NAME> {
  string Namespace = "MVT";
  string LLVMName = spelling;
  int Size = size;
  int nElem = 1;
  ValueType ElementType;
  bit isOverloaded = false;
  bit isInteger = false;
  bit isFP = false;
  bit isVector = false;
  bit isScalable = false;
  bit isNormalValueType = true;
}

class PtrValueType<ValueType carrier, int space> : ValueType<carrier.Size, carrier.LLVMName> {
  int AddrSpace = space;
}

class VTVec<int count, ValueType element> : ValueType<!mul(count, element.Size), NAME> {
  let nElem = count;
  let ElementType = element;
  let isVector = true;
  let isInteger = element.isInteger;
  let isFP = element.isFP;
}

def OtherVT : ValueType<0, "Other">;

foreach size = [1, 8, 16, 32, 64, 128] in
  let isInteger = true in def i#size : ValueType<size>;

let isFP = true in {
  def bf16 : ValueType<16>;
  foreach size = [16, 32, 64] in
    def f#size : ValueType<size>;
}

foreach element = [i1, i8, i16, i32, i64, f16, bf16, f32, f64] in
  foreach count = !if(!eq(element.Size, 32), [2, 3, 4, 8, 16], [2, 4, 8]) in
    def v#count#element : VTVec<count, element>;

def Glue : ValueType<0>;
def isVoid : ValueType<0>;
def untyped : ValueType<8, "Untyped">;

let isNormalValueType = false in {
  def iPTR : ValueType<0>;
  foreach name = ["pAny", "vAny", "fAny", "iAny", "Any"] in
    let isOverloaded = true in def name : ValueType<0>;
}
