/* The input is the parts of a workbook with NULs between, zipped here: checksums would stop any mutation. */
#include <string.h>
#include <zip.h>

#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const names[] = {"xl/worksheets/s0.xml", "xl/workbook.xml",
                                        "xl/_rels/workbook.xml.rels", "xl/sharedStrings.xml",
                                        "xl/styles.xml"};
    if (size == 0) return -1;
    zip_source_t *packed = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *archive = zip_open_from_source(packed, ZIP_TRUNCATE, NULL);
    zip_source_keep(packed);
    for (size_t part = 0, at = 0; part < COUNT_OF(names) && at < size; part++) {
        size_t length = strnlen((const char *)bytes + at, size - at);
        zip_file_add(archive, names[part], zip_source_buffer(archive, bytes + at, length, 0), 0);
        zip_set_file_compression(archive, part, ZIP_CM_STORE, 0);
        at += length + 1;
    }
    SCOPED_POOL(memory);
    size_t room = size + 4096;
    char *workbook = POOL_NEW(&memory, char, room);
    require(zip_close(archive) == 0 && zip_source_open(packed) == 0);
    size_t packed_size = (size_t)zip_source_read(packed, workbook, room);
    zip_source_close(packed);
    zip_source_free(packed);
    return fuzz_reader(NULL, workbook, packed_size);
}
