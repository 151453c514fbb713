/* Lists the devices of a selector. Its case and the spaces around it must change nothing. */
#include "fuzz.h"

#include <anygpu/anygpu.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static ag_status count_devices(const char *selector, size_t *count)
{
    const ag_device *best = NULL;
    ag_status status = ag_devices(selector, &best, 1, count);
    EXPECT(status == AG_OK || status == AG_ERR_SYNTAX || status == AG_ERR_NO_DEVICE);
    EXPECT((status == AG_OK) == (*count > 0 && best));
    if (status != AG_OK)
        expect_message(ag_error_message());
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    char *selector = fuzz_copy(data, bytes), *loud;
    EXPECT(asprintf(&loud, " %s\t", selector) > 0);
    for (char *c = loud; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    size_t count, loud_count;
    EXPECT(count_devices(selector, &count) == count_devices(loud, &loud_count));
    EXPECT(count == loud_count);
    free(selector);
    free(loud);
    return 0;
}
