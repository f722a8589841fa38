// What C++ that cannot be read is taken to do. See docs/rules.md.
#ifndef GISELLE_CONTRACT_TD
#define GISELLE_CONTRACT_TD

include "Semantics.td"

// A function in a file beside the subject's own, with the pin of its text.
class CxxFunction<string file, string function, string pin> {
  string File = file;
  string Function = function;
  string Pin = pin;
}

// `subject` names a fragment, transform or complex pattern, or a class of them. The contract holds
// only while the subject's C++ has this `pin`, and each of `Functions` has its own.
//
//   fragment:        reads $value and $op0, $op1...; binds $holds
//   transform:       reads $value; binds $result
//   complex pattern: reads or binds $op0, $op1...; binds $value, and perhaps $holds
//
// docs/rules.md lists what else any of them may read.
class Contract<string subject, string pin, list<dag> body> : Semantics<"contract " # NAME, body> {
  string Subject = subject;
  string Pin = pin;
  list<CxxFunction> Functions = [];
  int Cases = 1;    // The body may read $case, which counts from 0.
  bit GivesConstants = false; // The operands that it binds are immediates, of whatever width.
  bit Exact = true; // If not, it admits more than the C++, and a counterexample proves nothing.
}

// The C++ called `name`, a subject or a method, still keeps with the pin `new` the contracts that were
// written for `old`. `giselle verify --repin` writes these.
class Repin<string name, string old, string new> {
  string Name = name;
  string Old = old;
  string New = new;
}

#endif
