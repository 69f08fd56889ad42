/* ibping exits with 0 even when every packet is lost. */
#include "rdma.h"

#include <string.h>

/* It sends a packet a second, so a server that pings itself so much longer stays up for its client. */
enum { SERVING_PACKETS = 30 };

static json_t *words_for(sd_test *test, const port *self)
{
    json_t *words = tool_words(test, "ibping");
    if (*self->adapter) {
        add_word(words, "-C");
        add_word(words, "%s", self->adapter);
    }
    add_word(words, "-P");
    add_word(words, "%d", self->number);
    return words;
}

static bool read_counts(const char *output, long *sent, long *received)
{
    const char *words = " packets transmitted, ", *middle = strstr(output, words), *start = middle;
    while (start && start > output && start[-1] != '\n')
        start--;
    if (middle)
        *sent = strtol(start, NULL, 10), *received = strtol(middle + strlen(words), NULL, 10);
    return middle && *sent > 0;
}

void test_with_ibping(sd_test *test, const port *self, int position)
{
    (void)position;
    const char *target = json_string_value(sd_config_optional(test, "ibping_target"));
    if (!target && strcmp(self->link_layer, "Ethernet") == 0) {
        sd_waive(test, "ibping is for InfiniBand, and these ports are Ethernet");
        return;
    }
    if (!target && !self->lid) {
        sd_fail(test, SD_GENERIC_ERROR, "port %s: it has no LID to ping; is a subnet manager running?",
                self->name);
        return;
    }

    json_auto_t *server = words_for(test, self), *client = json_copy(server);
    add_word(server, "-S");
    add_word(client, "-c");
    add_word(client, "%zu",
             sd_config_size(test, "ibping_count") +
                 (!target && role_of(test) == SERVER ? SERVING_PACKETS : 0));
    if (target && strncasecmp(target, "0x", 2) == 0 && strlen(target) > strlen("0xffff"))
        add_word(client, "-G");
    if (target)
        add_word(client, "%s", target);
    else
        add_word(client, "%ld", self->lid);
    sd_auto_outcome outcome = target ? run_tool(test, client) : run_with_server(test, server, client, 0, 0.5);

    long sent = 0, received = 0;
    sd_auto char *what = sd_format("port %s: no count of packets", self->name);
    if (!sd_succeeded(&outcome) || !read_counts(outcome.reply.text, &sent, &received))
        fail_by_tool(test, what, client, &outcome);
    else
        sd_reading(test, (sd_gauge){"comm.rdma_ping_loss", "%", true}, sd_port_part(self->name),
                   100 * (double)(sent - received) / (double)sent);
}
