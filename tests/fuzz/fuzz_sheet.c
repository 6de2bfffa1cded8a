#include "formats/lab/join.h"
#include "formats/table/spectra_table.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    SCOPED_POOL(memory);
    loam_context ctx = {.threads = 1};
    byte_stream stream = stream_of_memory(bytes, size);
    loam_table *sheet;
    if (read_sheet(&ctx, &memory, "lab.csv", &stream, &(read_settings){0}, &sheet) != LOAM_OK) return 0;

    const char *ids[] = {"a", "B_1", "b_2", "007", "7x"},
               *names[] = {sheet->columns[sheet->column_count - 1].name};
    lab_request request = {.sheets = (const loam_table *[]){sheet, sheet},
                           .sheet_count = 1 + size % 2,
                           .properties = names,
                           .property_count = 1,
                           .labels = names,
                           .label_count = 1,
                           .conditions = (const char *[]){"site!=x"},
                           .condition_count = size % 3 == 0};
    loam_spectra spectra = {.count = COUNT_OF(ids), .ids = ids};
    lab_values joined;
    if (lab_join(&ctx, &memory, &(loam_source){.has_several_files = true}, &spectra, &request, &joined) !=
        LOAM_OK)
        return 0;
    for (size_t row = 0; row < spectra.count; row++)
        require(isnan(joined.values[0][row]) || (joined.matched[row] && isfinite(joined.values[0][row])));
    return 0;
}
