/* Runs a row on rocSHMEM's own tester. It exits with 0 after some faults, so its words count too. */
#include "job.h"
#include "samples.h"

#include <string.h>

enum { MOST_COLUMNS = 8, FIGURES = 3 };

/* Its GB has 2^30 bytes. */
static const double GIBIBYTE = 1.073741824;

typedef struct {
    sh_samples samples;
    size_t banners, rows, size_column, last_size;
    bool empty, no_pointer;
    char *fault;
} reading;

/* A row is numbers alone: the size, in some releases counts, and then latency, bandwidth and rate. */
static void read_row(reading *self, const char *line)
{
    double cells[MOST_COLUMNS];
    size_t count = 0;
    for (char *end = NULL; count < MOST_COLUMNS; line = end, count++) {
        cells[count] = strtod(line, &end);
        if (end == line)
            break;
    }
    if (line[strspn(line, " \t\r\n")] || count <= self->size_column + FIGURES ||
        !(cells[self->size_column] >= 0 && cells[self->size_column] < 1e15))
        return;
    const double *figures = &cells[count - FIGURES];
    self->rows++, self->last_size = (size_t)cells[self->size_column];
    sh_add_sample(&self->samples,
                  (sh_sample){self->last_size, figures[0], figures[1] * GIBIBYTE, figures[2]});
}

static void read_line(void *context, const char *line)
{
    reading *self = context;
    if (!line)
        return;
    self->banners += strstr(line, "Creating Test") != NULL;
    self->empty |= strstr(line, "Empty Test") != NULL;
    self->no_pointer |= strstr(line, "SHMEM_PTR NOT AVAIL") != NULL;
    if (!self->fault &&
        (strcasestr(line, "validation error") || strncmp(line, "error = ", strlen("error = ")) == 0))
        self->fault = sd_format("%.*s", (int)strcspn(line, "\r\n"), line);
    if (strstr(line, "Latency (us)"))
        self->size_column = strstr(line, "Volume") != NULL;
    read_row(self, line);
}

static void conclude(sd_test *test, const reading *self, const sd_outcome *outcome)
{
    sd_auto char *complaint = sd_job_complaint(outcome);
    sd_auto char *place =
        self->rows ? sd_format("after size %zu", self->last_size) : sd_format("before its first size");
    if (!sd_succeeded(outcome))
        sd_fail(test, outcome->ending == SD_TIMED_OUT ? SD_TIMEOUT : SD_GENERIC_ERROR,
                "the tester %s, %s\n%s", outcome->description, place,
                self->fault ? self->fault : complaint + (*complaint != '\0'));
    else if (self->empty)
        sd_waive(test, "the tester ran an Empty Test: this release has none under the number %zu",
                 sd_config_count(test, "test_number"));
    else if (self->no_pointer)
        sd_waive(test, "the tester found that rocshmem_ptr gives no pointer");
    else if (self->fault)
        sd_fail(test, SD_GENERIC_ERROR, "the tester exited with status 0, but said: %s", self->fault);
    else if (self->banners > 1)
        sd_fail(test, SD_SYSTEM_ERROR,
                "%zu of the tester's ranks took themselves for PE 0; set mpiexec to the launcher of its MPI",
                self->banners);
    else if (!self->rows && (!self->banners || sd_config_flag(test, "has_table")))
        sd_fail(test, SD_GENERIC_ERROR, "the tester exited with status 0 without a table%s", complaint);
    else
        sd_checked(test, self->rows + self->banners);
}

void sh_launch_tester(sd_test *test)
{
    reading self = {0};
    sd_command command = {.arguments = sd_config_strings(test, "tester_command"),
                          .timeout = sd_config_number(test, "tester_timeout"),
                          .watch = read_line,
                          .context = &self};
    sd_auto_outcome outcome = sd_run_ranks(test, command, NULL);
    conclude(test, &self, &outcome);
    sh_report_samples(test, &self.samples);
    free(self.fault);
}
