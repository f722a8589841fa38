include "swapped.td"

// Needs three instructions and one constant, so it shows far more rarely than the other.
let AddedComplexity = 100 in
  def rare : GCNPat<(i32 (umin (mulhs i32:$a, (ctpop i32:$b)), (i32 1234567))),
                    (V_MAX_U32_e64 $a, $b)>;
