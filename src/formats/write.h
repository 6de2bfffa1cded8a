/* What the writers share. */
#ifndef LOAM_FORMATS_WRITE_H
#define LOAM_FORMATS_WRITE_H

#include <math.h>

#include "base/context.h"
#include "loamspec/files.h"

enum { MOST_DIGITS = 17 };

static inline loam_status check_digits(loam_context *ctx, int digits)
{
    if (digits >= 1 && digits <= MOST_DIGITS) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_USAGE, "--digits takes a whole number from 1 to 17, not %d", digits);
}

/* Counts and ranks are written in full, however few digits are asked for. */
static inline bool is_whole(double value)
{
    return fabs(value) < 1e15 && value == trunc(value);
}

static inline int digits_for(double value, int digits)
{
    return is_whole(value) ? MOST_DIGITS : digits;
}

/* Positions need enough digits to tell any two bands apart. */
static inline int axis_digits(int digits)
{
    return digits < 10 ? 10 : digits;
}

#endif
