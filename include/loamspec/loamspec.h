/** @file All of loamspec. Start with core.h for the conventions, then model.h. */
#ifndef LOAMSPEC_LOAMSPEC_H
#define LOAMSPEC_LOAMSPEC_H

#include "call.h"
#include "charts.h"
#include "core.h"
#include "crew.h"
#include "files.h"
#include "model.h"
#include "peat.h"
#include "quality.h"
#include "spectra.h"
#include "study.h"
#include "table.h"

#endif
