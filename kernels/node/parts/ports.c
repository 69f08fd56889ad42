#include "rdma.h"

#include <stdio.h>
#include <string.h>

static const char *after(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0 ? line + strlen(start) : NULL;
}

#define KEEP(field, start)                                                                                   \
    if (after(line, start))                                                                                  \
    snprintf(field, sizeof(field), "%.*s", (int)strcspn(after(line, start), "'\r"), after(line, start))

static void parse(char *text, ports *all)
{
    port adapter = {0}, ignored, *current = &ignored;
    for (char *line = NULL; (line = strsep(&text, "\n"));) {
        line += strspn(line, " \t");
        KEEP(adapter.adapter, "CA '");
        KEEP(adapter.type, "CA type: ");
        long number = after(line, "Port ") ? strtol(after(line, "Port "), NULL, 10) : 0;
        if (number > 0 && all->count < MOST_PORTS) {
            current = &all->list[all->count++];
            *current = adapter;
            current->number = (int)number;
        }
        KEEP(current->state, "State: ");
        KEEP(current->physical_state, "Physical state: ");
        KEEP(current->link_layer, "Link layer: ");
        if (after(line, "Rate: "))
            current->rate = strtod(after(line, "Rate: "), NULL);
        if (after(line, "Base lid: "))
            current->lid = strtol(after(line, "Base lid: "), NULL, 0);
    }
}

/* It gives up at an adapter that it cannot read, after it has listed the earlier ones. */
static void ask_ibstat(sd_test *test, ports *all)
{
    json_auto_t *words = tool_words(test, "ibstat");
    sd_auto_outcome outcome = run_tool(test, words);
    const char *panic = strstr(outcome.reply.text, "ibpanic");
    if (panic)
        sd_fail(test, SD_GENERIC_ERROR, "not every port can be listed: %.*s", (int)strcspn(panic, "\n"),
                panic);
    else if (!sd_succeeded(&outcome))
        fail_by_tool(test, "not every port can be listed", words, &outcome);
    parse(outcome.reply.text, all);
}

static bool is_active(const port *self)
{
    return strcmp(self->state, "Active") == 0;
}

/* The fabric's ports are those of the same kind as the fastest active one. A port that is down still shows a
 * rate, so its own says nothing. */
static void choose_fabric(const ports *all, int number, ports *found)
{
    const port *fastest = NULL, *end = all->list + all->count;
    for (const port *each = all->list; each < end; each++)
        fastest = each->number == number && is_active(each) && (!fastest || each->rate > fastest->rate)
                      ? each
                      : fastest;
    for (const port *each = all->list; each < end; each++)
        if (each->number == number && (!fastest || (strcmp(each->type, fastest->type) == 0 &&
                                                    strcmp(each->link_layer, fastest->link_layer) == 0)))
            found->list[found->count++] = *each;
}

static void choose_named(const ports *all, const char *adapter, int number, ports *found)
{
    port *chosen = &found->list[found->count++];
    *chosen = (port){.number = number};
    snprintf(chosen->adapter, sizeof chosen->adapter, "%s", adapter);
    for (const port *each = all->list; each < all->list + all->count; each++)
        if (each->number == number && strcmp(each->adapter, adapter) == 0)
            *chosen = *each;
}

void find_ports(sd_test *test, ports *found)
{
    static ports all;
    bool listed = sd_config_optional(test, "ibstat");
    if (listed)
        ask_ibstat(test, &all);
    const json_t *named = sd_config_strings(test, "adapters");
    int number = (int)sd_config_size(test, "ib_port");
    for (size_t i = 0; i < json_array_size(named) && i < MOST_PORTS; i++)
        choose_named(&all, json_string_value(json_array_get(named, i)), number, found);
    if (!found->count && listed)
        choose_fabric(&all, number, found);
    else if (!found->count)
        choose_named(&all, "", number, found);

    for (port *each = found->list; each < found->list + found->count; each++)
        snprintf(each->name, sizeof each->name, "%.63s:%d", *each->adapter ? each->adapter : "default",
                 number);
    if (!found->count) {
        sd_not_run(test, "no RDMA port: ibstat lists no adapter with a port %d", number);
        sd_exit(test);
    }
}

bool is_usable(sd_test *test, const port *self)
{
    if (*self->state && !is_active(self))
        sd_fail(test, SD_GENERIC_ERROR, "port %s: it is %s (%s)", self->name, self->state,
                self->physical_state);
    return !*self->state || is_active(self);
}
