/* Any text is refused as a chain of steps, or leaves finite values on an ordered axis. */
#include "spectra/steps.h"
#include "support.h"

enum { BANDS = 90, ROWS = 3, GAP_AT = 60 };

static loam_spectra *simulate(pool *owner, bool is_rising)
{
    double axis[BANDS];
    for (size_t j = 0; j < BANDS; j++)
        axis[is_rising ? j : BANDS - 1 - j] = 600 + 38.0 * (double)(j + (j < GAP_AT ? 0 : 3));
    loam_spectra *spectra =
        spectra_new(owner, &(spectral_grid){BANDS, axis, LOAM_AXIS_WAVENUMBER, LOAM_SIGNAL_ABSORBANCE}, ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        spectra->ids[row] = "soil";
        /* The first is flat. */
        for (size_t j = 0; j < BANDS; j++)
            spectrum_at(spectra, row)[j] = 1 + 0.3 * sin(0.2 * (double)(row * j));
    }
    return spectra;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    SCOPED_POOL(memory);
    loam_context ctx = {.threads = 1};
    const steps *chain;
    loam_spectra *treated;
    if (steps_parse(&ctx, &memory, pool_text_part(&memory, (const char *)bytes, size), &chain) != LOAM_OK)
        return 0;
    shelf learned = {.store = store_new(&memory)};
    if (steps_fit(&ctx, &memory, chain, &learned, simulate(&memory, size % 2), &treated) == LOAM_OK)
        check_batch(&ctx, NULL, &(scan_batch){.scans = *treated});
    return 0;
}
