/* Another project's program, whose output is judged and not only its exit status. */
#ifndef SD_TOOL_H
#define SD_TOOL_H

#include "process.h"
#include "readings.h"

/* An argument list that starts with the path in the config's `key`. A word is added by a format. */
json_t *tool_words(sd_test *test, const char *key);
void add_word(json_t *words, const char *format, ...) SD_PRINTF(2, 3);

/* Runs it for at most the config's `timeout_sec`, keeps standard output apart, and copies all to the log. */
sd_outcome run_tool(sd_test *test, const json_t *words);

/* Fails the test with `what`, how the tool ended, and its last words. */
void fail_by_tool(sd_test *test, const char *what, const json_t *words, const sd_outcome *outcome);

/* The first JSON object that starts a line, whatever surrounds it; or NULL. */
json_t *json_within(const char *text);

#endif
