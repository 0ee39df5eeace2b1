/*
 * The executable part of a stand-in k0s. A script is appended to it, then a trailer: the script's offset
 * and the version. It runs the script as a child, so that /proc shows the service as it shows real k0s.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRAILER_BYTES 96

static pid_t child;

static void forward(int number) { kill(child, number); }

static void run_script(int self, off_t start, off_t end, int argc, char **argv) {
  char path[32];
  char **arguments = calloc(argc + 4, sizeof *arguments);
  int script = memfd_create("script", 0);
  sendfile(script, self, &start, end - start);
  sprintf(path, "/proc/self/fd/%d", script);
  arguments[0] = "/usr/lib/sandbox/node";
  arguments[1] = "--preserve-symlinks-main";
  arguments[2] = path;
  memcpy(arguments + 3, argv + 1, (argc - 1) * sizeof *argv);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  execv(arguments[0], arguments);
  perror("The stand-in for k0s runs only on a sandbox host");
  _exit(127);
}

int main(int argc, char **argv) {
  char trailer[TRAILER_BYTES + 1] = {0}, version[TRAILER_BYTES];
  long start;
  int status;
  int self = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  off_t end = lseek(self, -TRAILER_BYTES, SEEK_END);
  if (read(self, trailer, TRAILER_BYTES) < 0 || sscanf(trailer, "%ld %s", &start, version) != 2) {
    fputs("This stand-in for k0s is damaged\n", stderr);
    return 126;
  }
  /* Every observation asks this, so it does not wait for Node. */
  if (argc == 2 && strcmp(argv[1], "version") == 0) return puts(version) < 0;

  child = fork();
  if (child == 0) run_script(self, start, end, argc, argv);
  signal(SIGTERM, forward);
  signal(SIGINT, forward);
  if (child < 0 || waitpid(child, &status, 0) < 0) return 1;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
