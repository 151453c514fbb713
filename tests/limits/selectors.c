/* Each limit of a selector is met, and passed by one. */
#include "sizes.h"

#include <stdlib.h>

static const struct {
    pattern text;
    int most;
    const char *words;
} limits[] = {
    {{" ", "cpu", ""}, 4096 - 3, "at most 4096 bytes"},
    {{"", "cpu:0", ",#"}, 255, "256 terms"},
    {{"!cpu:1,", "cpu", ""}, 255, "256 terms"},
    {{"", "cpu,", "b"}, 47, "at most 47 characters"},
    {{"", "cpu,!name=", "n"}, 127, "at most 127 characters"},
    {{"", "cpu:", "0"}, 9, "too large"},
};

START_TEST(a_selector_past_a_limit_is_refused_in_little_memory)
{
    char *longest = pattern_text(limits[_i].text, limits[_i].most);
    char *longer = pattern_text(limits[_i].text, limits[_i].most + 1);
    char *huge = pattern_text(limits[_i].text, 1 << 18);
    size_t count = 0;
    assert_ok(ag_devices(longest, NULL, 0, &count));
    ck_assert_uint_eq(count, 1);
    allow_mebibytes(1);
    assert_fails(ag_devices(longer, NULL, 0, &count), AG_ERR_SYNTAX, limits[_i].words);
    assert_fails(ag_devices(huge, NULL, 0, &count), AG_ERR_SYNTAX, "at most 4096 bytes");
    free(longest);
    free(longer);
    free(huge);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("limits of selectors", &tests);
    tcase_add_loop_test(tests, a_selector_past_a_limit_is_refused_in_little_memory, 0,
                        ARRAY_LENGTH(limits));
    return suite;
}
