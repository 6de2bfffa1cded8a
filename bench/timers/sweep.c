/* time_sweep LIBRARY NEW LAB < CASES: the CPU seconds of each case on one core, with the spectra in
 * memory. A case is a line of words: a job of loamspec/call.h, its files, and options as NAME=VALUE. "train"
 * also predicts the new spectra. sweep.R and sweep.py do the same through the packages. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/statistics.h"
#include "loamspec/call.h"
#include "loamspec/loamspec.h"

static const double long_call = 1, round_seconds = 0.05;
enum { ROUNDS = 5 };

typedef struct {
    loam_matrix library, new_spectra;
    const char *lab;
} inputs;

static loam_call *start(const char *job)
{
    loam_call *call = loam_call_new(job);
    if (!call) exit(EXIT_FAILURE);
    loam_call_add_option(call, "threads", (const char *[]){"1"}, 1);
    return call;
}

static loam_call *finished(loam_call *call)
{
    while (!loam_call_wait(call, 60)) {
    }
    if (loam_call_status(call) == LOAM_OK) return call;
    fprintf(stderr, "%s\n", loam_call_error(call));
    exit(EXIT_FAILURE);
}

/* The spectra are never freed. */
static loam_matrix read_matrix(const char *path)
{
    loam_call *call = start("read");
    loam_call_add_files(call, "spectra", NULL, &path, 1);
    const loam_spectra *s = loam_call_take_spectra(finished(call));
    loam_call_free(call);
    return (loam_matrix){.values = loam_spectra_values(s),
                         .count = loam_spectra_count(s),
                         .bands = loam_spectra_bands(s),
                         .scan_step = (ptrdiff_t)loam_spectra_bands(s),
                         .band_step = 1,
                         .axis = loam_spectra_axis(s),
                         .ids = loam_spectra_ids(s),
                         .unit = loam_spectra_unit(s),
                         .signal = loam_spectra_signal(s)};
}

static void predict(const inputs *given, loam_model *model)
{
    loam_call *call = start("predict");
    loam_call_add_model(call, "model", NULL, model);
    loam_call_add_matrix(call, "spectra", NULL, &given->new_spectra);
    loam_call_free(finished(call));
    loam_model_free(model);
}

static void run_case(const inputs *given, const char *line)
{
    char *words = strdup(line), *rest = words;
    if (!words) exit(EXIT_FAILURE);
    const char *job = strsep(&rest, "\t\n");
    bool has_files = false, reads = strstr("read describe", job), applies = strstr("predict draws", job);
    loam_call *call = start(job);
    for (char *word; (word = strsep(&rest, "\t\n")) && *word;) {
        const char *name = strsep(&word, "="), *value = word;
        has_files |= !value;
        if (value)
            loam_call_add_option(call, name, &value, 1);
        else
            loam_call_add_files(call, reads ? "spectra" : "model", NULL, &name, 1);
        if (strcmp(name, "property") == 0) loam_call_add_files(call, "lab", NULL, &given->lab, 1);
    }
    if (applies || !has_files)
        loam_call_add_matrix(call, "spectra", "spectra", applies ? &given->new_spectra : &given->library);
    loam_model *model = loam_call_take_model(finished(call));
    if (model) predict(given, model);
    loam_call_free(call);
    free(words);
}

/* The mean of as many calls as fill the time. */
static double time_round(const inputs *given, const char *line, double seconds)
{
    clock_t began = clock();
    for (int calls = 1;; calls++) {
        run_case(given, line);
        double spent = (double)(clock() - began) / CLOCKS_PER_SEC;
        if (spent >= seconds) return spent / calls;
    }
}

/* The median round, since one collection of garbage or of fresh pages can outlast a short call. */
static double time_case(const inputs *given, const char *line)
{
    double first = time_round(given, line, 0), rounds[ROUNDS];
    if (first >= long_call) return first;
    for (int r = 0; r < ROUNDS; r++) rounds[r] = time_round(given, line, round_seconds);
    return select_quantile(rounds, ROUNDS, 0.5);
}

int main(int count, char **words)
{
    if (count != 4) return 2;
    inputs given = {read_matrix(words[1]), read_matrix(words[2]), words[3]};
    for (char line[4096]; fgets(line, sizeof line, stdin);) printf("%g\n", time_case(&given, line));
    return 0;
}
