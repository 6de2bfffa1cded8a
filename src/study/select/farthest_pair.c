/* The farthest pair without trying every pair. Two rows are farthest apart if they lie on opposite sides of
 * the landmarks' flat space, so their sketches bound their distance from above too. The sketches are split
 * into compact cells. Two cells' extents rule out most of their pairs at once, the sketches nearly all
 * others, and only the rest are compared. */
#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "kernels/dense.h"
#include "study/compact_order.h"
#include "study/select/sketch.h"

enum { CELL_ROWS = 128, MOST_CELLS = 1024, LONGEST_ROUND = 256 };

/* For rounding errors in the sketches. */
static const double margin = 1e-4;

/* Work, in comparisons of two points: that of two sketches, of a sketch and a cell, and of making a point;
 * and the most per row. */
static const double sketch_work = 0.02, cell_work = 0.2, point_work = 20, work_per_row = 200;

/* Cells are cut and bounded in the first directions only: the later ones hold too little to pay. */
enum { CELL_DIRECTIONS = 8 };

typedef struct {
    double dissimilarity;
    size_t a, b;
} row_pair;

typedef struct {
    sketch *members;
    size_t count;
    double square; /* The largest. */
    double low[CELL_DIRECTIONS], high[CELL_DIRECTIONS];
    double *across; /* The members as padded columns, with the signs of the directions turned. */
} cell;

typedef struct {
    const cell *a, *b;
    double most;    /* No squared length between them is larger. */
    double promise; /* The higher, the earlier it is tried. */
} cell_pair;

typedef struct {
    const sample_space *space;
    cell *cells;
    size_t cell_count;
    double to_beat; /* As a squared length. It changes only between rounds, so that threads do not matter. */
    cell_pair round[LONGEST_ROUND];
    row_pair found[LONGEST_ROUND];
    double work[LONGEST_ROUND];
} pair_search;

static void keep_better(row_pair *best, row_pair other)
{
    if (other.a > other.b) other = (row_pair){other.dissimilarity, other.b, other.a};
    bool earlier = other.a < best->a || (other.a == best->a && other.b < best->b);
    if (other.dissimilarity > best->dissimilarity || (other.dissimilarity == best->dissimilarity && earlier))
        *best = other;
}

static cell cell_of(sketch *members, size_t count)
{
    cell made = {.members = members, .count = count};
    for (size_t d = 0; d < CELL_DIRECTIONS; d++) made.low[d] = made.high[d] = members->along[d];
    for (const sketch *member = members; member < members + count; member++) {
        made.square = member->square > made.square ? member->square : made.square;
        for (size_t d = 0; d < CELL_DIRECTIONS; d++) {
            made.low[d] = member->along[d] < made.low[d] ? member->along[d] : made.low[d];
            made.high[d] = member->along[d] > made.high[d] ? member->along[d] : made.high[d];
        }
    }
    return made;
}

static loam_status make_cells(loam_context *ctx, pool *owner, const sketch *sketches, size_t count,
                              pair_search *job)
{
    size_t cells = 1;
    while (cells < MOST_CELLS && count > cells * CELL_ROWS) cells *= 2;
    size_t *order = POOL_NEW(owner, size_t, count);
    sketch *sorted = POOL_NEW(owner, sketch, count);
    job->cells = POOL_NEW(owner, cell, job->cell_count = cells);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    TRY(compact_order(ctx, (matrix_view){sketches->along, count, CELL_DIRECTIONS, SKETCH_STEP, 1}, cells,
                      order));
    for (size_t i = 0; i < count; i++) sorted[i] = sketches[order[i]];
    for (size_t c = 0; c < cells; c++) {
        size_t first = c * count / cells;
        cell *next = &job->cells[c];
        *next = cell_of(sorted + first, (c + 1) * count / cells - first);
        size_t stride = padded(next->count);
        if (!(next->across = POOL_MATRIX(owner, double, MOST_LANDMARKS, stride))) return OUT_OF_MEMORY(ctx);
        for (size_t i = 0; i < next->count; i++) {
            for (size_t d = 0; d < DIRECTIONS; d++) next->across[d * stride + i] = -next->members[i].along[d];
            next->across[DIRECTIONS * stride + i] = next->members[i].along[DIRECTIONS];
        }
    }
    return LOAM_OK;
}

/* The largest squared length from a member of `b` to any place within `low` and `high` that has at most this
 * square. |u - v| is at most |u| + |v|, and its square is 2 |u|^2 + 2 |v|^2 - |u + v|^2. */
static double most_apart(const double *low, const double *high, double square, const cell *b)
{
    double gaps[CELL_DIRECTIONS], least_sum = 0, squares = square + b->square;
    for (size_t d = 0; d < CELL_DIRECTIONS; d++) {
        double above = low[d] + b->low[d], below = -(high[d] + b->high[d]),
               gap = above > below ? above : below;
        gaps[d] = gap + fabs(gap);
    }
    for (size_t d = 0; d < CELL_DIRECTIONS; d++) least_sum += gaps[d] * gaps[d];
    double in_line = 2 * sqrt(square * b->square), opposite = squares - least_sum / 4;
    return squares + (in_line < opposite ? in_line : opposite);
}

static cell_pair pair_cells(const cell *a, const cell *b)
{
    double most = most_apart(a->low, a->high, a->square, b), apart = 0;
    for (size_t d = 0; d < CELL_DIRECTIONS; d++) {
        double between_middles = (a->low[d] + a->high[d] - b->low[d] - b->high[d]) / 2;
        apart += between_middles * between_middles;
    }
    return (cell_pair){a, b, most, most + apart};
}

static int by_promise(const void *left, const void *right)
{
    const cell_pair *x = left, *y = right;
    if (x->promise != y->promise) return x->promise > y->promise ? -1 : 1;
    return x->a != y->a ? (x->a > y->a) - (x->a < y->a) : (x->b > y->b) - (x->b < y->b);
}

/* Lists the rows of either cell that are in a pair that the sketches cannot rule out. */
static loam_status sift(loam_context *ctx, pool *owner, const pair_search *job, const cell *a, const cell *b,
                        selection sides[2])
{
    size_t stride = padded(b->count);
    double *products = pool_resize(owner, NULL, a->count, stride * sizeof *products);
    bool *is_listed = POOL_NEW(owner, bool, b->count);
    sides[0] = (selection){.rows = POOL_NEW(owner, size_t, a->count)};
    sides[1] = (selection){.rows = POOL_NEW(owner, size_t, b->count)};
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    KERNELS(ctx, dense)
        ->multiply(&(product){a->count, stride, MOST_LANDMARKS, a->members->along, SKETCH_STEP, 1, b->across,
                              stride, products, stride, false});
    for (const sketch *u = a->members; u < a->members + a->count; u++, products += stride) {
        double needed = job->to_beat - u->square, least_product = (needed - b->square) / 2;
        bool survives = false;
        for (size_t j = 0; j < b->count; j++) {
            if (__builtin_expect(products[j] < least_product, true)) continue;
            const sketch *v = &b->members[j];
            if (v->square + 2 * products[j] < needed ||
                job->space->groups[u->row] == job->space->groups[v->row])
                continue;
            if (!is_listed[j]) sides[1].rows[sides[1].count++] = v->row;
            survives = is_listed[j] = true;
        }
        if (survives) sides[0].rows[sides[0].count++] = u->row;
    }
    return LOAM_OK;
}

static loam_status compare_sides(loam_context *ctx, const sample_space *space, const selection sides[2],
                                 row_pair *best)
{
    SCOPED_POOL(scratch);
    const points *from, *to;
    TRY(space_points(ctx, &scratch, space, sides[0].rows, sides[0].count, &from));
    TRY(space_points(ctx, &scratch, space, sides[1].rows, sides[1].count, &to));
    double *values = POOL_MATRIX(&scratch, double, POINTS_AT_ONCE, points_stride(to));
    if (!values) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < sides[0].count; i++) {
        if (i % POINTS_AT_ONCE == 0)
            TRY(points_compare(ctx, from, i, min_size(POINTS_AT_ONCE, sides[0].count - i), to, values));
        const double *own = values + i % POINTS_AT_ONCE * points_stride(to);
        for (size_t j = 0; j < sides[1].count; j++) {
            size_t a = sides[0].rows[i], b = sides[1].rows[j];
            if (own[j] >= best->dissimilarity && space->groups[a] != space->groups[b])
                keep_better(best, (row_pair){own[j], a, b});
        }
    }
    return LOAM_OK;
}

static loam_status search_cells(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    SCOPED_POOL(scratch);
    pair_search *job = shared;
    const cell *a = job->round[index].a, *b = job->round[index].b;
    cell hopeful = {.members = pool_resize(&scratch, NULL, a->count, sizeof(sketch))};
    if (!hopeful.members) return OUT_OF_MEMORY(ctx);
    for (const sketch *u = a->members; u < a->members + a->count; u++)
        if (most_apart(u->along, u->along, u->square, b) >= job->to_beat)
            hopeful.members[hopeful.count++] = *u;
    selection sides[2] = {{0}};
    if (hopeful.count) TRY(sift(ctx, &scratch, job, &hopeful, b, sides));
    job->found[index] = (row_pair){.dissimilarity = -INFINITY};
    job->work[index] = cell_work * (double)a->count + sketch_work * (double)(hopeful.count * b->count) +
                       point_work * (double)(sides[0].count + sides[1].count) +
                       (double)(sides[0].count * sides[1].count);
    return sides[0].count ? compare_sides(ctx, job->space, sides, &job->found[index]) : LOAM_OK;
}

/* Rounds start short, since the first few settle most of what there is to beat. */
static loam_status search_rounds(loam_context *ctx, pair_search *job, const cell_pair *pairs, size_t count,
                                 double most_work, row_pair *best)
{
    double work = 0;
    for (size_t next = 0, length = 1; next < count; length = min_size(2 * length, LONGEST_ROUND)) {
        size_t taken = 0;
        for (; next < count && taken < length; next++)
            if (pairs[next].most >= job->to_beat) job->round[taken++] = pairs[next];
        if (taken && work > most_work && best->a != best->b) {
            note(ctx, "starting from the farthest pair among the likeliest, since too many are nearly as far "
                      "apart");
            break;
        }
        TRY(parallel_for(ctx, NULL, taken, search_cells, job));
        for (size_t i = 0; i < taken; i++) {
            work += job->work[i];
            if (isfinite(job->found[i].dissimilarity)) keep_better(best, job->found[i]);
        }
        if (best->a != best->b)
            job->to_beat =
                pow(dissimilarity_length(job->space->measure.kind, best->dissimilarity), 2) * (1 - margin);
        TRY(checkpoint(ctx, "Finding the farthest pair", next, count));
    }
    return LOAM_OK;
}

loam_status farthest_pair(loam_context *ctx, const sample_space *space, const bool *taken, size_t pair[2])
{
    SCOPED_POOL(scratch);
    sketch *sketches = POOL_NEW(&scratch, sketch, space->rows->count);
    if (!sketches) return OUT_OF_MEMORY(ctx);
    size_t count = 0, pair_count = 0;
    for (size_t row = 0; row < space->rows->count; row++)
        if (!taken[row]) sketches[count++].row = row;
    row_pair best = {-INFINITY, sketches->row, sketches->row};
    TRY(sketch_rows(ctx, space, sketches, count));

    pair_search job = {.space = space, .to_beat = -INFINITY};
    TRY(make_cells(ctx, &scratch, sketches, count, &job));
    cell_pair *pairs = POOL_NEW(&scratch, cell_pair, (job.cell_count + 1) * job.cell_count / 2);
    if (!pairs) return OUT_OF_MEMORY(ctx);
    for (size_t a = 0; a < job.cell_count; a++)
        for (size_t b = 0; b <= a; b++) pairs[pair_count++] = pair_cells(&job.cells[a], &job.cells[b]);
    qsort(pairs, pair_count, sizeof *pairs, by_promise);
    TRY(search_rounds(ctx, &job, pairs, pair_count,
                      count > MOST_EXACT ? work_per_row * (double)count : INFINITY, &best));
    pair[0] = best.a;
    pair[1] = best.b;
    return LOAM_OK;
}
