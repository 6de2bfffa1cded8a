/* Every step, in the order of docs/steps.md. */
#include "spectra/steps/step.h"

const step_kind *const step_kinds[] = {
    &resample_step,    // axis.c
    &crop_step,        // axis.c
    &cut_step,         // axis.c
    &savgol_step,      // filters.c
    &average_step,     // filters.c
    &gap_segment_step, // filters.c
    &snv_step,         // scatter.c
    &msc_step,         // scatter.c
    &detrend_step,     // scatter.c
    &contrast_step,    // contrast.c
    &continuum_step,   // continuum.c
    &splice_step,      // splice.c
    &rubberband_step,  // rubberband.c
    &normalise_step,   // sums.c
    &bin_step,         // sums.c
    &peaks_step,       // peak_heights.c
    NULL,
};
