#include "fuzz/generate/breeder.h"

#include "fuzz/generate/forms.h"

#include <stdlib.h>

typedef struct {
  Subtarget subtarget;
  Generator *generator;
  const char *comment; // With its newline.
} Configuration;

struct Breeder {
  Arena arena;
  Configuration *configurations;
  size_t count;
};

void subtarget_print_options(Text *out, const Subtarget *subtarget) {
  char attributes[SUBTARGET_TEXT_SIZE];
  subtarget_attributes(subtarget, attributes);
  text_printf(out, "-mcpu=%s%s%s", subtarget->cpu, attributes[0] ? " -mattr=" : "", attributes);
}

Breeder *breeder_new(const BreederOptions *options) {
  Breeder *breeder = checked_calloc(1, sizeof *breeder);
  breeder->count = options->subtargets ? options->subtarget_count : subtarget_configuration_count();
  breeder->configurations = ARENA_ARRAY(&breeder->arena, Configuration, breeder->count);
  for (size_t i = 0; i < breeder->count; i++) {
    Configuration *item = &breeder->configurations[i];
    item->subtarget = options->subtargets ? options->subtargets[i] : subtarget_configuration(i);
    item->generator = generator_new(&item->subtarget, options->stage, options->families);
    if (options->rules)
      generator_add_rules(item->generator, options->rules, options->legal_only);
    if (options->more_rules)
      generator_add_rules(item->generator, options->more_rules, options->legal_only);
    Text comment = {0};
    text_append(&comment, "# ");
    subtarget_print_options(&comment, &item->subtarget);
    text_append_char(&comment, '\n');
    item->comment = text_finish(&comment, &breeder->arena);
  }
  return breeder;
}

void breeder_free(Breeder *breeder) {
  if (!breeder)
    return;
  for (size_t i = 0; i < breeder->count; i++)
    generator_free(breeder->configurations[i].generator);
  arena_free(&breeder->arena);
  free(breeder);
}

size_t breeder_subtarget_count(const Breeder *breeder) { return breeder->count; }

const Subtarget *breeder_subtarget(const Breeder *breeder, size_t index) {
  return &breeder->configurations[index].subtarget;
}

const Generator *breeder_generator(const Breeder *breeder, size_t subtarget) {
  return breeder->configurations[subtarget].generator;
}

MirFunction *breeder_generate(const Breeder *breeder, Random *random, size_t subtarget) {
  const Generator *generator = breeder_generator(breeder, subtarget);
  const TableRule *rule = random_chance(random, generator->stage == STAGE_IR ? 12 : 40)
                              ? generator_some_rule(generator, random)
                              : NULL;
  MirFunction *function = rule ? generate_from_rule(generator, random, "f", rule) : NULL;
  if (!function && generator->stage == STAGE_IR && random_chance(random, 3))
    return generate_function(generator, random, "f", 30 + random_below(random, 70));
  if (!function && generator->stage == STAGE_IR && random_chance(random, 15)) {
    function = generate_function(generator, random, "f", 2 + random_below(random, 5));
    mutate_unroll(generator, random, function);
  }
  if (!function)
    return generate_function(generator, random, "f",
                             2 + random_below(random, 4 + random_below(random, 16)));
  while (random_chance(random, 35))
    mutate_function(generator, random, function);
  return function;
}

void breeder_mutate(const Breeder *breeder, Random *random, Sample *sample, const Sample *donor,
                    bool may_move) {
  size_t other = may_move ? random_below(random, (uint32_t)breeder->count) : sample->subtarget;
  if (other != sample->subtarget && random_chance(random, 10) &&
      mutate_is_legal(breeder_generator(breeder, other), sample->function)) {
    sample->subtarget = other;
    return;
  }
  const Generator *generator = breeder_generator(breeder, sample->subtarget);
  // A user's seed may be larger than what is generated.
  uint32_t most = sample->function->regs.count > MAX_SAMPLE_SIZE ? MAX_SEED_SIZE : MAX_SAMPLE_SIZE;
  bool renews = !donor && random_chance(random, 20);
  if (donor &&
      (donor->subtarget == sample->subtarget || mutate_is_legal(generator, donor->function)))
    mutate_cross(generator, random, sample->function, donor->function);
  else if (!renews)
    mutate_function(generator, random, sample->function);
  if (renews || sample->function->regs.count > most) {
    mir_function_free(sample->function);
    *sample = (Sample){other, breeder_generate(breeder, random, other)};
  }
}

void sample_print(Text *out, const Breeder *breeder, const Sample *sample) {
  text_append(out, breeder->configurations[sample->subtarget].comment);
  mir_print_function(out, sample->function);
}

// The word after `option` in the line, or NULL.
static const char *option_value(Arena *arena, const char *line, const char *option) {
  const char *found = strstr(line, option);
  return found
             ? arena_strndup(arena, found + strlen(option), strcspn(found + strlen(option), " \t"))
             : NULL;
}

static bool find_subtarget(const Breeder *breeder, MirModule *module, size_t *index) {
  const char *text = module->file->text;
  for (*index = 0; *index < breeder->count; ++*index)
    if (string_starts_with(text, breeder->configurations[*index].comment))
      return true;
  const char *line = arena_strndup(&module->arena, text, strcspn(text, "\n"));
  const char *cpu = option_value(&module->arena, line, "-mcpu=");
  *index = 0;
  if (!cpu)
    return true;
  Subtarget subtarget;
  char error[SUBTARGET_TEXT_SIZE];
  if (subtarget_init(&subtarget, cpu, option_value(&module->arena, line, "-mattr="), error))
    return false;
  while (*index < breeder->count &&
         !subtarget_equal(&subtarget, breeder_subtarget(breeder, *index)))
    ++*index;
  return *index < breeder->count;
}

bool sample_read(const Breeder *breeder, const char *text, size_t length, Sample *sample) {
  Diagnostics ignored = {0};
  MirModule *module = mir_read_text("sample.mir", text, length, &ignored);
  diag_free(&ignored);
  bool usable = module && module->functions.count == 1 &&
                find_subtarget(breeder, module, &sample->subtarget) &&
                mutate_accepts_path(breeder_generator(breeder, sample->subtarget),
                                    module->functions.items[0]);
  if (usable)
    sample->function = function_detach(module->functions.items[0]);
  mir_module_free(module);
  return usable;
}
