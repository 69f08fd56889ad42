#include "descendants.h"
#include "text.h"

#include <dirent.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Children from before our first one, such as the `tee` of `shakedown run > >(tee log)`. */
static pid_t inherited[64];
static size_t inherited_count;

static pid_t parent_of(pid_t process)
{
    sd_auto char *path = sd_format("/proc/%d/stat", (int)process);
    char line[256] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    size_t length = fread(line, 1, sizeof line - 1, file);
    fclose(file);

    /* "pid (name) state parent …", where the name may hold any character. */
    const char *name_end = memrchr(line, ')', length);
    return name_end ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

static int visit_children(bool (*visit)(pid_t child, int signal), int signal)
{
    siginfo_t ignored;
    if (waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) != 0)
        return 0;

    int count = 0;
    DIR *processes = opendir("/proc");
    if (!processes)
        return 0;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0 && parent_of(process) == getpid())
            count += visit(process, signal);
    }
    closedir(processes);
    return count;
}

static bool remember(pid_t child, int signal)
{
    (void)signal;
    if (inherited_count < sizeof inherited / sizeof *inherited)
        inherited[inherited_count++] = child;
    return true;
}

static bool signal_if_ours(pid_t child, int signal)
{
    for (size_t i = 0; i < inherited_count; i++)
        if (inherited[i] == child)
            return false;
    kill(child, signal);
    return true;
}

void sd_adopt_descendants(void)
{
    static bool adopting;
    if (adopting)
        return;
    adopting = true;
    visit_children(remember, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

int sd_signal_children(int signal)
{
    return visit_children(signal_if_ours, signal);
}
