/* Laboratory sheets, from their text to values beside spectra. */
#include <stdio.h>

#include "base/text.h"
#include "formats/file_source.h"
#include "formats/lab/join.h"
#include "formats/table/spectra_table.h"
#include "support.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    pool memory;
    loam_context ctx;
    char notes[8192];
    loam_source source;
    lab_request request;
    const loam_table *sheets[2];
    lab_values joined;
} fixture;

static void keep_note(const char *line, void *user)
{
    fixture *f = user;
    snprintf(f->notes + strlen(f->notes), sizeof f->notes - strlen(f->notes), "%s\n", line);
}

static fixture *start(pool *owner)
{
    static const char *const carbon[] = {"C"};
    fixture *f = pool_object(owner, sizeof *f);
    f->ctx = (loam_context){.threads = 1, .on_note = keep_note, .user = f};
    f->request = (lab_request){.sheets = f->sheets, .properties = carbon, .property_count = 1};
    return f;
}

static loam_status add_sheet(fixture *f, const char *text)
{
    byte_stream stream = stream_of_memory(text, strlen(text));
    loam_table *sheet;
    TRY(read_sheet(&f->ctx, &f->memory, f->request.sheet_count ? "two.csv" : "one.csv", &stream,
                   &(read_settings){0}, &sheet));
    f->sheets[f->request.sheet_count++] = sheet;
    return LOAM_OK;
}

/* `ids` are those of the spectra, with commas between. */
static loam_status join(fixture *f, const char *ids, const char *sheet)
{
    if (sheet) TRY(add_sheet(f, sheet));
    loam_spectra spectra = {0};
    spectra.ids = text_split(&f->memory, ids, ',', &spectra.count);
    return lab_join(&f->ctx, &f->memory, &f->source, &spectra, &f->request, &f->joined);
}

#define assert_noted(f, words)                                                                               \
    if (!strstr((f)->notes, words)) fail_msg("'%s' is not in '%s'", words, (f)->notes)

#define assert_values(f, ...)                                                                                \
    do {                                                                                                     \
        const double wanted_values[] = {__VA_ARGS__};                                                        \
        for (size_t i = 0; i < COUNT_OF(wanted_values); i++)                                                 \
            if (isnan(wanted_values[i]))                                                                     \
                assert_true(isnan((f)->joined.values[0][i]));                                                \
            else                                                                                             \
                assert_close((f)->joined.values[0][i], wanted_values[i], 1e-14);                             \
    } while (0)

TEST(whole_numbers_join_as_pandas_writes_them)
{
    SCOPED_POOL(memory);
    fixture *f = start(&memory);
    assert_int_equal(join(f, "17,170,007", "id,C\n17.0,1\n170.0,2\n7.0,3\n,4\n"), LOAM_OK);
    assert_values(f, 1, 2, NAN);
}

TEST(units_may_stand_below_a_row_of_methods)
{
    SCOPED_POOL(memory);
    fixture *f = start(&memory);
    assert_int_equal(join(f, "a,b", "id,C\nMethod,ISO 10694\nUnit,g/kg\na,1\nb,2\n"), LOAM_OK);
    assert_values(f, 1, 2);
    assert_string_equal(f->joined.units[0], "g/kg");
}

TEST(marks_of_a_gap_are_no_labels)
{
    SCOPED_POOL(memory);
    fixture *f = start(&memory);
    f->request.labels = LIST("fold");
    f->request.label_count = 1;
    assert_int_equal(join(f, "a,b,c,d", "id,C,fold\na,1,NaN\nb,2,#N/A\nc,3,n/a\nd,4,None\n"), LOAM_OK);
    for (size_t i = 0; i < 3; i++) assert_null(f->joined.labels[0][i]);
    assert_string_equal(f->joined.labels[0][3], "None");
}

TEST(sheets_as_people_save_them_give_the_clean_values)
{
    const char *sheets[] = {
        "sample_id,C\n007,1.5\n08_669,12\nz,3\n",
        "\xEF\xBB\xBFid;C;remark\r\n007;1,5;\r\n08_669;12;dry, sieved\r\n;;\r\n",
        "Soil laboratory\nClient,Smith\n\nSample ID,C\n007 , 1.5\n\"08_669 \",12\nAll values are dry.\n",
        "Report 7,,,\n,,,\nno,C,Lab ID,N\n,g/kg,,%\n1,1.5,007,1\n2,12,08_669,2\n",
        "\"\",\"soil\",\"C\"\n\"1\",\"007\",\"1,5\"\n\"2\",\"08_669\",12\n",
        "\"soil\" \"C\"\n\"1\" \"007\" 1.5\n\"2\" \"08_669\" 12\n",
        "Nr\tC\tOrt\n007\t1,5\tM\xFCnchen\n08-669\t12\tK\xF6ln\n",
        "id,C,N,P,K,Ca\n007,1.5,,,,\nid,C,N,P,K,Ca\n08_669,12,1,2,3,4\n",
        "Client,Smith\nDate,May\n\nsoil,C\n007,1.5\n08_669,12\n",
        "C,sample_id\n1.50%,007\n12%,08_669\n",
    };
    for (size_t s = 0; s < COUNT_OF(sheets); s++) {
        SCOPED_POOL(memory);
        fixture *f = start(&memory);
        assert_ok(&f->ctx, join(f, "08_669,7,007", sheets[s]));
        assert_values(f, 12, NAN, 1.5);
        assert_false(f->joined.matched[1]);
        assert_noted(f, "1 sample has no laboratory row: 7");
    }
}

TEST(limits_and_gaps_follow_the_stated_rules)
{
    SCOPED_POOL(memory);
    fixture *f = start(&memory);
    assert_ok(&f->ctx, join(f, "a,b,c,d,e,f,g,h",
                            "id,C\na,NA\nb,ND\nc,<0.4\nd,< LOD\ne,0.3\nf,>90\ng,-9999\nh,\nunused,text\n"));
    assert_values(f, NAN, NAN, 0.2, 0.15, 0.3, 90, NAN, NAN);
    assert_noted(f, "1 value below a stated limit");
    assert_noted(f, "taken as 0.15, half the smallest");
    assert_noted(f, "1 value marked ND");
    assert_noted(f, "1 id has no spectrum: unused");
}

TEST(bad_sheets_name_the_cause)
{
    const char *cases[][2] = {
        {"Title\n\nid,C\na,1\nb,abc\n", "one.csv: row 5, column 'C': 'abc' is not a number"},
        {"id,C\na,\"1,250\"\nb,3.5\n",
         "row 2, column 'C': '1,250' may be a decimal or have a thousands mark"},
        {"id;C\na;1.250\nb;3,5\n", "'1.250' may be"},
        {"id,C,N\na,1,5,2\nb,1,2\nc,1,2\n", "row 2 has 4 cells, but the header has 3"},
        {"id,C,N\na,1\nb,1,2\n", "row 2 has 2 cells"},
        {"id,Carbon\na,1\n", "one.csv has no column 'C'"},
        {"id,C,C\na,1,2\n", "columns 2 and 3 are both called 'C'"},
        {"id,C\nx,1\ny,2\n", "no id in common: the spectra have a, b, and its column 'id' has x, y"},
        {"id,C\n", "no rows"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        SCOPED_POOL(memory);
        fixture *f = start(&memory);
        assert_fails(&f->ctx, join(f, "a,b", cases[c][0]), LOAM_ERROR_INPUT, cases[c][1]);
    }
}

TEST(three_decimals_after_a_comma_are_decimals_among_decimal_commas)
{
    SCOPED_POOL(memory);
    fixture *f = start(&memory);
    assert_ok(&f->ctx, join(f, "a,b", "id;C;N\na;1,250;0,1\nb;2,125;0,2\n"));
    assert_values(f, 1.25, 2.125);

    f = start(&memory);
    assert_ok(&f->ctx, join(f, "a,b,c,d", "id;C\na;1.250,5\nb;-2 125\nc;1.000.000\nd;1,250\n"));
    assert_values(f, 1250.5, -2125, 1e6, 1.25);
}

TEST(repeated_ids_are_averaged)
{
    SCOPED_POOL(memory);
    fixture *f = start(&memory);
    assert_ok(&f->ctx, join(f, "a,b,a", "id,C\na,1\nb,5\na,NA\na,2\nb,5\n"));
    assert_values(f, 1.5, 5, 1.5);
    assert_noted(f, "1 repeated id has different values of C, which were averaged: a");
}

TEST(ids_match_loosely_only_without_doubt)
{
    SCOPED_POOL(memory);
    fixture *f = start(&memory);
    assert_ok(&f->ctx, join(f, "bf_lo_1,P1-12,x_1,X-1,k,k_2", "id,C\nBF-LO-1,1\nP11-2,2\nx1,3\nk,4\n"));
    assert_values(f, 1, NAN, NAN, NAN, 4, NAN);

    f = start(&memory);
    assert_ok(&f->ctx, join(f, "W11_S_030,W1_S_001,235XS01,W111_S", "id,C\nW1,1\nW11,2\n235,3\n"));
    assert_values(f, 2, 1, 3, NAN);

    f = start(&memory);
    assert_fails(&f->ctx, join(f, "W1_A5,W1_B5", "id,C\nW1,1\n"), LOAM_ERROR_INPUT, "--id-pattern '^[^_]+'");
}

TEST(numbers_in_other_columns_never_pass_for_ids)
{
    SCOPED_POOL(memory);
    fixture *f = start(&memory);
    assert_fails(&f->ctx, join(f, "1,2,3", "n,sample_id,C\n1,a,1\n2,b,2\n3,c,3\n"), LOAM_ERROR_INPUT,
                 "no id in common");
    f->source.lab_id_column = "n";
    assert_ok(&f->ctx, join(f, "3,1", NULL));
    assert_values(f, 3, 1);

    f = start(&memory);
    assert_ok(&f->ctx, join(f, "103,101,2", "\"\",\"soil\",\"C\"\n\"1\",101,1\n\"2\",102,2\n\"3\",103,3\n"));
    assert_values(f, 3, 1, NAN);
}

TEST(units_come_from_a_row_or_a_name)
{
    const char *cases[][3] = {{"C", "id,C\nunit,(g/kg)\na,1\n", "g/kg"},
                              {"Clay (%)", "id,Clay (%)\na,1\n", "%"},
                              {"oc_usda.c729_w.pct", "id,oc_usda.c729_w.pct\na,1\n", "%"},
                              {"s_mg_kg", "id,s_mg_kg\na,1\n", "mg/kg"},
                              {"pH (H2O)", "id,pH (H2O)\na,1\n", ""}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        SCOPED_POOL(memory);
        fixture *f = start(&memory);
        f->request.properties = cases[c];
        assert_ok(&f->ctx, join(f, "a", cases[c][1]));
        assert_string_equal(f->joined.units[0], cases[c][2]);
    }
}

TEST(merged_sheets_agree_in_unit_or_are_pointed_out)
{
    SCOPED_POOL(memory);
    fixture *f = start(&memory);
    assert_ok(&f->ctx, add_sheet(f, "id,C\n,%\na,1\n"));
    assert_ok(&f->ctx, join(f, "a,b", "id,C\n,g kg-1\nb,25\n"));
    assert_values(f, 1, 2.5);
    assert_noted(f, "converted C from g kg-1 to %");

    f = start(&memory);
    assert_ok(&f->ctx, add_sheet(f, "id,C\na,1\nb,2\nc,3\n"));
    assert_ok(&f->ctx, join(f, "a,b,c,d,e,f", "id,C\nd,12\ne,18\nf,40\n"));
    assert_noted(f, "check the units of C: its median is 2 in one.csv but 18 in two.csv");
}

TEST(libraries_that_share_ids_for_different_soils_are_refused)
{
    SCOPED_POOL(memory);
    fixture *f = start(&memory);
    f->source.has_several_files = true;
    assert_ok(&f->ctx, add_sheet(f, "id,C\n1,1\n2,2\n3,3\n"));
    assert_fails(&f->ctx, join(f, "1,2,3", "id,C\n1,3\n2,1\n3,2\n"), LOAM_ERROR_INPUT,
                 "same ids for different soils");
    f->sheets[1] = f->sheets[0];
    assert_ok(&f->ctx, join(f, "1,2,3", NULL));
    assert_values(f, 1, 2, 3);
}

TEST(conditions_and_labels_reach_across_sheets)
{
    SCOPED_POOL(memory);
    fixture *f = start(&memory);
    f->request.labels = LIST("site");
    f->request.conditions = LIST("site!=x", "depth=2.50");
    f->request.label_count = 1;
    f->request.condition_count = 2;
    assert_ok(&f->ctx, add_sheet(f, "id,site,depth\na,x,2.5\nb,y,2.5\nc,z,10\n"));
    assert_ok(&f->ctx, join(f, "a,b,c,d", "id,C\na,1\nb,2\nc,3\nd,4\n"));
    assert_values(f, NAN, 2, NAN, NAN);
    assert_string_equal(f->joined.labels[0][1], "y");
    f->request.conditions = LIST("site=X", "depth=1");
    assert_fails(&f->ctx, join(f, "a,b,c,d", NULL), LOAM_ERROR_INPUT,
                 "no sample meets --where site=X; the column has x, y, z");
}

TEST(a_table_of_numbers_serves_as_a_sheet)
{
    SCOPED_POOL(memory);
    fixture *f = start(&memory);
    loam_table *sheet = table_new(&memory, "frame");
    assert_ok(&f->ctx, loam_table_add_numbers(&f->ctx, sheet, "id", (double[]){100000, 12, NAN}, 3));
    assert_ok(&f->ctx, loam_table_add_numbers(&f->ctx, sheet, "C", (double[]){1, 2, 3}, 3));
    f->sheets[f->request.sheet_count++] = sheet;
    assert_ok(&f->ctx, join(f, "12,100000", NULL));
    assert_values(f, 2, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_numbers_join_as_pandas_writes_them),
        cmocka_unit_test(units_may_stand_below_a_row_of_methods),
        cmocka_unit_test(marks_of_a_gap_are_no_labels),
        cmocka_unit_test(sheets_as_people_save_them_give_the_clean_values),
        cmocka_unit_test(limits_and_gaps_follow_the_stated_rules),
        cmocka_unit_test(bad_sheets_name_the_cause),
        cmocka_unit_test(three_decimals_after_a_comma_are_decimals_among_decimal_commas),
        cmocka_unit_test(repeated_ids_are_averaged),
        cmocka_unit_test(ids_match_loosely_only_without_doubt),
        cmocka_unit_test(numbers_in_other_columns_never_pass_for_ids),
        cmocka_unit_test(units_come_from_a_row_or_a_name),
        cmocka_unit_test(merged_sheets_agree_in_unit_or_are_pointed_out),
        cmocka_unit_test(libraries_that_share_ids_for_different_soils_are_refused),
        cmocka_unit_test(conditions_and_labels_reach_across_sheets),
        cmocka_unit_test(a_table_of_numbers_serves_as_a_sheet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
