/* The instruction sets that kernels are compiled for. */
#ifndef LOAM_BASE_ISA_H
#define LOAM_BASE_ISA_H

#include <stdbool.h>

typedef enum { ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT } isa;

const char *isa_name(isa set);
bool isa_supported(isa set);

#endif
