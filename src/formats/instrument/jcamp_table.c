#include "formats/instrument/jcamp_table.h"

#include <math.h>
#include <string.h>

#include "formats/text/decimal.h"

enum { LONGEST_NUMBER = 60 };

typedef enum { TOKEN_END, TOKEN_LINE_END, TOKEN_VALUE, TOKEN_DIFFERENCE, TOKEN_REPEAT, TOKEN_BAD } token_kind;

typedef struct {
    const char *at, *end;
    size_t line;
    bool is_compressed;
} scanner;

/* A compressed number starts with a letter that stands for its kind, its sign and its first digit. */
static const struct {
    const char *letters;
    token_kind kind;
    char sign, first_digit;
} LEADS[] = {{"@ABCDEFGHI", TOKEN_VALUE, '+', '0'},
             {"abcdefghi", TOKEN_VALUE, '-', '1'},
             {"%JKLMNOPQR", TOKEN_DIFFERENCE, '+', '0'},
             {"jklmnopqr", TOKEN_DIFFERENCE, '-', '1'},
             {"STUVWXYZs", TOKEN_REPEAT, '+', '1'}};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

bool jcamp_is_compressed(const jcamp_table *table)
{
    for (const char *c = table->start; c < table->end; c++)
        if ((*c >= '@' || *c == '%') && *c != 'E' && *c != 'e') return true;
    return false;
}

/* E is also the compressed digit 5. It starts an exponent before a sign, or in a plain value with a point. */
static size_t exponent_length(const scanner *text, bool is_plain_fraction)
{
    const char *at = text->at;
    if (*at != 'E' && *at != 'e') return 0;
    bool is_signed = at[1] == '+' || at[1] == '-';
    if (text->is_compressed || !(is_signed || is_plain_fraction) || !is_digit(at[1 + is_signed])) return 0;
    return 1 + is_signed + strspn(at + 1 + is_signed, "0123456789");
}

static token_kind next_token(scanner *text, bool starts_line, double *value)
{
    while (text->at < text->end &&
           (strchr(" \t,;\x1a", *text->at) || (*text->at == '\r' && text->at[1] == '\n')))
        text->at++;
    if (text->at >= text->end) return TOKEN_END;
    char lead = *text->at++, number[LONGEST_NUMBER + 3] = {lead};
    if (lead == '\n' || lead == '\r') return TOKEN_LINE_END;
    if (lead == '?') return *value = NAN, TOKEN_VALUE;
    token_kind kind = is_digit(lead) || strchr("+-.", lead) ? TOKEN_VALUE : TOKEN_BAD;
    size_t length = 1;
    for (size_t l = 0; kind == TOKEN_BAD && l < COUNT_OF(LEADS); l++) {
        const char *found = strchr(LEADS[l].letters, lead);
        if (!found) continue;
        kind = LEADS[l].kind;
        number[0] = LEADS[l].sign;
        number[length++] = (char)(LEADS[l].first_digit + (found - LEADS[l].letters));
    }
    const char *start = text->at;
    text->at += strspn(start, "0123456789.");
    bool has_point = lead == '.' || memchr(start, '.', (size_t)(text->at - start));
    if (length == 1) text->at += exponent_length(text, has_point && !starts_line);
    if (text->at - start > LONGEST_NUMBER) return TOKEN_BAD;
    memcpy(number + length, start, (size_t)(text->at - start));
    return decimal_read_cell(number, value) ? kind : TOKEN_BAD;
}

typedef struct {
    const jcamp_table *table;
    double *values;
    size_t count;
    double difference;       /* What a repeat adds each time. */
    bool ends_in_difference; /* The next line then starts with the last value again, as a check. */
    size_t failed_check, stray_position; /* The first such lines, or 0. */
} decoding;

static loam_status refuse_count(loam_context *ctx, const jcamp_table *table, const char *comparison)
{
    return FAIL(ctx, LOAM_ERROR_INPUT,
                "the JCAMP-DX file is cut off or damaged: it has %s points than the %zu of its NPOINTS",
                comparison, table->points);
}

static loam_status refuse_line(loam_context *ctx, size_t line)
{
    return FAIL(ctx, LOAM_ERROR_INPUT, "line %zu is not JCAMP-DX data", line);
}

static loam_status append(loam_context *ctx, decoding *state, double value)
{
    if (state->failed_check)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "the JCAMP-DX file is damaged: line %zu fails its check of the value before it",
                    state->failed_check);
    if (state->count == state->table->points) return refuse_count(ctx, state->table, "more");
    state->values[state->count++] = value;
    return LOAM_OK;
}

/* Writers round positions and disagree by a point on which one a line starts with. */
static void check_position(decoding *state, double position, size_t line)
{
    const jcamp_table *table = state->table;
    double step = (table->last - table->first) / fmax(1, (double)table->points - 1);
    double expected = table->first + step * (double)state->count;
    if (!state->stray_position &&
        fabs(position * table->x_factor - expected) > 2 * fabs(step) + fabs(table->x_factor))
        state->stray_position = line;
}

static loam_status decode_line(loam_context *ctx, scanner *text, decoding *state)
{
    double number;
    token_kind kind = next_token(text, true, &number);
    if (kind == TOKEN_END || kind == TOKEN_LINE_END) return LOAM_OK;
    if (kind != TOKEN_VALUE) return refuse_line(ctx, text->line);
    check_position(state, number, text->line);
    for (bool is_first = true; (kind = next_token(text, false, &number)) > TOKEN_LINE_END; is_first = false) {
        if (kind == TOKEN_BAD || (kind != TOKEN_VALUE && state->count == 0))
            return refuse_line(ctx, text->line);
        double last = state->count ? state->values[state->count - 1] : 0;
        if (kind == TOKEN_REPEAT) {
            for (size_t n = 1; (double)n < number; n++) TRY(append(ctx, state, last += state->difference));
            continue;
        }
        bool is_check = is_first && kind == TOKEN_VALUE && state->ends_in_difference;
        if (is_check && !state->failed_check && !(fabs(number - last) <= 1e-9 * fabs(last)))
            state->failed_check = text->line;
        state->ends_in_difference = kind == TOKEN_DIFFERENCE;
        state->difference = kind == TOKEN_DIFFERENCE ? number : 0;
        if (!is_check) TRY(append(ctx, state, kind == TOKEN_DIFFERENCE ? last + number : number));
    }
    return LOAM_OK;
}

loam_status jcamp_decode_values(loam_context *ctx, pool *owner, const jcamp_table *table, double *values,
                                const char **warning)
{
    scanner text = {table->start, table->end, table->first_line, jcamp_is_compressed(table)};
    decoding state = {.table = table, .values = values};
    for (; text.at < text.end; text.line++) TRY(decode_line(ctx, &text, &state));
    if (state.count < table->points) return refuse_count(ctx, table, "fewer");
    if (state.failed_check)
        *warning = pool_printf(owner, "the closing check on line %zu fails; the values were kept",
                               state.failed_check);
    else if (state.stray_position)
        *warning =
            pool_printf(owner, "the position on line %zu disagrees with FIRSTX and LASTX, which were used",
                        state.stray_position);
    return LOAM_OK;
}

loam_status jcamp_decode_pairs(loam_context *ctx, const jcamp_table *table, double *axis, double *values)
{
    scanner text = {table->start, table->end, table->first_line, false};
    size_t count = 0;
    double number;
    for (token_kind kind; (kind = next_token(&text, false, &number)) != TOKEN_END;) {
        text.line += kind == TOKEN_LINE_END;
        if (kind == TOKEN_LINE_END) continue;
        if (kind != TOKEN_VALUE) return refuse_line(ctx, text.line);
        if (count == 2 * table->points) return refuse_count(ctx, table, "more");
        (count % 2 ? values : axis)[count / 2] = number;
        count++;
    }
    return count == 2 * table->points ? LOAM_OK : refuse_count(ctx, table, "fewer");
}
