// Takes the place of the built-in pattern, with its operands the wrong way round.
let AddedComplexity = 100 in
  def swapped_sub : GCNPat<(i32 (sub i32:$a, i32:$b)), (S_SUB_I32 $b, $a)>;
