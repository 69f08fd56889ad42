#include "tool.h"

#include <stdio.h>
#include <string.h>

enum { REPLY_LIMIT = 64 << 20, LAST_BYTES = 600 };

json_t *tool_words(sd_test *test, const char *key)
{
    return json_pack("[s]", sd_config_string(test, key));
}

void add_word(json_t *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(words, json_vsprintf(format, arguments));
    va_end(arguments);
}

sd_outcome run_tool(sd_test *test, const json_t *words)
{
    sd_command command = {.arguments = words,
                          .timeout = sd_config_number(test, "timeout_sec"),
                          .grace = 2,
                          .reply_limit = REPLY_LIMIT};
    sd_auto char *line = sd_command_line(&command);
    sd_catch_interrupts();
    sd_outcome outcome = sd_run(&command);
    fprintf(stderr, "$ %s\n%s%s", line, outcome.reply.text, outcome.output.text);
    if (sd_interrupted())
        sd_abort(test, SD_SYSTEM_ERROR, "%s %s", line, outcome.description);
    return outcome;
}

void fail_by_tool(sd_test *test, const char *what, const json_t *words, const sd_outcome *outcome)
{
    const sd_capture *said = outcome->output.length ? &outcome->output : &outcome->reply;
    const char *path = json_string_value(json_array_get(words, 0)), *slash = strrchr(path, '/');
    const char *last = said->text + (said->length > LAST_BYTES ? said->length - LAST_BYTES : 0);
    size_t length = strlen(last);
    while (length && strchr(" \r\n", last[length - 1]))
        length--;
    sd_fail(test, outcome->ending == SD_TIMED_OUT ? SD_TIMEOUT : SD_GENERIC_ERROR, "%s: %s %s%s%.*s", what,
            slash ? slash + 1 : path, outcome->description, length ? "\n" : "", (int)length, last);
}

json_t *json_within(const char *text)
{
    for (const char *brace = strchr(text, '{'); brace; brace = strchr(brace + 1, '{')) {
        json_t *found =
            brace == text || brace[-1] == '\n' ? json_loads(brace, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
        if (found)
            return found;
    }
    return NULL;
}
