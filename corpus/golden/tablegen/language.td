// Every statement and operator, folded and pending. corpus/llvm/tablegen.test holds the whole
// output to llvm-tblgen's.
// RUN: giselle emit %s -DEXTRA | FileCheck %s

def op;
def other;
class Base;
class Derived : Base;
def first : Derived;
def second : Base;

// CHECK-LABEL: class Operators<
// CHECK: list<int> Slice = Operators:l{{\[\[}}0, Operators:n]];
// CHECK: int Total = !foldl(0, Operators:l, sum, x, !add(sum, !add(x, 1)));
// CHECK: bits<2> Low = { !cast<bits<2>>(Operators:n){1}, !cast<bits<2>>(Operators:n){0} };
class Operators<int n, list<int> l, dag d, string s, Base r, bits<4> b = 0b1010, bit f = true> {
  int Element = l[n];
  list<int> Slice = l[0, n];
  list<int> Reversed = l[2...n] # l[1-0];
  list<int> Ranges = !listconcat(!range(n), !range(l), !range(9, n, -4));
  int Total = !foldl(0, l, sum, x, !add(sum, x, 1));
  list<int> Mapped = !foreach(x, !filter(y, l, !gt(y, 4)), !mul(x, 2));
  list<int> Flat = !listremove(!listflatten([!tail(l), !listsplat(!head(l), 2)]), [5]);
  list<int> Numbers = [!sub(n, 3), !div(-7, 2), !shl(n, 63), !sra(-8, n), !srl(-8, 60),
                       !logtwo(9), !xor(n, b), !and(b, 3), !or(n, 8), !size(d), !find(s, "l")];
  list<bit> Tests = [!eq(s, "Hello"), !ne(r, first), !lt(s, "I"), !le(n, 1), !ge(n, 2), !not(f),
                     !empty(l), !isa<Derived>(r), !exists<Base>(s), !match(s, "^H.*o$"),
                     !initialized(r)];
  string Text = !toupper(!substr(s, 1, 3)) # !tolower(s) # n # r # !subst("l", "L", s) #
                !interleave(l, "-") # !repr(d);
  dag Joined = !con(d, (op:$name 1:$one), !dag(op, l, ?));
  dag Edited = !setdagopname(!setdagname(!setdagarg(!setdagop(d, other), "a", 9), 1, "c"), s);
  dag Swapped = !foreach(x, (op first, (op r)), !subst(op, other, x));
  int Argument = !getdagarg<int>(d, "a");
  list<string> Names = [!getdagname(d, 1), !getdagopname(Joined), !cast<string>(!getdagop(d))];
  list<Base> Found = !instances<Base>("^f|^s");
  Base Named = !cast<Base>(!cond(!eq(n, 0): "first", f: "second"));
  bits<2> Low = n;
  bits<6> Wide = {b, f, b{1}};
  code Body = [{ return 1; }];
}

class Factorial<int n> {
  int value = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.value));
}

// An anonymous def in a multiclass is renumbered each time, and NAME follows it.
class Knows { string Own = NAME; }
multiclass Inner<int n> {
  def _plain : Knows { int N = n; }
  def pre#NAME;
  def : Knows;
}
multiclass Outer<list<int> sizes, bit extra = false> : Inner<0> {
  foreach size = sizes in
    defm _#size : Inner<!add(size, 1)>;
  if extra then
    def _extra;
  else {
    defvar label = "none";
    def _#label;
  }
  assert !lt(!size(sizes), 3), "too many sizes";
}

deftype Word = bits<8>;
class Encoding {
  field Word Inst;
  bits<3> reg;
  let Inst{7...5} = reg;
  let Inst{0, 1} = 0b10;
}

defset list<Knows> Known = {
  def k0 : Knows;
  def k1 : Knows;
}

defm m : Outer<[4, 8], extra = true>, Base;
defm : Outer<[]>;
let Inst<4-2> = 5 in def encoded : Encoding;
foreach i = {1, 3...4} in
  def 8bit#i { int F = Factorial<i>.value; list<Knows> All = Known; }

#ifdef EXTRA
def folded : Operators<1, [4, 5, 6], (op 7:$a, first:$b), "Hello", first>;
#else
def missing;
#endif

// CHECK-LABEL: Defs
// CHECK: def 8bit4 {
// CHECK-NEXT: int F = 24;
// CHECK-NEXT: list<Knows> All = [k0, k1];
// CHECK: def encoded {
// CHECK-NEXT: field bits<8> Inst = { reg{2}, reg{1}, reg{0}, 1, 0, 1, 0, 1 };
// CHECK: def folded {
// CHECK-NEXT: int Element = 5;
// CHECK-NEXT: list<int> Slice = [4, 5];
// CHECK-NEXT: list<int> Reversed = [6, 5, 5, 4];
// CHECK-NEXT: list<int> Ranges = [0, 0, 1, 2, 9, 5];
// CHECK-NEXT: int Total = 18;
// CHECK-NEXT: list<int> Mapped = [10, 12];
// CHECK-NEXT: list<int> Flat = [6, 4, 4];
// CHECK-NEXT: list<int> Numbers = [-2, -3, -9223372036854775808, -4, 15, 3, 11, 2, 9, 2, 2];
// CHECK-NEXT: list<bit> Tests = [1, 0, 1, 1, 0, 0, 0, 1, 0, 1, 1];
// CHECK-NEXT: string Text = "ELLhello1firstHeLLo4-5-6(op 7:$a, first:$b)";
// CHECK-NEXT: dag Joined = (op:$name 7:$a, first:$b, 1:$one, 4, 5, 6);
// CHECK-NEXT: dag Edited = (other:$Hello 9:$a, first:$c);
// CHECK: list<Base> Found = [first, second];
// CHECK-NEXT: Base Named = second;
// CHECK: def m_8_plain { // Knows Base
// CHECK-NEXT: string Own = "m_8_plain";
// CHECK-NEXT: int N = 9;
// CHECK: def m_extra
// CHECK-NOT: missing
// CHECK: def prem_4
