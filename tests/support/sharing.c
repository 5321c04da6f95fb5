#include "tests/support/sharing.h"

#include <stdlib.h>
#include <unistd.h>

#include "tests/support/admin_calls.h"

#define PATIENCE_NS (15 * NS_PER_S)

static unsigned char *make_pattern(uint64_t bytes, uint64_t seed)
{
    unsigned char *data = malloc(bytes + 1);

    if (!data)
        give_up("out of memory");
    for (uint64_t i = 0; i < bytes; i++)
        data[i] = (unsigned char)hash_mix(seed << 40, i);
    return data;
}

gemmd_buffer_info info_of(gemmd_buffer buffer)
{
    gemmd_buffer_info info = {.struct_size = sizeof info};

    assert_ok(gemmd_buffer_get_info(buffer, &info));
    return info;
}

void write_pattern(gemmd_buffer buffer, uint64_t seed)
{
    uint64_t bytes = info_of(buffer).bytes;
    unsigned char *data = make_pattern(bytes, seed);

    assert_ok(gemmd_buffer_write(buffer, 0, data, bytes));
    free(data);
}

void assert_pattern(gemmd_buffer buffer, uint64_t bytes, uint64_t seed)
{
    unsigned char *wanted = make_pattern(bytes, seed), *got = make_pattern(bytes, ~seed);

    assert_int_equal(info_of(buffer).bytes, bytes);
    assert_ok(gemmd_buffer_read(buffer, 0, got, bytes));
    assert_true(memcmp(got, wanted, bytes) == 0);
    free(wanted);
    free(got);
}

gemmd_status try_publishing(gemmd_conn on, const char *name, uint64_t bytes, uint64_t seed,
                            gemmd_publish_options options, gemmd_buffer *published)
{
    gemmd_buffer source = make_buffer(on, GEMMD_DEVICE_BUFFER, bytes);

    options.struct_size = sizeof options;
    write_pattern(source, seed);

    gemmd_status status = gemmd_buffer_publish(source, name, &options, published);
    gemmd_buffer_destroy(source);
    return status;
}

gemmd_buffer publish_pattern(gemmd_conn on, const char *name, uint64_t bytes, uint64_t seed,
                             uint32_t flags)
{
    gemmd_buffer published;

    assert_ok(
        try_publishing(on, name, bytes, seed, (gemmd_publish_options){.flags = flags}, &published));
    return published;
}

gemmd_buffer open_published(gemmd_conn on, const char *name)
{
    gemmd_buffer buffer;

    assert_ok(gemmd_buffer_open(on, name, NULL, &buffer));
    return buffer;
}

static size_t published_count(void)
{
    Gemmd__ListPublished list = GEMMD__LIST_PUBLISHED__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;
    struct answer answer;

    request.body_case = GEMMD__REQUEST__BODY_LIST_PUBLISHED;
    request.list_published = &list;
    assert_ok(daemon_ask(&service, request, GEMMD__REPLY__BODY_PUBLISHED_LIST, &answer));

    size_t count = answer.reply->published_list->n_published;
    answer_clear(&answer);
    return count;
}

void await_published_count(size_t count)
{
    int64_t deadline = monotonic_ns() + PATIENCE_NS;

    while (published_count() != count && monotonic_ns() < deadline)
        usleep(1000);
    assert_int_equal(published_count(), count);
}
