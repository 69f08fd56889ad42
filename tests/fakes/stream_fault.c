/* Linked into the STREAM driver: flips the lowest bit of byte FAULT_BYTE of its result array when the clock
 * is read for the FAULT_READING-th time. The clock is read before and after each kernel. */
#include <stdlib.h>

int real_allocate(void **memory, size_t alignment, size_t size) __asm__("__real_posix_memalign");
int wrapped_allocate(void **memory, size_t alignment, size_t size) __asm__("__wrap_posix_memalign");
double real_seconds(void) __asm__("__real_sd_seconds");
double wrapped_seconds(void) __asm__("__wrap_sd_seconds");

static unsigned char *result;

static long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

int wrapped_allocate(void **memory, size_t alignment, size_t size)
{
    int code = real_allocate(memory, alignment, size);
    result = result ? result : *memory;
    return code;
}

double wrapped_seconds(void)
{
    static long readings;
    if (++readings == setting("FAULT_READING"))
        result[setting("FAULT_BYTE")] ^= 1;
    return real_seconds();
}
