/* Several users of one daemon. Only root can connect as others, so for the rest this is skipped. */
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/admin_calls.h"
#include "tests/support/sharing.h"
#include "tests/support/wire_client.h"

enum {
    ALICE = 61001,
    BOB,
    CAROL,
    TEAM = 62001,
    STRANGERS,
    INTERACTIVE,
};

#define CONFIG                                       \
    "socket_mode: 0666\nplans_per_user: 100\n"       \
    "shares:\n"                                      \
    "- {user: 61001, weight: 300}\n"                 \
    "- {group: 62003, weight: 50, class: latency}\n" \
    "- {group: 62001, class: latency}\n"

/* The daemon goes by who a process was when it connected. */
static gemmd_conn connect_as(uid_t uid, gid_t gid, gid_t further_group)
{
    gid_t groups[] = {gid, further_group}, own_gid = getegid();
    gemmd_conn other;

    assert_int_equal(chmod(service.folder, 0711), 0);
    assert_true(setgroups(2, groups) == 0 && setegid(gid) == 0 && seteuid(uid) == 0);

    gemmd_status status = daemon_connect(&service, &other);
    assert_true(seteuid(0) == 0 && setegid(own_gid) == 0 && setgroups(0, NULL) == 0);
    assert_ok(status);
    return other;
}

static gemmd_status open_from(gemmd_conn on, uid_t owner, const char *name, gemmd_buffer *buffer)
{
    return gemmd_buffer_open(
        on, name, &(gemmd_open_options){sizeof(gemmd_open_options), .has_owner = 1, .owner = owner},
        buffer);
}

TEST(each_audience_admits_its_own)
{
    static const char *const names[] = {"user", "group", "everyone"};
    const struct {
        gemmd_conn conn;
        gemmd_audience narrowest;
    } readers[] = {{connect_as(ALICE, TEAM, TEAM), GEMMD_FOR_USER},
                   {connect_as(ALICE, STRANGERS, STRANGERS), GEMMD_FOR_USER},
                   {connect_as(BOB, TEAM, STRANGERS), GEMMD_FOR_GROUP},
                   {connect_as(BOB, STRANGERS, TEAM), GEMMD_FOR_GROUP},
                   {connect_as(CAROL, STRANGERS, INTERACTIVE), GEMMD_FOR_EVERYONE}};
    gemmd_buffer buffer;

    for (gemmd_audience audience = 0; audience < COUNT_OF(names); audience++) {
        assert_ok(try_publishing(readers[0].conn, names[audience], 64, audience,
                                 (gemmd_publish_options){.audience = audience}, &buffer));
        for (size_t i = 0; i < COUNT_OF(readers); i++) {
            bool is_admitted = audience >= readers[i].narrowest;

            assert_status(open_from(readers[i].conn, ALICE, names[audience], &buffer),
                          is_admitted ? GEMMD_OK : GEMMD_BAD_HANDLE, "");
            if (is_admitted)
                assert_pattern(buffer, 64, audience);
        }
    }
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        assert_ok(gemmd_disconnect(readers[i].conn));
}

static uint64_t status_of_removing(int socket, uid_t owner)
{
    return wire_call(socket, UNPUBLISH, with_number(with_bytes(EMPTY, 1, "w", 1), 2, owner)).status;
}

static int dial_as(uid_t uid)
{
    assert_int_equal(seteuid(uid), 0);

    int socket = wire_dial(service.socket.text);
    assert_int_equal(seteuid(0), 0);
    assert_int_equal(wire_call(socket, HELLO, NUMBERS(1, 1)).status, GEMMD_OK);
    return socket;
}

TEST(nobody_takes_or_removes_anothers_name_but_root_may_remove_it)
{
    gemmd_conn alice = connect_as(ALICE, TEAM, TEAM), bob = connect_as(BOB, TEAM, TEAM);
    int as_bob = dial_as(BOB), as_root = dial_as(0);
    gemmd_buffer buffer;

    assert_ok(try_publishing(alice, "w", 64, 1,
                             (gemmd_publish_options){.audience = GEMMD_FOR_EVERYONE}, &buffer));
    assert_status(gemmd_buffer_open(bob, "w", NULL, &buffer), GEMMD_BAD_HANDLE, "user 61002");
    publish_pattern(bob, "w", 64, 2, GEMMD_PUBLISH_REPLACE);
    assert_pattern(open_published(bob, "w"), 64, 2);
    assert_ok(gemmd_buffer_unpublish(bob, "w"));
    assert_int_equal(status_of_removing(as_bob, ALICE), GEMMD_DENIED);
    assert_pattern(open_published(alice, "w"), 64, 1);
    assert_int_equal(status_of_removing(as_root, ALICE), GEMMD_OK);
    assert_status(gemmd_buffer_open(alice, "w", NULL, &buffer), GEMMD_BAD_HANDLE, "user 61001");
    close(as_bob);
    close(as_root);
    assert_ok(gemmd_disconnect(alice));
    assert_ok(gemmd_disconnect(bob));
}

static void assert_share(gemmd_conn other, uint32_t weight, bool is_latency_class)
{
    struct answer answer;

    assert_true(daemon_reaches(&service, "clients", 2));

    const Gemmd__Activity *activity = daemon_activity(&service, &answer);
    const Gemmd__ClientReport *client = activity->clients[activity->clients[0]->uid == 0];
    assert_int_equal(client->weight, weight);
    assert_int_equal(client->latency_class, is_latency_class);
    answer_clear(&answer);
    assert_ok(gemmd_disconnect(other));
}

TEST(the_first_rule_that_applies_gives_the_share)
{
    assert_share(connect_as(ALICE, TEAM, INTERACTIVE), 300, false);
    assert_share(connect_as(BOB, TEAM, INTERACTIVE), 50, true);
    assert_share(connect_as(BOB, TEAM, STRANGERS), 100, true);
    assert_share(connect_as(CAROL, STRANGERS, STRANGERS), 100, false);
}

TEST(one_users_limit_leaves_the_others_alone)
{
    gemmd_conn greedy = connect_as(ALICE, TEAM, TEAM), modest = connect_as(BOB, TEAM, TEAM);
    gemmd_problem problem = matmul_of(GEMMD_F32, 1, 1, 1);
    gemmd_plan plan;

    for (int i = 0; i < 100; i++)
        assert_ok(gemmd_plan_create(greedy, &problem, NULL, &plan));
    assert_status(gemmd_plan_create(greedy, &problem, NULL, &plan), GEMMD_LIMIT,
                  "user 61001 has 100");
    assert_ok(gemmd_plan_create(modest, &problem, NULL, &plan));
    assert_ok(gemmd_disconnect(greedy));
    assert_ok(gemmd_disconnect(modest));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(each_audience_admits_its_own),
        SERVICE_TEST(one_users_limit_leaves_the_others_alone),
        SERVICE_TEST(nobody_takes_or_removes_anothers_name_but_root_may_remove_it),
        SERVICE_TEST(the_first_rule_that_applies_gives_the_share),
    };

    if (geteuid() != 0 || seteuid(ALICE) != 0 || seteuid(0) != 0) {
        puts("skipped: only root can connect as other users");
        return EXIT_SKIP;
    }
    return RUN_SERVICE_TESTS(tests, CONFIG);
}
