#include "text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

void *sd_allocated(void *memory)
{
    if (!memory) {
        fputs("shakedown: out of memory\n", stderr);
        abort();
    }
    return memory;
}

char *sd_vformat(const char *format, va_list arguments)
{
    char *text;
    return sd_allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *sd_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = sd_vformat(format, arguments);
    va_end(arguments);
    return text;
}

/* The length of the character at `bytes`, or 0 if it is NUL or Jansson refuses it. */
static size_t character_length(const char *bytes, size_t available)
{
    unsigned char lead = (unsigned char)*bytes;
    if (lead < 0x80)
        return lead != 0;
    size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    json_auto_t *accepted = length <= available ? json_stringn(bytes, length) : NULL;
    return accepted ? length : 0;
}

json_t *sd_json_text(const char *bytes, size_t length)
{
    static const char replacement[3] = {'\xef', '\xbf', '\xbd'};
    json_t *text = memchr(bytes, 0, length) ? NULL : json_stringn(bytes, length);
    if (text)
        return text;

    char *clean = sd_allocated(malloc(sizeof replacement * length + 1));
    size_t used = 0;
    for (size_t at = 0; at < length;) {
        size_t valid = character_length(bytes + at, length - at);
        size_t written = valid ? valid : sizeof replacement;
        memcpy(clean + used, valid ? bytes + at : replacement, written);
        used += written;
        at += valid ? valid : 1;
    }
    text = json_stringn_nocheck(clean, used);
    free(clean);
    return text;
}

json_t *sd_json_number(double value)
{
    return fabs(value) < 1e15 && value == floor(value) ? json_integer((json_int_t)value) : json_real(value);
}

const char **sd_string_vector(const json_t *strings)
{
    const char **vector = sd_allocated(calloc(json_array_size(strings) + 1, sizeof *vector));
    for (size_t i = 0; i < json_array_size(strings); i++)
        vector[i] = json_string_value(json_array_get(strings, i));
    return vector;
}

char *sd_shell_words(const json_t *words)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-";
    char *line;
    size_t length;
    FILE *stream = sd_allocated(open_memstream(&line, &length));
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
        fprintf(stream, "%s%s", i ? " " : "", quote);
        for (; *word; word++) {
            if (*word == '\'')
                fputs("'\\'", stream);
            fputc(*word, stream);
        }
        fputs(quote, stream);
    }
    fclose(stream);
    return line;
}

uint64_t sd_hash(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

double sd_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
