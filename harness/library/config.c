#include "test.h"

#include <string.h>

json_t *sd_config_optional(sd_test *test, const char *key)
{
    json_t *value = json_object_get(test->config, key);
    return json_is_null(value) ? NULL : value;
}

json_t *sd_config_copy(sd_test *test)
{
    return json_copy(test->config);
}

static void expect(sd_test *test, const char *key, bool fits, const char *expected)
{
    if (fits)
        return;
    json_t *value = sd_config_optional(test, key);
    sd_auto char *found = json_dumps(value, JSON_ENCODE_ANY);
    sd_abort(test, SD_CONFIG_ERROR, "config.%s: expected %s, found %s", key, expected,
             found ? found : "nothing");
}

const char *sd_config_string(sd_test *test, const char *key)
{
    const json_t *value = sd_config_optional(test, key);
    expect(test, key, json_is_string(value), "a string");
    return json_string_value(value);
}

size_t sd_config_size(sd_test *test, const char *key)
{
    const json_t *value = sd_config_optional(test, key);
    expect(test, key, json_integer_value(value) > 0, "a whole number above 0");
    return (size_t)json_integer_value(value);
}

size_t sd_config_count(sd_test *test, const char *key)
{
    const json_t *value = sd_config_optional(test, key);
    expect(test, key, json_is_integer(value) && json_integer_value(value) >= 0, "a whole number");
    return (size_t)json_integer_value(value);
}

int sd_config_choice(sd_test *test, const char *key, const char *const *names)
{
    const char *value = sd_config_string(test, key);
    json_auto_t *list = json_array();
    for (int i = 0; names[i]; i++) {
        if (strcmp(names[i], value) == 0)
            return i;
        json_array_append_new(list, json_string(names[i]));
    }
    sd_auto char *words = sd_shell_words(list);
    sd_abort(test, SD_CONFIG_ERROR, "config.%s: expected one of %s, found %s", key, words, value);
}

double sd_config_number(sd_test *test, const char *key)
{
    const json_t *value = sd_config_optional(test, key);
    expect(test, key, json_is_number(value), "a number");
    return json_number_value(value);
}

bool sd_config_flag(sd_test *test, const char *key)
{
    const json_t *value = sd_config_optional(test, key);
    expect(test, key, json_is_boolean(value), "true or false");
    return json_is_true(value);
}

json_t *sd_config_strings(sd_test *test, const char *key)
{
    json_t *list = sd_config_optional(test, key);
    bool fits = json_is_array(list);
    for (size_t i = 0; i < json_array_size(list); i++)
        fits = fits && json_is_string(json_array_get(list, i));
    expect(test, key, fits, "a list of strings");
    return list;
}
