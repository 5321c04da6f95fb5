/* What the tests of published buffers share. */
#ifndef TESTS_SHARING_H
#define TESTS_SHARING_H

#include "tests/support/service.h"

/* Bytes that depend on the seed and on their place. */
void write_pattern(gemmd_buffer buffer, uint64_t seed);
void assert_pattern(gemmd_buffer buffer, uint64_t bytes, uint64_t seed);

/* The source is destroyed. `options` need no struct_size. */
gemmd_status try_publishing(gemmd_conn on, const char *name, uint64_t bytes, uint64_t seed,
                            gemmd_publish_options options, gemmd_buffer *published);
gemmd_buffer publish_pattern(gemmd_conn on, const char *name, uint64_t bytes, uint64_t seed,
                             uint32_t flags);

gemmd_buffer open_published(gemmd_conn on, const char *name);
gemmd_buffer_info info_of(gemmd_buffer buffer);

/* Waits for the daemon to list so many, in any state. */
void await_published_count(size_t count);

#endif
