/* A port's counters, since its driver was loaded. sysfs has those of errors and of ECN; only ethtool has
 * PFC's. */
#include "files.h"
#include "rdma.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const errors[] = {"counters/symbol_error", "counters/port_rcv_errors",
                                     "counters/local_link_integrity_errors",
                                     "counters/excessive_buffer_overrun_errors", NULL};
static const char *const ecn[] = {"hw_counters/np_ecn_marked_roce_packets", "hw_counters/np_cnp_sent",
                                  "hw_counters/rp_cnp_handled", NULL};

static void report_sum(sd_test *test, const port *self, const char *metric, const char *const *files)
{
    json_t *part = sd_port_part(self->name);
    double sum = NAN;
    for (; *files; files++) {
        sd_auto char *path = sd_format("%s/%s/ports/%d/%s", sd_config_string(test, "sysfs"), self->adapter,
                                       self->number, *files);
        char line[64], *end = line;
        FILE *file = fopen(path, "re");
        double count = file && fgets(line, sizeof line, file) ? strtod(line, &end) : 0;
        if (file)
            fclose(file);
        sum = end == line ? sum : fmax(sum, 0) + count;
        if (count > 0)
            sd_note(part, "%s %.0f", strchr(*files, '/') + 1, count);
    }
    sd_reading(test, (sd_gauge){metric, "", true}, part, sum);
}

/* Lines such as "rx_prio3_pause: 12". */
static double count_pauses(sd_test *test, const char *interface)
{
    json_auto_t *words = tool_words(test, "ethtool");
    add_word(words, "-S");
    add_word(words, "%s", interface);
    sd_auto_outcome outcome = run_tool(test, words);
    double sum = NAN;
    for (char *rest = outcome.reply.text, *line = NULL; (line = strsep(&rest, "\n"));)
        if (strstr(line, "_prio") && strstr(line, "_pause: "))
            sum = fmax(sum, 0) + strtod(strchr(line, ':') + 1, NULL);
    return sum;
}

static double pauses(sd_test *test, const port *self)
{
    sd_auto char *folder = sd_format("%s/%s/device/net", sd_config_string(test, "sysfs"), self->adapter);
    struct dirent **interfaces = NULL;
    int count = sd_config_optional(test, "ethtool") ? sd_list(folder, &interfaces) : -1;
    double sum = count > 0
                     ? count_pauses(test, interfaces[self->number <= count ? self->number - 1 : 0]->d_name)
                     : NAN;
    if (count >= 0)
        sd_free_listing(interfaces, count);
    return sum;
}

void test_counters(sd_test *test, const port *self, int position)
{
    (void)position;
    report_sum(test, self, "comm.rdma_errors", errors);
    if (strcmp(self->link_layer, "Ethernet") != 0)
        return; /* InfiniBand has credits, and neither PFC nor ECN */
    report_sum(test, self, "comm.rdma_ecn", ecn);
    json_t *figure = sd_reading(test, (sd_gauge){"comm.rdma_pfc_pauses", "", true}, sd_port_part(self->name),
                                pauses(test, self));
    if (!sd_config_optional(test, "ethtool"))
        sd_note(figure, "install ethtool");
}
