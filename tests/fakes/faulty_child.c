/* Commits the fault that it is told to in a child whose output and status nobody reads, and exits with 0. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (fork() != 0)
        return wait(NULL) < 0;
    close(STDERR_FILENO);
    volatile int number = INT_MAX;
    char *volatile block = malloc(1);
    if (strcmp(argv[1], "signed integer overflow") == 0)
        number += argc;
    if (strcmp(argv[1], "heap-buffer-overflow") == 0)
        block[argc] = 0;
    if (strcmp(argv[1], "detected memory leaks") == 0)
        for (int i = 0; i < 100; i++)
            block = malloc(1); /* NOLINT(clang-analyzer-unix.Malloc) */
    free(block);
    return number == 0;
}
