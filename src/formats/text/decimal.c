#include "formats/text/decimal.h"

#include <endian.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/context.h"
#include "base/text.h"

enum { LONGEST_NUMBER = 127, MOST_EXACT_DIGITS = 19, MOST_EXACT_POWER = 22, MOST_FIVES = 27 };

#define ALWAYS_INLINE static inline __attribute__((always_inline))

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

/* The next eight bytes less '0', the first lowest. `others` gets the top bit of each that is no digit. */
static inline uint64_t load_eight(const char *text, uint64_t *others)
{
    uint64_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    bytes = le64toh(bytes) ^ ZEROS;
    *others = (bytes | (bytes + 0x7676767676767676)) & 0x8080808080808080;
    return bytes;
}

/* The number that eight digits spell, by pairs, fours and eights at once. */
static inline uint64_t join_digits(uint64_t bytes)
{
    bytes = (bytes * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FF;
    bytes = (bytes * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFF;
    return (bytes * (10000ULL << 32 | 1)) >> 32;
}

/* Appends the digits among the next eight bytes to `*whole`, and returns how many there are. */
static inline unsigned take_eight(const char *text, uint64_t *whole)
{
    uint64_t others, bytes = load_eight(text, &others);
    unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    if (count > 0) *whole = *whole * WHOLE_TENS[count] + join_digits(bytes << (64 - 8 * count));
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
    if (whole < WHOLE_TENS[DBL_DIG] && power >= -MOST_EXACT_POWER && power <= MOST_EXACT_POWER) {
        *out = power <= 0 ? (double)(int64_t)whole / TENS[-power] : (double)(int64_t)whole * TENS[power];
        return true;
    }
    if (whole == 0 || power > 0 || power < -MOST_FIVES) return false;
    /* A quotient of 62 or 63 bits, made odd if there is a remainder, rounds as the true one does. */
    int whole_shift = __builtin_clzll(whole), five_shift = __builtin_clzll(FIVES[-power]);
    unsigned __int128 dividend = (unsigned __int128)(whole << whole_shift) << 62;
    uint64_t divisor = FIVES[-power] << five_shift, quotient = (uint64_t)(dividend / divisor);
    uint64_t two_to_the = (uint64_t)(1023 + power + five_shift - whole_shift - 62) << 52;
    memcpy(out, &two_to_the, sizeof *out);
    *out *= (double)(int64_t)(quotient | (quotient * divisor != (uint64_t)dividend));
    return true;
}

/* Returns the end of the number at `text`, or NULL if there is none. */
ALWAYS_INLINE const char *read_number(const char *text, char mark, double *out)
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

/* The digits before the first other byte, as if zeros followed them. Steps over them. */
static inline uint64_t leading_digits(uint64_t bytes, uint64_t others, const char **at)
{
    *at += __builtin_ctzll(others) / 8;
    return join_digits(bytes & ((others ^ (others - 1)) >> 8));
}

/* Numbers of one digit, the mark, this many decimals (below 8) and the separator. Where each starts is known
 * before the last is read, so the processor overlaps them. */
static inline size_t read_even_run(const char **text, const char *end, char separator, char mark,
                                   unsigned decimals, size_t count, double *out)
{
    const char *at = *text;
    uint64_t digits = (1ULL << 8 * decimals) - 1;
    size_t done = 0;
    for (; done < count && at < end; done++, at += decimals + 3) {
        uint64_t first = (uint64_t)(at[0] - '0'), others, bytes = load_eight(at + 2, &others);
        if (at[1] != mark || first > 9 || (others & digits) || at[decimals + 2] != separator) break;
        out[done] = (double)(int64_t)join_digits((bytes & digits) << 8 | first) / 1e7;
    }
    *text = at;
    return done;
}

/* Most spectra are a run of "0.123456,": one digit, the mark, up to 15 decimals and the separator. */
static inline size_t read_usual_run(const char **text, const char *end, char separator, char mark,
                                    size_t count, double *out)
{
    const char *at = *text;
    size_t done = 0;
    unsigned most_decimals = 0; /* Fewer are usually for zeros that were dropped. */
    while (done < count && at < end && (at[1] == '.' || at[1] == mark)) {
        uint64_t first = (uint64_t)(at[0] - '0'), others, bytes = load_eight(at + 2, &others);
        const char *after = at + 2;
        if (first > 9) break;
        if (others) {
            out[done] =
                (double)(int64_t)(first * WHOLE_TENS[8] + leading_digits(bytes, others, &after)) / 1e8;
        } else {
            uint64_t whole = first * WHOLE_TENS[8] + join_digits(bytes);
            bytes = load_eight(after += 8, &others);
            if (!others || first > 8) break; /* From 9 on, 16 digits may not fit a double. */
            out[done] =
                (double)(int64_t)(whole * WHOLE_TENS[7] + leading_digits(bytes, others, &after) / 10) / 1e15;
        }
        if (*after != separator) break;
        char own_mark = at[1];
        if ((unsigned)(after - at - 2) > most_decimals) most_decimals = (unsigned)(after - at - 2);
        at = after + 1;
        done++;
        if (most_decimals < 8)
            done += read_even_run(&at, end, separator, own_mark, most_decimals, count - done, out + done);
    }
    *text = at;
    return done;
}

size_t decimal_read_run(const char **text, const char *end, char separator, size_t count, double *out)
{
    const char *at = *text;
    char mark = separator == ',' ? '.' : ',';
    size_t done = 0;
    for (bool was_usual = true; done < count && at < end; done++) {
        if (was_usual) done += read_usual_run(&at, end, separator, mark, count - done, out + done);
        if (done == count || at >= end) break;
        const char *start = at;
        while (*start == ' ') start++;
        const char *after = read_number(start, mark, &out[done]);
        if (!after || (*after != separator && after != end)) break;
        was_usual = after - at < 17;
        at = after + 1;
    }
    *text = at;
    return done;
}

/* Takes out marks that can only part thousands: 1 250, 1'250, 1,250.5, 1.250,5 and 1,250,000. */
static void drop_thousands_marks(char *number)
{
    static const char *const marks[] = {" ", "\xC2\xA0", "\xE2\x80\xAF", "'", ",", "."};
    char *first = number + (*number == '-');
    size_t lead = strspn(first, "0123456789");
    for (size_t m = 0; m < COUNT_OF(marks) && lead >= 1 && lead <= 3 && *first != '0'; m++) {
        size_t width = strlen(marks[m]), groups = 0;
        char *at = first + lead;
        for (; strncmp(at, marks[m], width) == 0 && strspn(at + width, "0123456789") == 3; at += width + 3)
            groups++;
        bool may_be_decimal = strchr(".,", *marks[m]) && groups == 1 && *at != '.' && *at != ',';
        if (groups == 0 || may_be_decimal || *at == *marks[m]) continue;
        for (at = first + lead; groups-- > 0; at += 3) memmove(at, at + width, strlen(at + width) + 1);
        return;
    }
}

bool decimal_read_cell(const char *cell, double *out)
{
    char padded[LONGEST_NUMBER + DECIMAL_OVERREAD];
    size_t length = strlen(cell);
    while (length > 0 && cell[length - 1] == ' ') length--;
    if (length == 0 || length > LONGEST_NUMBER) return false;
    memset(mempcpy(padded, cell, length), 0, DECIMAL_OVERREAD);
    const char *at = padded;
    if (decimal_read_run(&at, padded + length, '\0', 1, out) == 1) return true;
    drop_thousands_marks(padded);
    return decimal_read_run(&at, padded + strlen(padded), '\0', 1, out) == 1;
}

bool may_have_thousands_mark(const char *cell)
{
    cell += strspn(cell, "<>=- ");
    size_t before = strspn(cell, "0123456789");
    return before >= 1 && before <= 3 && *cell != '0' && cell[before] && strchr(".,", cell[before]) &&
           strspn(cell + before + 1, "0123456789") == 3 && !cell[before + 4];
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

/* The same in floating point, for few digits; false also if the result is too near a tie to be sure. */
static inline bool round_quickly(double value, int digits, uint64_t *rounded, int *exponent)
{
    enum { MOST_QUICK_DIGITS = 10 };
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    *exponent = (((int)(bits >> 52 & 0x7FF) - 1023) * 1233) >> 12;
    int power = digits - 1 - *exponent;
    if (digits > MOST_QUICK_DIGITS || power < 1 || power > MOST_EXACT_POWER) return false;
    bool is_higher = fabs(value) * TENS[power] >= TENS[digits];
    *exponent += is_higher;
    double scaled = fabs(value) * TENS[power - is_higher], nearest = scaled + 0x1p52 - 0x1p52;
    *rounded = (uint64_t)(int64_t)nearest;
    return fabs(scaled - nearest) < 0.4999 && nearest < TENS[digits];
}

/* Eight digits, the first in the lowest byte. */
static inline uint64_t spread_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007F;
    uint64_t twos = (fours - 100 * hundreds) << 16 | hundreds;
    uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
    return (twos - 10 * tens) << 8 | tens;
}

/* A number on its way to text. */
typedef struct {
    uint64_t rounded;      /* 0 if it is left to the C library. */
    uint64_t middle, tail; /* The two eights of digits after the first. */
    int exponent;
    char lead;
} spelling;

ALWAYS_INLINE void round_number(double value, int digits, spelling *number)
{
    bool is_rounded = round_quickly(value, digits, &number->rounded, &number->exponent) ||
                      round_exactly(value, digits, &number->rounded, &number->exponent);
    if (!is_rounded || number->exponent >= digits) number->rounded = 0;
}

ALWAYS_INLINE void spell_number(int digits, spelling *number)
{
    uint64_t head = number->rounded * WHOLE_TENS[(digits > 9 ? 17 : 9) - digits];
    number->tail = 0;
    if (digits > 9) {
        number->tail = spread_digits(head % WHOLE_TENS[8]);
        head /= WHOLE_TENS[8];
    }
    uint32_t lead = (uint32_t)head / 100000000;
    number->lead = (char)('0' + lead);
    number->middle = spread_digits((uint32_t)head - lead * 100000000);
}

ALWAYS_INLINE char *put_number(char *to, double value, int digits, const spelling *number)
{
    if (number->rounded == 0) return value == 0 ? stpcpy(to, "0") : write_by_library(to, value, digits);
    int exponent = number->exponent;
    int length = number->tail     ? 17 - __builtin_clzll(number->tail) / 8
                 : number->middle ? 9 - __builtin_clzll(number->middle) / 8
                                  : 1;
    uint64_t rest[] = {htole64(number->middle | ZEROS), htole64(number->tail | ZEROS)};
    *to = '-';
    to += value < 0;
    if (exponent < 0 && exponent >= -4) {
        strcpy(to, "0.00000"); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
        to += 1 - exponent;
        *to = number->lead;
        memcpy(to + 1, rest, sizeof rest);
        return to + length;
    }
    /* Leave a gap after the first digit, and move it along to where the point belongs. */
    int whole = exponent < 0 ? 1 : exponent + 1;
    *to = number->lead;
    memcpy(to + 2, rest, sizeof rest);
    for (int i = 1; i < whole; i++) to[i] = to[i + 1];
    to[whole] = '.';
    to += length > whole ? length + 1 : whole;
    if (exponent >= 0) return to;
    const char suffix[] = {'e', '-', (char)('0' - exponent / 10), (char)('0' - exponent % 10)};
    return (char *)memcpy(to, suffix, sizeof suffix) + sizeof suffix;
}

char *decimal_write(char *to, double value, int digits)
{
    spelling number = {0};
    round_number(value, digits, &number);
    spell_number(digits, &number);
    return put_number(to, value, digits, &number);
}

char *decimal_write_run(char *to, const double *values, size_t count, int digits)
{
    /* Each stage is a long chain of arithmetic. In a loop of its own, the processor overlaps many numbers. */
    spelling numbers[32] = {{0}};
    for (size_t left = count, used; left > 0; left -= used, values += used) {
        used = left < COUNT_OF(numbers) ? left : COUNT_OF(numbers);
        for (size_t i = 0; i < used; i++) round_number(values[i], digits, &numbers[i]);
        for (size_t i = 0; i < used; i++) spell_number(digits, &numbers[i]);
        for (size_t i = 0; i < used; i++) {
            to = put_number(to, values[i], digits, &numbers[i]);
            *to++ = ',';
        }
    }
    return to;
}
