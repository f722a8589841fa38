// The instructions that are read at every start.
include "InstrFormats.td"
include "ScalarInstrs.td"
include "VectorInstrs.td"
include "Vector16Instrs.td"
