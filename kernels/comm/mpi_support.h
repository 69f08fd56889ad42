/* What every driver that links MPI shares. */
#ifndef SD_MPI_SUPPORT_H
#define SD_MPI_SUPPORT_H

#include "shakedown.h"

#include <mpi.h>

/* Sets the result's `environment.mpi`, as in "MPICH 4.0.2 (ch4:ucx)". It needs no MPI_Init. */
void sd_mpi_describe(sd_test *test);

/* MPI_Init. If this host has more ranks than processors, a rank that waits lets the others run from then on.
 */
void sd_mpi_start(void);

/* MPI_Wait, which lets them run with any library. */
int sd_mpi_wait(MPI_Request *request);

#endif
