/* Strings, hashes and time. A function that returns `char *` hands the caller memory to free. */
#ifndef SD_TEXT_H
#define SD_TEXT_H

#include <jansson.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#define SD_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

static inline void sd_free_text(char **text)
{
    free(*text);
}

/* `sd_auto char *name = …` is freed when it leaves scope, like Jansson's json_auto_t. */
#define sd_auto __attribute__((cleanup(sd_free_text)))

/* Returns `memory`, or ends the process if the allocation that gave it failed. */
void *sd_allocated(void *memory) __attribute__((returns_nonnull));

char *sd_format(const char *format, ...) SD_PRINTF(1, 2);
char *sd_vformat(const char *format, va_list arguments) SD_PRINTF(1, 0);

/* A JSON string of any bytes: NUL and what is not UTF-8 become U+FFFD. */
json_t *sd_json_text(const char *bytes, size_t length);

/* An integer if it is whole and below 1e15, else a real; NULL if it is not finite. */
json_t *sd_json_number(double value);

/* An array's strings as an argv, to be freed. The strings still belong to the array. */
const char **sd_string_vector(const json_t *strings);

/* An array of strings as a POSIX shell would have to be given it. */
char *sd_shell_words(const json_t *words);

#define SD_HASH_START UINT64_C(0xcbf29ce484222325)

/* FNV-1a. It names files and notices edits; it is no defence against forgery. */
uint64_t sd_hash(uint64_t hash, const void *bytes, size_t length);

/* Seconds on the monotonic clock. */
double sd_seconds(void);

#endif
