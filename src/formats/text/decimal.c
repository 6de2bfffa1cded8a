#include "formats/text/decimal.h"

#include <endian.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { LONGEST_NUMBER = 127, MOST_EXACT_DIGITS = 19, MOST_EXACT_POWER = 22, MOST_FIVES = 27 };

static const uint64_t ZEROS = 0x3030303030303030;

static const double TENS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                              1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

#define FOUR_POWERS(first, base)                                                                             \
    (first), (first) * (base), (first) * (base) * (base), (first) * (base) * (base) * (base)
static const uint64_t WHOLE_TENS[] = {FOUR_POWERS(1ULL, 10), FOUR_POWERS(10000ULL, 10),
                                      FOUR_POWERS(100000000ULL, 10), FOUR_POWERS(1000000000000ULL, 10),
                                      FOUR_POWERS(10000000000000000ULL, 10)};
static const uint64_t FIVES[] = {FOUR_POWERS(1ULL, 5),
                                 FOUR_POWERS(625ULL, 5),
                                 FOUR_POWERS(390625ULL, 5),
                                 FOUR_POWERS(244140625ULL, 5),
                                 FOUR_POWERS(152587890625ULL, 5),
                                 FOUR_POWERS(95367431640625ULL, 5),
                                 FOUR_POWERS(59604644775390625ULL, 5)};

static inline bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

/* Appends the digits among the next eight bytes to `*whole`, all at once, and returns how many there are. */
static inline unsigned take_eight(const char *text, uint64_t *whole)
{
    uint64_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    bytes = le64toh(bytes) ^ ZEROS;
    uint64_t others = (bytes | (bytes + 0x7676767676767676)) & 0x8080808080808080;
    unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    if (count == 0) return 0;
    bytes <<= 64 - 8 * count;
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00FF00FF00FF00FF;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000FFFF0000FFFF;
    *whole = *whole * WHOLE_TENS[count] + (uint32_t)(bytes * 10000 + (bytes >> 32));
    return count;
}

static bool read_by_library(const char *text, const char *end, double *out)
{
    char copy[LONGEST_NUMBER + 1];
    size_t length = (size_t)(end - text);
    if (length > LONGEST_NUMBER) return false;
    for (size_t i = 0; i < length; i++) copy[i] = text[i] == ',' ? '.' : text[i];
    copy[length] = '\0';
    return text_to_number(copy, out);
}

/* whole * 10^power, if that can be had with a single rounding. */
static inline bool scale_exactly(uint64_t whole, long power, double *out)
{
    if (power < -MOST_EXACT_POWER || power > MOST_EXACT_POWER) return false;
    if (whole <= 1ULL << DBL_MANT_DIG) {
        *out = power <= 0 ? (double)(int64_t)whole / TENS[-power] : (double)(int64_t)whole * TENS[power];
        return true;
    }
    /* Rounding twice misleads only from exactly halfway between two doubles. */
    long double wide = power <= 0 ? (long double)whole / TENS[-power] : (long double)whole * TENS[power];
    *out = (double)wide;
    long double mirrored = wide + (wide - *out);
    return LDBL_MANT_DIG >= 64 && (mirrored == wide || (double)mirrored != mirrored);
}

/* Returns the end of the number at `text`, or NULL if there is none. */
static inline __attribute__((always_inline)) const char *read_number(const char *text, char mark, double *out)
{
    const char *at = text;
    bool negative = *at == '-';
    if (negative || *at == '+') at++;
    uint64_t whole = 0;
    long digits = 0, power = 0;
    for (; is_digit(*at); at++, digits++) whole = whole * 10 + (uint64_t)(*at - '0');
    bool starts_with_zero = digits == 1 && whole == 0;
    if (*at == '.' || *at == mark) {
        at++;
        do {
            unsigned count = take_eight(at, &whole);
            at += count;
            power -= count;
        } while (is_digit(*at));
        digits -= power;
    }
    if (digits == 0) return NULL;
    if ((*at | ' ') == 'e') {
        bool below = *++at == '-';
        if (below || *at == '+') at++;
        if (!is_digit(*at)) return NULL;
        long exponent = 0;
        for (; is_digit(*at); at++) exponent = exponent < 100000 ? exponent * 10 + (*at - '0') : exponent;
        power += below ? -exponent : exponent;
    }
    double value;
    if (digits - starts_with_zero > MOST_EXACT_DIGITS || !scale_exactly(whole, power, &value))
        return read_by_library(text, at, out) ? at : NULL;
    *out = negative ? -value : value;
    return at;
}

size_t decimal_read_run(const char **text, const char *end, char separator, size_t count, double *out)
{
    const char *at = *text;
    char mark = separator == ',' ? '.' : ',';
    size_t done = 0;
    for (; done < count && at < end; done++) {
        const char *start = at;
        while (*start == ' ') start++;
        const char *after = read_number(start, mark, &out[done]);
        if (!after || (*after != separator && after != end)) break;
        at = after + 1;
    }
    *text = at;
    return done;
}

bool decimal_read_cell(const char *cell, double *out)
{
    char padded[LONGEST_NUMBER + DECIMAL_OVERREAD];
    size_t length = strlen(cell);
    while (length > 0 && cell[length - 1] == ' ') length--;
    if (length > LONGEST_NUMBER) return false;
    memcpy(padded, cell, length);
    memset(padded + length, 0, DECIMAL_OVERREAD);
    const char *at = padded;
    return decimal_read_run(&at, padded + length, '\0', 1, out) == 1;
}

static char *write_by_library(char *to, double value, int digits)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), hosts = uselocale(plain);
    int length = snprintf(to, DECIMAL_ROOM, "%.*g", digits, value);
    uselocale(hosts);
    if (plain) freelocale(plain);
    return to + length;
}

/* Rounds a magnitude to `digits` digits in whole-number arithmetic; false if it is too large or small. */
static inline bool round_exactly(double value, int digits, uint64_t *rounded, int *exponent)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int binary = (int)(bits >> 52 & 0x7FF) - 1023;
    uint64_t fraction = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
    for (*exponent = (binary * 1233) >> 12;; ++*exponent) { /* 1233 / 4096 is just under log10(2). */
        int power = digits - 1 - *exponent, shift = 52 - binary - power;
        if (power < 0 || power > MOST_FIVES || shift < 1 || shift > 120) return false;
        unsigned __int128 exact = (unsigned __int128)fraction * FIVES[power];
        uint64_t floor = (uint64_t)(exact >> shift);
        if (floor >= WHOLE_TENS[digits]) continue;
        unsigned __int128 rest = exact << (128 - shift), half = (unsigned __int128)1 << 127;
        *rounded = floor + ((rest | (floor & 1)) > half);
        if (*rounded == WHOLE_TENS[digits]) *rounded /= 10, ++*exponent;
        return floor >= WHOLE_TENS[digits - 1];
    }
}

/* Eight digits, the first in the lowest byte. */
static inline uint64_t spread_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | (value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007F;
    uint64_t twos = (fours - 100 * hundreds) << 16 | hundreds;
    uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
    return (twos - 10 * tens) << 8 | tens;
}

/* Spells a number of `digits` digits as 9 or 17 with zeros after, and returns how many come before those. */
static inline int spell(uint64_t rounded, int digits, char *to)
{
    uint64_t head = rounded * WHOLE_TENS[(digits > 9 ? 17 : 9) - digits], tail = 0;
    if (digits > 9) {
        tail = spread_digits(head % WHOLE_TENS[8]);
        head /= WHOLE_TENS[8];
    }
    uint64_t middle = spread_digits(head % WHOLE_TENS[8]);
    uint64_t first = htole64(middle | ZEROS), second = htole64(tail | ZEROS);
    to[0] = (char)('0' + head / WHOLE_TENS[8]);
    memcpy(to + 1, &first, sizeof first);
    memcpy(to + 9, &second, sizeof second);
    return tail ? 17 - __builtin_clzll(tail) / 8 : middle ? 9 - __builtin_clzll(middle) / 8 : 1;
}

char *decimal_write(char *to, double value, int digits)
{
    uint64_t rounded;
    int exponent;
    if (value == 0) {
        *to = '0';
        return to + 1;
    }
    if (!round_exactly(value, digits, &rounded, &exponent) || exponent >= digits)
        return write_by_library(to, value, digits);
    *to = '-';
    to += value < 0;
    if (exponent < 0 && exponent >= -4) {
        memcpy(to, "0.000000", 8); // NOLINT(bugprone-not-null-terminated-result)
        to += 1 - exponent;
        return to + spell(rounded, digits, to);
    }
    /* Spell one place to the right, and move the whole part back to make room for the point. */
    int length = spell(rounded, digits, to + 1), whole = exponent < 0 ? 1 : exponent + 1;
    to[0] = to[1];
    for (int i = 1; i < whole; i++) to[i] = to[i + 1];
    to[whole] = '.';
    to += length > whole ? length + 1 : whole;
    if (exponent >= 0) return to;
    const char suffix[] = {'e', '-', (char)('0' - exponent / 10), (char)('0' - exponent % 10)};
    return (char *)memcpy(to, suffix, sizeof suffix) + sizeof suffix;
}
