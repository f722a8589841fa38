#include "core/tests/test.h"
#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/store.h"
#include "fuzz/generate/ir_program.h"
#include "fuzz/generate/mutate.h"

#include <glib/gstdio.h>

static void remove_folder(const char *folder) {
  g_auto(GStrv) names = folder_list(folder);
  for (char **name = names; *name; name++) {
    g_autofree char *path = g_build_filename(folder, *name, NULL);
    assert_int_equal(g_remove(path), 0);
  }
  assert_int_equal(g_rmdir(folder), 0);
}

static void assert_whole(const MirFunction *function) {
  assert_false(mir_is_generic(function->blocks.items[0]->last));
  VEC_EACH (info, &function->regs)
    assert_true(info->def || !info->use_count);
}

static void breed_from_corpus(uint32_t families) {
  enum { COUNT = 600, STEPS = 20 };
  Random random = {7};
  Subtarget subtarget = subtarget_configuration(0);
  Breeder *breeder = breeder_new(&(BreederOptions){
      .subtargets = &subtarget, .subtarget_count = 1, .stage = STAGE_IR, .families = families});
  const Generator *generator = breeder_generator(breeder, 0);
  g_autofree char *folder = g_dir_make_tmp("corpus-XXXXXX", NULL);
  Corpus *corpus = corpus_new(folder, breeder);
  Diagnostics diagnostics = {0};
  for (uint32_t i = 0; i < COUNT; i++) {
    Sample sample = {0, breeder_generate(breeder, &random, 0)};
    ir_program_finish(generator, &random, sample.function, false, 30);
    assert_true(corpus_offer(corpus, &sample, &(Features){1, {i}}, NULL, &diagnostics));
    mir_function_free(sample.function);
  }
  unsigned picked = 0;
  for (int i = 0; i < 2 * COUNT; i++) {
    Sample sample = {0, corpus_pick(corpus, &random, 0)};
    if (!sample.function)
      continue;
    picked++;
    for (int step = 0; step < STEPS; step++) {
      assert_whole(sample.function);
      mutate_function(generator, &random, sample.function);
    }
    mir_function_free(sample.function);
  }
  assert_true(picked > COUNT);
  corpus_free(corpus);
  breeder_free(breeder);
  remove_folder(folder);
}

static void programs_from_the_corpus_stay_whole_under_mutation(void **state) {
  (void)state;
  breed_from_corpus(FAMILIES_ALL);
  // A cmpxchg, which is rare among all operations, is an access with two results.
  breed_from_corpus(FAMILY_ADD | FAMILY_ATOMIC);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(programs_from_the_corpus_stay_whole_under_mutation),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
