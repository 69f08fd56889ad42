#include "test.h"

#include <math.h>
#include <string.h>

static json_t *add(sd_test *test, const char *name, const char *type, json_t *value, const char *unit)
{
    json_t *metric = json_pack("{ss ss so ss}", "name", name, "type", type, "value", value, "unit", unit);
    json_array_append_new(test->metrics, metric);
    return metric;
}

json_t *sd_metric(sd_test *test, const char *name, double value, const char *unit)
{
    if (!isfinite(value)) {
        sd_fail(test, SD_INTERNAL_ERROR, "%s: expected a finite number, found %g", name, value);
        return NULL;
    }
    return add(test, name, "scalar", sd_json_number(value), unit);
}

void sd_text_metric(sd_test *test, const char *name, const char *value)
{
    add(test, name, "scalar", sd_json_text(value, strlen(value)), "");
}

void sd_detail(sd_test *test, const char *name, json_t *value)
{
    add(test, name, "detail", value, "");
}

json_t *sd_find_metric(sd_test *test, const char *name)
{
    size_t index;
    json_t *metric;
    json_array_foreach (test->metrics, index, metric)
        if (strcmp(json_string_value(json_object_get(metric, "name")), name) == 0)
            return metric;
    return NULL;
}

void sd_series_row(json_t *metric, const char *columns, json_t *row)
{
    if (!json_object_get(metric, "rows")) {
        json_object_set_new(metric, "type", json_string("timeseries"));
        json_object_set_new(metric, "columns", json_string(columns));
        json_object_set_new(metric, "rows", json_array());
    }
    json_array_append_new(json_object_get(metric, "rows"), row);
}
