#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    return fuzz_reader(&asd_format, bytes, size);
}
