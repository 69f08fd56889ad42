/* ib_write_bw, ib_read_bw, ib_write_lat and ib_read_lat. */
#include "rdma.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { MOST_TRIES = 3 };

/* The position among a row's numbers of the column called `heading`. Headings have spaces of their own, but
 * the first two start with # and every later one has its unit in brackets. */
static int column_of(const char *header, const char *heading)
{
    const char *found = strstr(header, heading);
    int column = 0;
    for (const char *at = header; found && at < found; at++)
        column += *at == '#' || *at == ']';
    return found ? column : -1;
}

/* Warnings may stand between the header and its row. */
static double read_table(const char *output, const char *heading, size_t bytes)
{
    const char *start = strstr(output, "#bytes");
    sd_auto char *copy = sd_format("%s", start ? start : "");
    char *rest = copy;
    int column = column_of(strsep(&rest, "\n"), heading);
    for (char *line = NULL; column > 0 && (line = strsep(&rest, "\n"));) {
        char *end = line;
        double value = strtod(line, &end);
        if (end == line || value != (double)bytes)
            continue;
        for (int i = 0; i < column && !isnan(value); i++) {
            line = end;
            value = strtod(line, &end);
            value = end == line ? NAN : value;
        }
        return value > 0 ? value : NAN;
    }
    return NAN;
}

/* In GB/s. What perftest calls MB is MiB. */
static double read_bandwidth(const char *output, size_t bytes)
{
    double mebibytes = fmax(read_table(output, "BW average[MB/sec]", bytes),
                            read_table(output, "BW average[MiB/sec]", bytes));
    return fmax(read_table(output, "BW average[Gb/sec]", bytes) / 8, mebibytes * 1048576 / 1e9);
}

static json_t *server_words(sd_test *test, const port *self, int tcp_port)
{
    json_t *words = tool_words(test, "perftest");
    const struct {
        const char *flag;
        size_t value;
    } options[] = {{"-i", (size_t)self->number},
                   {"-s", sd_config_size(test, "bytes")},
                   {"-n", sd_config_size(test, "ib_iterations")},
                   {"-p", (size_t)tcp_port}};
    if (*self->adapter) {
        add_word(words, "-d");
        add_word(words, "%s", self->adapter);
    }
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        add_word(words, "%s", options[i].flag);
        add_word(words, "%zu", options[i].value);
    }
    add_word(words, "-F");
    return words;
}

static bool found_no_server(const sd_outcome *outcome)
{
    return !sd_succeeded(outcome) && (strstr(outcome->output.text, "Couldn't connect") ||
                                      strstr(outcome->reply.text, "Couldn't connect"));
}

/* The other node may be some tests behind, and our own server may be slow to start. */
static sd_outcome run_client(sd_test *test, const json_t *server, const json_t *client, int tcp_port)
{
    double deadline = sd_seconds() + sd_config_number(test, "timeout_sec");
    for (int tries = 1;; tries++) {
        sd_outcome outcome =
            server ? run_with_server(test, server, client, tcp_port, tries * tries) : run_tool(test, client);
        if (!found_no_server(&outcome) || sd_seconds() > deadline || (server && tries == MOST_TRIES))
            return outcome;
        sd_free_outcome(&outcome);
        sleep(!server);
    }
}

static void report(sd_test *test, const port *self, bool latency, double value)
{
    sd_gauge gauge = latency ? (sd_gauge){"comm.rdma_latency", "us", true}
                             : (sd_gauge){"comm.rdma_bandwidth", "GB/s", false};
    sd_reading(test, gauge, sd_port_part(self->name), value);
    if (!latency && self->rate > 0)
        sd_reading(test, (sd_gauge){"comm.rdma_bandwidth_of_rate", "%", false}, sd_port_part(self->name),
                   100 * 8 * value / self->rate);
}

void test_with_perftest(sd_test *test, const port *self, int position)
{
    rdma_role role = role_of(test);
    int tcp_port = (int)sd_config_size(test, "first_tcp_port") + position;
    json_auto_t *server = server_words(test, self, tcp_port), *client = json_copy(server);
    add_word(client, "%s", role == CLIENT ? sd_config_string(test, "server_addr") : "127.0.0.1");
    sd_auto_outcome outcome = role == SERVER
                                  ? run_tool(test, server)
                                  : run_client(test, role == LOOPBACK ? server : NULL, client, tcp_port);

    const char *kind = sd_config_string(test, "test"), *output = outcome.reply.text;
    bool latency = strstr(kind, "Latency");
    size_t bytes = sd_config_size(test, "bytes");
    double value = latency ? read_table(output, "t_avg[usec]", bytes) : read_bandwidth(output, bytes);
    bool served_blindly =
        role == SERVER && strcmp(kind, "ReadLatency") == 0 && strstr(output, "remote address");
    sd_auto char *what =
        sd_format("port %s%s", self->name, sd_succeeded(&outcome) ? ": no figure can be read" : "");
    if (!sd_succeeded(&outcome) || (isnan(value) && !served_blindly))
        fail_by_tool(test, what, server, &outcome);
    else if (isnan(value)) /* only the reader knows how long its reads took */
        sd_checked(test, 1);
    else
        report(test, self, latency, value);
}
