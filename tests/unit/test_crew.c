/* A crew of threads that talk through pipes, on simulated soils. */
#include <pthread.h>
#include <unistd.h>

#include "support.h"

#include "base/crew.h"
#include "base/statistics.h"
#include "loamspec/loamspec.h"

enum { MEMBERS = 3, SOILS = 60, BANDS = 24, NEW_SOILS = 20 };

typedef struct {
    double values[SOILS * BANDS], axis[BANDS];
    const char *ids[SOILS];
    const loam_table *sheet, *spikes;
    const loam_model *model; /* NULL to validate. */
    loam_options options;
    int pipes[MEMBERS][MEMBERS][2]; /* [from][to] */
} job;

typedef struct {
    job *shared;
    loam_crew crew;
    loam_context ctx;
    loam_status status;
    loam_result *result;
    size_t sent;
} member;

static loam_status send_bytes(loam_context *ctx, size_t to, const void *bytes, size_t count, void *user)
{
    member *self = user;
    self->sent += count;
    ssize_t written = write(self->shared->pipes[self->crew.rank][to][1], bytes, count);
    return written == (ssize_t)count ? LOAM_OK : FAIL(ctx, LOAM_ERROR_OUTPUT, "cannot send");
}

static loam_status receive_bytes(loam_context *ctx, size_t from, void *bytes, size_t count, void *user)
{
    const member *self = user;
    for (size_t done = 0; done < count;) {
        ssize_t got = read(self->shared->pipes[from][self->crew.rank][0], (char *)bytes + done, count - done);
        if (got <= 0) return FAIL(ctx, LOAM_ERROR_INPUT, "member %zu has gone", from);
        done += (size_t)got;
    }
    return LOAM_OK;
}

static loam_status open_soils(loam_context *ctx, pool *owner, const job *work, size_t count,
                              loam_source **out)
{
    const char *units[] = {"axis=nm", "signal=absorbance", NULL};
    TRY(loam_source_from_arrays(ctx, work->values, count, BANDS, work->axis, work->ids, units, out));
    return pool_adopt(owner, *out, pool_object_free) ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status do_job(loam_context *ctx, const job *work, loam_result **out)
{
    SCOPED_POOL(scratch);
    loam_source *source;
    TRY(open_soils(ctx, &scratch, work, work->model ? NEW_SOILS : SOILS, &source));
    if (work->model) return loam_predict(ctx, work->model, source, &work->spikes, 1, work->options, out);
    return loam_validate(ctx, source, &work->sheet, 1, work->options, out);
}

static void *take_part(void *argument)
{
    member *self = argument;
    loam_context_set_crew(&self->ctx, &self->crew);
    self->status = do_job(&self->ctx, self->shared, &self->result);
    for (size_t to = 0; to < MEMBERS; to++) close(self->shared->pipes[self->crew.rank][to][1]);
    return NULL;
}

static parcel packed(pool *owner, loam_result *result)
{
    parcel box = {.owner = owner};
    parcel_put_result(&box, result);
    loam_result_free(result);
    return box;
}

static void assert_crew_matches_one_process(job *work)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(scratch);
    loam_result *alone;
    assert_ok(ctx, do_job(ctx, work, &alone));
    member members[MEMBERS];
    pthread_t threads[MEMBERS];
    for (size_t from = 0; from < MEMBERS; from++)
        for (size_t to = 0; to < MEMBERS; to++) assert_int_equal(pipe(work->pipes[from][to]), 0);
    for (size_t m = 0; m < MEMBERS; m++) {
        members[m] = (member){work, {m, MEMBERS, send_bytes, receive_bytes, &members[m]}, .ctx.threads = 1};
        assert_int_equal(pthread_create(&threads[m], NULL, take_part, &members[m]), 0);
    }
    for (size_t m = 0; m < MEMBERS; m++) pthread_join(threads[m], NULL);
    for (size_t m = 0; m < MEMBERS; m++) {
        for (size_t to = 0; to < MEMBERS; to++) close(work->pipes[m][to][0]);
        assert_ok(&members[m].ctx, members[m].status);
        assert_true(members[m].sent > 0);
        if (m != LEADER) loam_result_free(members[m].result);
    }
    parcel expected = packed(&scratch, alone), found = packed(&scratch, members[LEADER].result);
    assert_int_equal(found.size, expected.size);
    assert_memory_equal(found.bytes, expected.bytes, expected.size);
}

static job *simulated_job(pool *owner)
{
    job *work = POOL_NEW(owner, job, 1);
    loam_table *sheet = table_new(owner, "sheet"), *spikes = table_new(owner, "spikes");
    random_stream random = random_start(1, 0);
    for (size_t i = 0; i < SOILS; i++) {
        double amount = random_uniform(&random), other = random_uniform(&random);
        for (size_t b = 0; b < BANDS; b++) {
            double x = (double)b;
            work->axis[b] = 1100 + 50 * x;
            work->values[i * BANDS + b] = 0.5 + 0.3 * amount * exp(-pow((x - 7) / 4, 2)) +
                                          0.2 * other * exp(-pow((x - 16) / 4, 2)) +
                                          0.0005 * random_normal(&random);
        }
        table_put_text(sheet, i, "sample_id", work->ids[i] = pool_printf(owner, "soil%zu", i));
        table_put_number(sheet, i, "y", 10 * amount);
        table_put_text(sheet, i, "region", i % 3 == 0 ? NULL : i % 3 == 1 ? "east" : "west");
    }
    table_append(spikes, sheet, 8, 3);
    work->sheet = sheet;
    work->spikes = spikes;
    return work;
}

#define LOCAL_RECIPE "property=y", "method=local", "steps=snv", "k=10:18:2", "components=1:3"

TEST(a_crew_predicts_as_one_process_does)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(scratch);
    job *work = simulated_job(&scratch);
    loam_source *library;
    loam_model *model;
    assert_ok(ctx, open_soils(ctx, &scratch, work, SOILS, &library));
    assert_ok(ctx, loam_train(ctx, library, &work->sheet, 1, (const char *[]){LOCAL_RECIPE, NULL}, &model));
    work->model = pool_adopt(&scratch, model, pool_object_free);
    const char *choices[] = {"at-once=4", "best-k-only"};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        work->options = (const char *[]){choices[i], "list-neighbours=2", NULL};
        assert_crew_matches_one_process(work);
    }
}

TEST(a_crew_validates_as_one_process_does)
{
    SCOPED_POOL(scratch);
    job *work = simulated_job(&scratch);
    const char *schemes[][2] = {{"folds=2"}, {"folds=4", "held-out=20"}, {"regions=region", "spikes=1"}};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        work->options = (const char *[]){LOCAL_RECIPE, schemes[i][0], schemes[i][1], NULL};
        assert_crew_matches_one_process(work);
    }
}

TEST(every_task_has_one_leader_and_every_member_has_work)
{
    enum { MOST = 9 };
    for (size_t size = 1; size <= MOST; size++)
        for (size_t count = 1; count <= MOST; count++) {
            size_t next = 0;
            for (size_t rank = 0; rank < size; rank++) {
                loam_context ctx = {0}, squad = {0};
                loam_crew crew = {.rank = rank, .size = size};
                loam_context_set_crew(&ctx, &crew);
                crew_share own = crew_deal(&ctx, count, &squad.crew);
                assert_in_range(own.end - own.first, max_size(1, count / size), (count + size - 1) / size);
                assert_true(crew_place(&squad) < crew_size(&squad));
                assert_int_equal(own.first, crew_place(&squad) == LEADER ? next : next - 1);
                next = own.end;
            }
            assert_int_equal(next, count);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crew_predicts_as_one_process_does),
        cmocka_unit_test(a_crew_validates_as_one_process_does),
        cmocka_unit_test(every_task_has_one_leader_and_every_member_has_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
