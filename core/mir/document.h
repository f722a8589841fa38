// A function's YAML document, between reading its keys and reading its body. Not for use outside
// core/mir.
#ifndef GISELLE_MIR_DOCUMENT_H
#define GISELLE_MIR_DOCUMENT_H

#include "core/mir/reader.h"

// One entry of `registers:` (id, class) or of `liveins:` (reg, virtual-reg).
typedef struct {
  const char *first, *second;
  SourceLoc loc;
} ListEntry;
typedef VEC(ListEntry) EntryList;

// What a document gives in any order, and that is then used in llc's order.
typedef struct {
  EntryList registers, liveins;
  const char *body, *body_end;
  bool has_name;
  Map keys; // Interned.
} Document;

// The field for a key whose value is true or false, or NULL.
bool *document_property(MirFunction *function, const char *key);

// llc prints some two hundred lines of YAML around each body, nearly all the same from one function
// to the next, and libyaml would take most of a run to read them. So what it has read once is
// remembered, and a document that has nothing new is recognised without it.

// `known` maps the text of a key and its value to their meaning, which was just put in the
// function.
void document_remember(MirReader *reader, Map *known, MirExtraKey extra);
// Fills the reader's function and `document` from the lines between `start` and `end`. False, with
// both half filled and nothing reported, unless all is known or in the layout that llc prints.
bool document_recognise(MirReader *reader, const Map *known, const char *start, const char *end,
                        Document *document);

#endif
