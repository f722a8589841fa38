// x - (x - y) is y.
def wrong : GICombineRule<(defs root:$d), (match (G_SUB $d, $x, $t), (G_SUB $t, $x, $y)),
                          (apply (GIReplaceReg $d, $x))>;
