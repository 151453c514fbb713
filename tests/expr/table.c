/* Every row of the table of functions, including those that only a method, an operator or a module
 * reaches. This test is linked with the core's objects. */
#include "core/ops/table/table.h"
#include "tests/support/support.h"

#define ROWS(topic, rows) rows##_functions,
static const function *const tables[] = {FUNCTION_TABLES(ROWS)};

START_TEST(every_row_has_a_line_of_help)
{
    for (const function *f = tables[_i]; f->synopsis; f++) {
        const char *end = strchr(f->synopsis, ')');
        ck_assert_msg(end && strncmp(end, "): ", 3) == 0, "%s has no help", f->synopsis);
        size_t length = strlen(function_help(f));
        ck_assert_msg(length > 0 && length <= 76, "the help of %s is not one line", f->synopsis);
    }
}
END_TEST

START_TEST(every_row_fits_a_call_and_a_description)
{
    for (const function *f = tables[_i]; f->synopsis; f++) {
        ag_function_info info;
        size_t length = strcspn(f->synopsis, ")") - strcspn(f->synopsis, "(");
        ck_assert_msg(length <= sizeof info.parameters, "%s is too long", f->synopsis);
        ck_assert_msg(!function_parameter(f, MAX_PARAMETERS, &(parameter){0}),
                      "%s has too many parameters", f->synopsis);
    }
}
END_TEST

START_TEST(no_row_is_hidden_by_another)
{
    for (const function *f = tables[_i]; f->synopsis; f++) {
        for (const char *at = f->synopsis; *at != '('; at += *at == '|') {
            span name = {at, 1 + (int)strcspn(at + 1, "|(")};
            for (int flags = f->flags & ~(MAKES_VIEW | TAKES_SCALARS | ASSIGNS | TAKES_SEVERAL);
                 flags; flags &= flags - 1)
                ck_assert_msg(function_find(name, flags & -flags) == f, "%s is hidden",
                              f->synopsis);
            at += name.length;
        }
    }
}
END_TEST

START_TEST(every_elementwise_operation_has_a_row)
{
#define NAME(ID, name, ...) #name,
    static const char *const names[] = {AG_OPERATIONS(NAME)};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        ck_assert_msg(function_find((span){names[i], (int)strlen(names[i])}, AS_FUNCTION),
                      "%s has no row", names[i]);
}
END_TEST

static size_t index_of(const char *name)
{
    ag_function_info info = {.size = sizeof info};
    for (size_t i = 0;; i++) {
        assert_ok(ag_function_describe(i, &info));
        if (strcmp(info.name, name) == 0)
            return i;
    }
}

START_TEST(a_description_comes_from_the_row)
{
    ag_function_info info = {.size = sizeof info};
    assert_ok(ag_function_describe(index_of("amax"), &info));
    ck_assert_str_eq(info.topic, "reduce");
    ck_assert_str_eq(info.parameters, "a|x axis? * keepdims?");
    ck_assert_str_eq(info.help, "The greatest value");
}
END_TEST

START_TEST(a_description_stops_at_the_size_of_an_older_struct)
{
    ag_function_info info = {.size = offsetof(ag_function_info, parameters), .parameters = "kept"};
    assert_ok(ag_function_describe(index_of("amax"), &info));
    ck_assert_str_eq(info.name, "amax");
    ck_assert_str_eq(info.parameters, "kept");
    ck_assert_ptr_null(info.help);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("table");
    TCase *tests = tcase_create("table");
    suite_add_tcase(suite, tests);
    tcase_add_loop_test(tests, every_row_has_a_line_of_help, 0, ARRAY_LENGTH(tables));
    tcase_add_loop_test(tests, every_row_fits_a_call_and_a_description, 0, ARRAY_LENGTH(tables));
    tcase_add_loop_test(tests, no_row_is_hidden_by_another, 0, ARRAY_LENGTH(tables));
    tcase_add_test(tests, every_elementwise_operation_has_a_row);
    tcase_add_test(tests, a_description_comes_from_the_row);
    tcase_add_test(tests, a_description_stops_at_the_size_of_an_older_struct);
    return suite;
}
