/* The element types as the verifiers see them: in double precision, by code that no kernel shares. */
#ifndef SD_NUMBERS_H
#define SD_NUMBERS_H

#include "backend.h"

/* By sd_dtype, and ending with NULL. */
extern const char *const sd_dtype_names[];

/* The nearest number of the type; ties go to even. */
double sd_round(sd_dtype type, double value);

double sd_load(sd_dtype type, const void *array, size_t index);

/* Rounds the value, which has to be in the type's range. NaN is stored with every bit set. */
void sd_store(sd_dtype type, void *array, size_t index, double value);

/* 64 bits that depend on both arguments and on nothing else, so that no verifier keeps a copy of its inputs.
 */
static inline uint64_t sd_noise(uint64_t seed, uint64_t index)
{
    uint64_t bits = (index + 1) * UINT64_C(0x9e3779b97f4a7c15) + seed * UINT64_C(0xd1b54a32d192ed03);
    bits = (bits ^ bits >> 32) * UINT64_C(0xbf58476d1ce4e5b9);
    return bits ^ bits >> 29;
}

/* Of either sign, and at least 1/16 and below 1 in size: never zero in any type, nor slow in any processor.
 */
static inline double sd_random(uint64_t seed, uint64_t index)
{
    double uniform = (double)(int64_t)sd_noise(seed, index) * 0x1p-63;
    return uniform * (15.0 / 16) + __builtin_copysign(1.0 / 16, uniform);
}

#endif
