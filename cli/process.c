#include "cli/process.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OUTPUT_BYTES = 1 << 30 };

// In a group of its own, so that a wrapper script's children can be ended with it, and so that
// Ctrl-C does not look like its crash. It must then not outlive this process.
static void prepare_child(void *unused) {
  (void)unused;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){MAX_OUTPUT_BYTES, MAX_OUTPUT_BYTES});
}

typedef struct {
  GPid pid;
  bool ended, timed_out;
  int wait_status;
} Child;

static void note_end(GPid pid, int wait_status, void *data) {
  (void)pid;
  Child *child = data;
  child->ended = true;
  child->wait_status = wait_status;
}

// SIGABRT comes first, on which LLVM says what it was working on.
static gboolean end_child(void *data) {
  Child *child = data;
  if (child->ended)
    return G_SOURCE_REMOVE;
  kill(-child->pid, child->timed_out ? SIGKILL : SIGABRT);
  child->timed_out = true;
  return G_SOURCE_CONTINUE;
}

static void wait_for(Child *child, double seconds) {
  g_autoptr(GMainContext) context = g_main_context_new();
  g_autoptr(GSource) watch = g_child_watch_source_new(child->pid);
  g_autoptr(GSource) timer = g_timeout_source_new((guint)MIN(seconds * 1000, G_MAXINT));
  g_source_set_callback(watch, G_SOURCE_FUNC(note_end), child, NULL);
  g_source_set_callback(timer, end_child, child, NULL);
  g_source_attach(watch, context);
  if (seconds > 0)
    g_source_attach(timer, context);
  while (!child->ended)
    g_main_context_iteration(context, TRUE);
  if (child->timed_out)
    kill(-child->pid, SIGKILL);
}

static bool write_all(int file, const Text *text) {
  for (size_t done = 0; done < text->length;) {
    ssize_t count = pwrite(file, text->bytes + done, text->length - done, (off_t)done);
    if (count <= 0)
      return false;
    done += (size_t)count;
  }
  return true;
}

static void read_all(int file, Text *text) {
  char block[1 << 16];
  for (ssize_t count; (count = pread(file, block, sizeof block, (off_t)text->length)) > 0;)
    text_append_n(text, block, (size_t)count);
}

static void run_on_files(const char *const *arguments, const int files[3], double seconds,
                         ProcessResult *result) {
  // Symbolizing one crash takes LLVM seconds.
  g_auto(GStrv) environment =
      g_environ_setenv(g_get_environ(), "LLVM_DISABLE_SYMBOLIZATION", "1", FALSE);
  g_autoptr(GError) error = NULL;
  Child child = {0};
  if (!g_spawn_async_with_fds(NULL, (char **)arguments, environment,
                              G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare_child, NULL,
                              &child.pid, files[0], files[1], files[2], &error)) {
    result->start_error = g_strdup(error->message);
    return;
  }
  wait_for(&child, seconds);
  result->timed_out = child.timed_out;
  result->signal = WIFSIGNALED(child.wait_status) ? WTERMSIG(child.wait_status) : 0;
  result->status = WIFEXITED(child.wait_status) ? WEXITSTATUS(child.wait_status) : -1;
  read_all(files[1], &result->output);
  read_all(files[2], &result->log);
}

// Files in memory, unlike pipes, cannot fill up or break, and work on a full disk.
ProcessResult process_run(const char *const *arguments, const Text *input, double seconds) {
  ProcessResult result = {.status = -1};
  int files[3];
  for (size_t i = 0; i < COUNT_OF(files); i++)
    files[i] = memfd_create("giselle", MFD_CLOEXEC);
  if (files[0] < 0 || files[1] < 0 || files[2] < 0 || !write_all(files[0], input))
    result.start_error = g_strdup(g_strerror(errno));
  else
    run_on_files(arguments, files, seconds, &result);
  for (size_t i = 0; i < COUNT_OF(files); i++)
    if (files[i] >= 0)
      close(files[i]);
  return result;
}

void process_result_free(ProcessResult *result) {
  g_free(result->start_error);
  text_free(&result->output);
  text_free(&result->log);
}
