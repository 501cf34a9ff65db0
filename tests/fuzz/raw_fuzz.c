#include <stdlib.h>

#include "tests/fuzz/raw_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error = {""};
    struct raw *raw = raw_parse(bytes, size, &error);
    if (raw ? !raw_is_consistent(raw) : !error.text[0])
        abort();
    raw_free(raw);
    return 0;
}
