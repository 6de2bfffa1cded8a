#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "formats/text/decimal.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char text[100] = {0}, ours[DECIMAL_ROOM + 1], theirs[DECIMAL_ROOM];
    if (size == 0 || size >= sizeof text) return -1;
    memcpy(text, bytes, size);
    double value, expected;
    bool is_number = decimal_read_cell(text, &value);
    bool is_plain = !text[strspn(text, "0123456789.+-eE")] && strchr(text, '.') == strrchr(text, '.');
    if (is_plain) require(is_number == text_to_number(text, &expected) && (!is_number || value == expected));
    for (int digits = 1; is_number && value != 0 && digits <= 17; digits++) {
        *decimal_write(ours, value, digits) = '\0';
        snprintf(theirs, sizeof theirs, "%.*g", digits, value);
        require(strcmp(ours, theirs) == 0);
    }
    return 0;
}
