// Finding and opening the files to read, on disk or embedded in the program.
#include "core/tablegen/lexer.h"

#include <sys/stat.h>

static void enter(Lexer *lexer, const SourceFile *file, const EmbeddedFile *folder,
                  SourceLoc from) {
  if (!file)
    td_give_up(lexer->td);
  if (from.file)
    VEC_PUSH(&lexer->td->arena, &lexer->includers, lexer->current);
  lexer->current = (OpenFile){file, folder, file->text, from, lexer->conditionals.count};
}

static const EmbeddedFile *find_embedded(const EmbeddedFile *folder, const char *path) {
  for (; folder && folder->path; folder++)
    if (string_equal(folder->path, path))
      return folder;
  return NULL;
}

// True if the folder has the file, though it is only entered the first time.
static bool try_embedded(Lexer *lexer, const EmbeddedFile *folder, const char *path,
                         SourceLoc from) {
  TdRecords *td = lexer->td;
  const EmbeddedFile *entry = find_embedded(folder, path);
  if (!entry || map_get_ptr(&td->embedded_sources, entry))
    return entry != NULL;
  const char *shown = arena_printf(&td->arena, "<built-in>/%s", path);
  const SourceFile *file =
      source_from_bytes(&td->arena, shown, entry->text, strlen(entry->text), td->diagnostics);
  enter(lexer, file, folder, from);
  map_put_ptr(&td->arena, &td->embedded_sources, entry, entry);
  map_put_ptr(&td->arena, &td->embedded_sources, file, file);
  map_put(&td->arena, &lexer->embedded_paths, entry->path, entry);
  return true;
}

static const char *text_instead(const Lexer *lexer, const char *path) {
  const TdOptions *options = lexer->options;
  return options->read_instead ? options->read_instead(options->context, path) : NULL;
}

static const SourceFile *read_disk_file(Lexer *lexer, const char *path, const char *instead) {
  TdRecords *td = lexer->td;
  return instead ? source_from_bytes(&td->arena, path, instead, strlen(instead), td->diagnostics)
                 : source_read(&td->arena, path, td->diagnostics);
}

static bool try_disk(Lexer *lexer, const char *path, SourceLoc from) {
  TdRecords *td = lexer->td;
  const SourceFile *file = map_get(&lexer->disk_files, path);
  if (!file) {
    struct stat status;
    const char *instead = text_instead(lexer, path);
    if (!instead && (stat(path, &status) != 0 || !S_ISREG(status.st_mode)))
      return false;
    // A file that is called "-" is not standard input.
    file = read_disk_file(lexer, string_equal(path, "-") ? "./-" : path, instead);
    map_put(&td->arena, &lexer->disk_files, path, file);
  }
  enter(lexer, file, NULL, from);
  return true;
}

static const char *beside_current(Lexer *lexer, const char *path) {
  const char *current = lexer->current.file->path;
  if (lexer->current.folder)
    current = strchr(current, '/') + 1;
  const char *slash = strrchr(current, '/');
  return slash ? arena_printf(&lexer->td->arena, "%.*s/%s", (int)(slash - current), current, path)
               : path;
}

static bool search_disk(Lexer *lexer, const char *path, SourceLoc from) {
  if (try_disk(lexer, path, from))
    return true;
  if (*path == '/')
    return false;
  for (size_t i = 0; i < lexer->options->include_dir_count; i++) {
    const char *folder = lexer->options->include_dirs[i];
    const char *separator = !*folder || string_ends_with(folder, "/") ? "" : "/";
    if (try_disk(lexer, arena_printf(&lexer->td->arena, "%s%s%s", folder, separator, path), from))
      return true;
  }
  return try_disk(lexer, beside_current(lexer, path), from);
}

static bool search_embedded(Lexer *lexer, const char *path, SourceLoc from) {
  const EmbeddedFile *own = lexer->current.folder;
  if (own && (try_embedded(lexer, own, path, from) ||
              try_embedded(lexer, own, beside_current(lexer, path), from)))
    return true;
  for (size_t i = 0; i < lexer->options->input_count; i++)
    if (try_embedded(lexer, lexer->options->inputs[i].folder, path, from))
      return true;
  return try_embedded(lexer, embedded_prelude, path, from);
}

void td_include(Lexer *lexer, const char *path, SourceLoc loc) {
  TdRecords *td = lexer->td;
  td_spend(td, 256);
  if (lexer->includers.count >= TD_MAX_INCLUDE_DEPTH)
    td_fail(td, loc, "includes nest deeper than the limit of %d: is '%s' in a cycle?",
            TD_MAX_INCLUDE_DEPTH, path);
  bool may_use_disk =
      !lexer->current.folder && !lexer->options->no_disk && !map_get(&lexer->embedded_paths, path);
  if (!(may_use_disk && search_disk(lexer, path, loc)) && !search_embedded(lexer, path, loc))
    td_fail(td, loc, "could not find include file '%s'; name its folder with -I", path);
}

bool td_open_input(Lexer *lexer, const TdInput *input) {
  TdRecords *td = lexer->td;
  SourceLoc nowhere = {0};
  lexer->current = (OpenFile){0};
  if (input->folder) {
    if (!try_embedded(lexer, input->folder, input->path, nowhere))
      td_fail(td, nowhere, "there is no built-in file '%s'", input->path);
  } else if (input->text) {
    enter(lexer,
          source_from_bytes(&td->arena, input->path, input->text, input->length, td->diagnostics),
          NULL, nowhere);
  } else {
    enter(lexer, read_disk_file(lexer, input->path, text_instead(lexer, input->path)), NULL,
          nowhere);
  }
  return lexer->current.file != NULL;
}
