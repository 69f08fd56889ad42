/* The inputs of a matrix product, and every element of its result in double precision.
 *
 * A full reference would cost the host minutes where a GPU takes a millisecond. So the rows of a are drawn in
 * turn from 257 random ones, and the columns of b from 251, each with a random sign; then 257 × 251 dot
 * products give the whole result. Both counts are primes above any library's tile, so a misplaced tile shows.
 */
#ifndef SD_PRODUCT_H
#define SD_PRODUCT_H

#include "measure.h"

typedef struct {
    sd_gemm gemm;
    double scale[2];
    double *dots;
} sd_product;

sd_product sd_product_of(const sd_gemm *gemm);
void sd_product_free(sd_product *product);

/* sd_values of a product, in the order in which its `gemm` stores them. */
double sd_product_a(const void *product, size_t index);
double sd_product_b(const void *product, size_t index);
double sd_product_c(const void *product, size_t index);

/* What summing k terms in the type's accumulator may lose. */
sd_tolerance sd_product_tolerance(const sd_product *product);

static inline double sd_gemm_operations(const sd_gemm *gemm)
{
    return 2 * (double)gemm->batch * (double)gemm->m * (double)gemm->n * (double)gemm->k;
}

/* A product that the platform's library is ready to compute. */
typedef struct {
    sd_device *device;
    const sd_gemm_backend *library;
    void *plan, *c;
    int algorithms; /* none if the test has been waived */
} sd_multiplier;

sd_multiplier sd_plan_product(sd_device *device, const sd_gemm *gemm);
void sd_multiply(void *multiplier, int algorithm);

#endif
