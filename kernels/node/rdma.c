/* comm.rdma.* */
#include "parts/rdma.h"

static void test_rate(sd_test *test, const port *self, int position)
{
    (void)position;
    if (*self->state)
        sd_reading(test, (sd_gauge){"comm.rdma_port_rate", "Gb/s", false}, sd_port_part(self->name),
                   self->rate);
    else
        sd_fail(test, SD_GENERIC_ERROR, "port %s: ibstat does not list it", self->name);
}

static const char *const names[] = {"Ports",         "Ping",         "Counters",    "WriteBandwidth",
                                    "ReadBandwidth", "WriteLatency", "ReadLatency", NULL};

static void (*const tests[])(sd_test *test, const port *self, int position) = {
    test_rate,          test_with_ibping,   test_counters,     test_with_perftest,
    test_with_perftest, test_with_perftest, test_with_perftest};

int main(int argc, char **argv)
{
    sd_test *test = sd_begin(argc, argv);
    int chosen = sd_config_choice(test, "test", names);
    static ports all;
    find_ports(test, &all);
    for (int i = 0; i < all.count; i++) {
        sd_progress("port %s, %d of %d", all.list[i].name, i + 1, all.count);
        if (is_usable(test, &all.list[i]))
            tests[chosen](test, &all.list[i], i);
    }
    sd_metric(test, "comm.rdma_ports", all.count, "");
    return sd_end(test);
}
