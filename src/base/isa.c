#include "base/isa.h"

const char *isa_name(isa set)
{
    static const char *const names[ISA_COUNT] = {"baseline", "avx2", "avx512"};
    return names[set];
}

bool isa_supported(isa set)
{
#ifdef __x86_64__
    if (set == ISA_AVX2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#ifdef LOAM_EMULATE_AVX512
    if (set == ISA_AVX512) return isa_supported(ISA_AVX2);
#else
    if (set == ISA_AVX512) return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
#endif
#endif
    return set == ISA_BASELINE;
}
