/* cmocka, and assertions for statuses. */
#ifndef TESTS_TEST_H
#define TESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "proto/base/util.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* For a case that this machine cannot run; tests/checks/skips.py lists the reason. A plain skip()
 * is for a case that runs on another of the test devices. */
#define skip_because(reason)                      \
    do {                                          \
        print_message("skipped: %s\n", (reason)); \
        skip();                                   \
    } while (0)

#define assert_contains(text, part)                                     \
    do {                                                                \
        if (!strstr(text, part))                                        \
            fail_msg("\"%s\" does not contain \"%s\"", (text), (part)); \
    } while (0)

#endif
