#include "cli/compiler/own_target.h"

#include <glib.h>

SubtargetStatus own_subtarget(Subtarget *subtarget, const IrFunction *own, const char *cpu,
                              const char *triple, const char *mattr,
                              char error[SUBTARGET_TEXT_SIZE]) {
  cpu = own && own->cpu && *own->cpu ? own->cpu : cpu;
  g_autoptr(GString) features =
      g_string_new(triple && strstr(triple, "amdhsa") ? "+unaligned-access-mode" : "");
  // Front ends list features that no instruction's meaning depends on, and new ones each release.
  g_auto(GStrv) listed = g_strsplit(own && own->features ? own->features : "", ",", -1);
  for (char **feature = listed; *feature; feature++)
    if (strstr(*feature, "wavefrontsize") ||
        subtarget_init(subtarget, cpu, *feature, error) == SUBTARGET_OK)
      g_string_append_printf(features, ",%s", *feature);
  g_string_append_printf(features, ",%s", mattr ? mattr : "");
  return subtarget_init(subtarget, cpu, features->str, error);
}

static bool changes_nothing(const IrFunction *own, const char *cpu, const char *triple,
                            const char *feature) {
  Subtarget plain, edited;
  char error[SUBTARGET_TEXT_SIZE];
  return own_subtarget(&plain, own, cpu, triple, NULL, error) == SUBTARGET_OK &&
         own_subtarget(&edited, own, cpu, triple, feature, error) == SUBTARGET_OK &&
         subtarget_equal(&plain, &edited);
}

bool own_has_feature(const IrFunction *own, const char *cpu, const char *triple,
                     const char *feature) {
  const char *name = feature + strspn(feature, "+-");
  g_autofree char *wanted = g_strconcat(*feature == '-' ? "-" : "+", name, NULL);
  g_autofree char *opposite = g_strconcat(*feature == '-' ? "+" : "-", name, NULL);
  g_auto(GStrv) listed = g_strsplit(own->features, ",", -1);
  // The CPU's default is known only for a feature that is modelled.
  return g_strv_contains((const char *const *)listed, wanted) ||
         (changes_nothing(own, cpu, triple, wanted) &&
          (strstr(name, "wavefrontsize") || !changes_nothing(own, cpu, triple, opposite)));
}
