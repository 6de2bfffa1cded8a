#include "trees/forest.h"

#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "base/statistics.h"
#include "kernels/splits.h"

/* In a round, each of FOLDS trees leaves out another part of the groups. */
enum { ROUNDS = 20, FOLDS = 5, TREES = ROUNDS * FOLDS };

/* A tree of a larger library grows on a random sample of MOST_ROWS. */
enum { MOST_ROWS = 4000, LARGEST_LEAF = 3, DEEPEST = 64, PERCENT_TRIED = 30, ROWS_PER_TASK = 256 };

/* A row of the stored "nodes". A tree's nodes are in preorder, so the lower child follows its parent. */
typedef struct {
    double value; /* The threshold, or a leaf's mean. */
    /* 0 in a leaf. Else a whole number: the feature in its low bits, under how far on the upper child is. */
    double link;
} node;

enum { NODE_SIZE = sizeof(node) / sizeof(double), FEATURE_BITS = 32 };

static int64_t feature_of(const node *at)
{
    return (int64_t)at->link & (((int64_t)1 << FEATURE_BITS) - 1);
}

static int64_t way_to_upper(const node *at)
{
    return (int64_t)at->link >> FEATURE_BITS;
}

typedef struct {
    const splits_kernels *kernels;
    random_stream random;
    size_t features, block_count, *blocks;
    const double **rows;
    double *responses;
    node *nodes;
    size_t node_count;
} grower;

/* Tries a random cut of each feature in some blocks of neighbouring features. False if none divides. */
static bool choose_split(grower *tree, size_t first, size_t count, double mean, node *best)
{
    split_trial trial = {.rows = tree->rows + first, .responses = tree->responses + first, .count = count};
    double best_gain = 0, rows = (double)count;
    for (size_t b = 0; b < tree->block_count && (100 * b < PERCENT_TRIED * tree->block_count || !best_gain);
         b++) {
        size_t other = b + random_below(&tree->random, tree->block_count - b), block = tree->blocks[other];
        tree->blocks[other] = tree->blocks[b];
        tree->blocks[b] = block;
        trial.first_feature = min_size(block * SPLITS_AT_ONCE, tree->features - SPLITS_AT_ONCE);
        uint64_t bits = random_bits(&tree->random);
        for (int f = 0; f < SPLITS_AT_ONCE; f++, bits >>= 8)
            trial.shares[f] = ((double)(bits & 255) + 0.5) / 256;
        tree->kernels->try_splits(&trial);
        for (int f = 0; f < SPLITS_AT_ONCE; f++) {
            double excess = trial.sums[f] - mean * trial.counts[f];
            double pairs = trial.counts[f] * (rows - trial.counts[f]);
            if (!(pairs > 0 && excess * excess > best_gain * pairs)) continue;
            best_gain = excess * excess / pairs;
            *best = (node){trial.thresholds[f], (double)(trial.first_feature + (size_t)f)};
        }
    }
    return best_gain > 0;
}

/* Moves the rows at or below the cut to the front, and returns their number. */
static size_t divide(const grower *tree, size_t first, size_t count, const node *split)
{
    size_t next = first;
    for (size_t i = first; i < first + count; i++) {
        const double *row = tree->rows[i], response = tree->responses[i];
        if (row[feature_of(split)] > split->value) continue;
        tree->rows[i] = tree->rows[next];
        tree->responses[i] = tree->responses[next];
        tree->rows[next] = row;
        tree->responses[next++] = response;
    }
    return next - first;
}

static void grow(grower *tree, size_t first, size_t count, size_t depth)
{
    const double *responses = tree->responses + first;
    double sum = 0;
    bool varies = false;
    for (size_t i = 0; i < count; i++) {
        sum += responses[i] - responses[0];
        varies |= responses[i] != responses[0];
    }
    node *own = &tree->nodes[tree->node_count++];
    *own = (node){.value = responses[0] + sum / (double)count};
    if (count <= LARGEST_LEAF || depth == DEEPEST || !varies) return;
    if (!choose_split(tree, first, count, own->value, own)) return;
    size_t lower = divide(tree, first, count, own);
    grow(tree, first, lower, depth + 1);
    own->link += (double)((int64_t)(tree->nodes + tree->node_count - own) << FEATURE_BITS);
    grow(tree, first + lower, count - lower, depth + 1);
}

static double descend(const node *at, const double *row)
{
    while (at->link > 0) at += row[feature_of(at)] > at->value ? way_to_upper(at) : 1;
    return at->value;
}

typedef struct {
    const forest_problem *problem;
    loam_spectra x;       /* Widened to at least SPLITS_AT_ONCE columns. */
    unsigned char *folds; /* [round][group] */
    size_t room;          /* For a tree's rows; twice this for its nodes. */
    node *nodes;
    size_t node_counts[TREES];
} planting;

static size_t fold_of(const planting *job, size_t round, size_t row)
{
    return job->folds[round * job->problem->group_count + job->problem->groups[row]];
}

static loam_status grow_tree(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    planting *job = shared;
    SCOPED_POOL(scratch);
    size_t block_count = padded(job->x.grid.bands) / SPLITS_AT_ONCE, count = 0;
    grower tree = {.kernels = KERNELS(ctx, splits),
                   .random = random_start(job->problem->seed, ROUNDS + index),
                   .features = job->x.grid.bands,
                   .block_count = block_count,
                   .blocks = POOL_NEW(&scratch, size_t, block_count),
                   .rows = POOL_NEW(&scratch, const double *, job->room),
                   .responses = POOL_NEW(&scratch, double, job->room),
                   .nodes = job->nodes + index * 2 * job->room};
    size_t *order = POOL_NEW(&scratch, size_t, job->x.count);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    random_order(&tree.random, tree.blocks, block_count);
    random_order(&tree.random, order, job->x.count);
    for (size_t i = 0; i < job->x.count && count < job->room; i++) {
        if (fold_of(job, index / FOLDS, order[i]) == index % FOLDS) continue;
        tree.rows[count] = spectrum_at(&job->x, order[i]);
        tree.responses[count++] = job->problem->response[order[i]];
    }
    grow(&tree, 0, count, 0);
    job->node_counts[index] = tree.node_count;
    return LOAM_OK;
}

static loam_status prepare_planting(loam_context *ctx, pool *owner, const forest_problem *problem,
                                    planting *job)
{
    loam_spectra x = *problem->x;
    size_t groups = problem->group_count, *order = POOL_NEW(owner, size_t, groups);
    *job = (planting){.problem = problem, .x = x, .room = min_size(x.count, MOST_ROWS)};
    job->folds = POOL_MATRIX(owner, unsigned char, ROUNDS, groups);
    job->nodes = POOL_NEW(owner, node, 2 * job->room * TREES);
    double *wide = x.grid.bands < SPLITS_AT_ONCE ? POOL_MATRIX(owner, double, x.count, SPLITS_AT_ONCE) : NULL;
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; wide && row < x.count; row++)
        memcpy(wide + row * SPLITS_AT_ONCE, spectrum_at(&x, row), x.grid.bands * sizeof *wide);
    if (wide) job->x = spectra_of(wide, x.count, SPLITS_AT_ONCE);
    for (size_t round = 0; round < ROUNDS; round++) {
        random_stream random = random_start(problem->seed, round);
        random_order(&random, order, groups);
        for (size_t g = 0; g < groups; g++) job->folds[round * groups + g] = order[g] % FOLDS;
    }
    return LOAM_OK;
}

loam_status forest_grow(loam_context *ctx, const forest_problem *problem, const shelf *learned,
                        double *held_out)
{
    SCOPED_POOL(scratch);
    planting job;
    TRY(prepare_planting(ctx, &scratch, problem, &job));
    TRY(parallel_for(ctx, "Growing trees", TREES, grow_tree, &job));
    for (size_t i = 0; i < problem->held_count; i++) {
        size_t row = problem->held_rows[i];
        double sum = 0;
        for (size_t round = 0; round < ROUNDS; round++)
            sum += descend(job.nodes + (round * FOLDS + fold_of(&job, round, row)) * 2 * job.room,
                           spectrum_at(&job.x, row));
        held_out[i] = sum / ROUNDS;
    }
    double roots[TREES];
    size_t total = 0;
    for (size_t t = 0; t < TREES; total += job.node_counts[t++]) {
        roots[t] = (double)total;
        memmove(job.nodes + total, job.nodes + t * 2 * job.room, job.node_counts[t] * sizeof(node));
    }
    TRY(shelf_put(ctx, learned, "roots", 1, TREES, roots));
    return shelf_put(ctx, learned, "nodes", total, NODE_SIZE, (const double *)job.nodes);
}

typedef struct {
    stored_matrix roots, nodes;
    loam_spectra x;
    double *out;
} walk;

/* Whether every descent stays among the nodes and the features, and ends. */
static bool is_sound(const walk *job)
{
    const node *nodes = (const node *)job->nodes.values;
    int64_t count = (int64_t)job->nodes.rows, features = (int64_t)job->x.grid.bands;
    bool sound = job->roots.columns > 0;
    for (size_t t = 0; t < job->roots.columns; t++)
        sound &= job->roots.values[t] >= 0 && job->roots.values[t] < (double)count;
    for (const node *at = nodes; sound && at < nodes + count; at++) {
        if (!(at->link >= 0 && at->link < 0x1p53)) return false;
        /* Leaves come at random, so a branch on them would be mispredicted. */
        int is_leaf = at->link == 0, has_feature = feature_of(at) < features;
        int leads_on = way_to_upper(at) >= 2, stays_inside = way_to_upper(at) < count - (at - nodes);
        sound = is_leaf | (has_feature & leads_on & stays_inside);
    }
    return sound;
}

static loam_status walk_rows(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)ctx;
    (void)worker;
    const walk *job = shared;
    size_t first = index * ROWS_PER_TASK, end = min_size(job->x.count, first + ROWS_PER_TASK);
    memset(job->out + first, 0, (end - first) * sizeof *job->out);
    for (size_t t = 0; t < job->roots.columns; t++)
        for (size_t row = first; row < end; row++)
            job->out[row] += descend((const node *)job->nodes.values + (size_t)job->roots.values[t],
                                     spectrum_at(&job->x, row));
    for (size_t row = first; row < end; row++) job->out[row] /= (double)job->roots.columns;
    return LOAM_OK;
}

loam_status forest_predict(loam_context *ctx, const shelf *learned, const loam_spectra *x, double *out)
{
    walk job = {.x = *x, .out = out};
    TRY(shelf_get(ctx, learned, "roots", 1, ANY_SIZE, &job.roots));
    TRY(shelf_get(ctx, learned, "nodes", ANY_SIZE, NODE_SIZE, &job.nodes));
    if (!is_sound(&job)) return FAIL(ctx, LOAM_ERROR_INPUT, "the model is damaged: a tree leads nowhere");
    return parallel_for(ctx, NULL, (x->count + ROWS_PER_TASK - 1) / ROWS_PER_TASK, walk_rows, &job);
}
