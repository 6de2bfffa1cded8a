/** @file Every job by name, for bindings to other languages.
 *
 * Describe a call, then wait for it. It runs on a thread of its own and never calls back, so the host's
 * thread stays free to show notes and to look for interrupts. Freeing a call cancels it and waits for its
 * thread.
 *
 *     loam_call *call = loam_call_new("predict");
 *     loam_call_add_model(call, "model", "soils", model);
 *     loam_call_add_files(call, "spectra", NULL, paths, 1);
 *     while (!loam_call_wait(call, 0.1)) show_notes(call);
 *     ... loam_call_status(call), loam_call_result(call) ...
 *     loam_call_free(call);
 *
 * Each input has a role. Roles that take sheets (lab, test-lab, spike, folds, analysed) may repeat.
 *
 * | Job | Roles | Gives |
 * |---|---|---|
 * | read, preprocess | spectra; fit-on | spectra |
 * | fit-steps, apply-steps | spectra; learned | result; spectra |
 * | describe | model or spectra | result |
 * | train | spectra, lab | model |
 * | extend | model, spectra, lab | model and result |
 * | load, save | model (a file); model, output (a file) | model; nothing |
 * | library | model | its spectra |
 * | predict, draws | model, spectra; spike | result |
 * | validate | spectra, lab, test, test-lab, folds | result |
 * | tune-steps, tune-window | spectra, lab; new | result |
 * | select | spectra, lab, analysed | result |
 * | explore, compare | named spectra, lab; named models | result |
 * | peaks, check | spectra | result |
 * | options | none; the option "of" names a job | result |
 */
#ifndef LOAMSPEC_CALL_H
#define LOAMSPEC_CALL_H

#include "model.h"

typedef struct loam_call loam_call;

/** NULL if memory runs out. Any later mistake or failure shows in loam_call_status. */
LOAM_API loam_call *loam_call_new(const char *job);
LOAM_API void loam_call_free(loam_call *call);

/** An option of the job, of reading, or "threads". Underscores stand for dashes. Several values are put
 *  together as that option needs: `k` 50, 80 is "k=50,80", and `components` 5, 30 is "components=5:30". */
LOAM_API void loam_call_add_option(loam_call *call, const char *name, const char *const *values,
                                   size_t count);

/** Inputs. Text and tables are copied; a model and a matrix's values and axis are borrowed until the call is
 *  freed. `name` stands for the input in results and messages, and may be NULL. */
LOAM_API void loam_call_add_files(loam_call *call, const char *role, const char *name,
                                  const char *const *paths, size_t count);
LOAM_API void loam_call_add_model(loam_call *call, const char *role, const char *name,
                                  const loam_model *model);
LOAM_API void loam_call_add_matrix(loam_call *call, const char *role, const char *name,
                                   const loam_matrix *matrix);
LOAM_API void loam_call_add_table(loam_call *call, const char *role, const char *name);

/** A column of the last table, or one that goes with the scans of the last matrix. */
LOAM_API void loam_call_add_numbers(loam_call *call, const char *column, const double *values, size_t rows);
LOAM_API void loam_call_add_texts(loam_call *call, const char *column, const char *const *values,
                                  size_t rows);

/** Starts the call if need be, and says whether it has ended within that time. Add nothing afterwards. */
LOAM_API bool loam_call_wait(loam_call *call, double seconds);

/** The oldest note that has not been taken, or NULL. It lasts as long as the call. */
LOAM_API const char *loam_call_next_note(loam_call *call);

/** The outcome of a call that has ended. */
LOAM_API loam_status loam_call_status(const loam_call *call);
LOAM_API const char *loam_call_error(const loam_call *call);
LOAM_API size_t loam_call_skipped(const loam_call *call);

/** What it gave, or NULL. The result lasts as long as the call; spectra and models pass to the caller. */
LOAM_API const loam_result *loam_call_result(const loam_call *call);
LOAM_API loam_spectra *loam_call_take_spectra(loam_call *call);
LOAM_API loam_model *loam_call_take_model(loam_call *call);

#endif
