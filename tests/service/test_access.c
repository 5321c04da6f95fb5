/* Who may connect, who may administer, and what the rest see. Only root can connect as others, so
 * for anyone else only the limit on connections is tested. */
#include <grp.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/admin_calls.h"
#include "tests/support/sharing.h"
#include "tests/support/wire_client.h"

enum {
    ALICE = 61001,
    BOB,
    OPERATOR,
    TEAM = 62001,
    STRANGERS,
    OPERATORS,
};

#define OPEN_TO_ALL "socket_mode: 0666\n"
#define ADMINS "admin_users: [61003]\nadmin_groups: [62003]\n"

static void start(const char *config)
{
    daemon_start(&service, ON_CPU, config);
    assert_int_equal(chmod(service.folder, 0711), 0);
}

static void become_root(void)
{
    assert_true(seteuid(0) == 0 && setegid(0) == 0 && setgroups(0, NULL) == 0);
}

static int stop(void **state)
{
    (void)state;
    if (getuid() == 0)
        become_root();
    return daemon_finish(&service);
}

static void need_root(void)
{
    if (getuid() != 0 || seteuid(ALICE) != 0 || seteuid(0) != 0)
        skip_because("only root can be another user");
}

static void become(uid_t uid, gid_t gid, gid_t further_group)
{
    become_root();
    assert_true(setgroups(1, &further_group) == 0 && setegid(gid) == 0 && seteuid(uid) == 0);
}

static gemmd_conn connected(void)
{
    gemmd_conn made;

    assert_ok(daemon_connect(&service, &made));
    return made;
}

static gemmd_status try_connecting(void)
{
    gemmd_conn made;

    TRY(daemon_connect(&service, &made));
    return gemmd_disconnect(made);
}

static gemmd_status try_asking(Gemmd__Request request, Gemmd__Reply__BodyCase expected)
{
    struct answer answer;

    TRY(daemon_ask(&service, request, expected, &answer));
    answer_clear(&answer);
    return GEMMD_OK;
}

#define ASK(CASE, member, REPLY)                                                         \
    try_asking((Gemmd__Request){.body_case = GEMMD__REQUEST__BODY_##CASE,                \
                                .member = &(__typeof__(                                  \
                                    *(Gemmd__Request){0}.member))GEMMD__##CASE##__INIT}, \
               GEMMD__REPLY__BODY_##REPLY)

static void reload_with(const char *config)
{
    become_root();
    daemon_configure(&service, config);
    assert_ok(ASK(RELOAD, reload, RELOADED));
}

TEST(only_the_allowed_and_administrators_connect)
{
    need_root();
    start(OPEN_TO_ALL ADMINS "allow_users: [61001]\nallow_groups: [62001]\n");
    assert_ok(try_connecting());
    become(ALICE, STRANGERS, STRANGERS);
    assert_ok(try_connecting());
    become(BOB, TEAM, STRANGERS);
    assert_ok(try_connecting());
    become(BOB, STRANGERS, TEAM);
    assert_ok(try_connecting());
    become(BOB, STRANGERS, OPERATORS);
    assert_ok(try_connecting());
    become(BOB, STRANGERS, STRANGERS);
    assert_status(try_connecting(), GEMMD_DENIED,
                  "user 61002 is in neither the daemon's allow_users");
    assert_status(ASK(GET_REPORT, get_report, REPORT), GEMMD_DENIED, "allow_groups");
}

TEST(a_reload_shuts_the_door_but_not_on_those_inside)
{
    need_root();
    start(OPEN_TO_ALL);
    become(BOB, STRANGERS, STRANGERS);

    gemmd_conn inside = connected();
    reload_with(OPEN_TO_ALL "allow_groups: []\n");
    become(BOB, STRANGERS, STRANGERS);
    assert_status(try_connecting(), GEMMD_DENIED, "");
    make_buffer(inside, GEMMD_DEVICE_BUFFER, 8);
    assert_ok(gemmd_disconnect(inside));
}

static void assert_admin_commands(gemmd_status status, const char *part)
{
    Gemmd__TuningList none = GEMMD__TUNING_LIST__INIT;
    Gemmd__Request put = {.body_case = GEMMD__REQUEST__BODY_PUT_TUNING, .put_tuning = &none};

    assert_ok(ASK(GET_REPORT, get_report, REPORT));
    assert_status(ASK(RELOAD, reload, RELOADED), status, part);
    assert_status(ASK(ADJUST, adjust, DIAGNOSTICS), status, part);
    assert_status(ASK(LIST_TUNING, list_tuning, TUNING_LIST), status, part);
    assert_status(ASK(FORGET_TUNING, forget_tuning, TUNING_CHANGED), status, part);
    assert_status(try_asking(put, GEMMD__REPLY__BODY_TUNING_CHANGED), status, part);
    assert_status(daemon_tune(&service, "amax m=2 n=3 type=f32", NULL), status, part);
}

TEST(admin_commands_are_for_administrators)
{
    need_root();
    start(OPEN_TO_ALL ADMINS "tuning: manual\n");
    become(OPERATOR, STRANGERS, STRANGERS);
    assert_admin_commands(GEMMD_OK, "");
    become(BOB, STRANGERS, OPERATORS);
    assert_admin_commands(GEMMD_OK, "");
    become(BOB, TEAM, STRANGERS);
    assert_admin_commands(GEMMD_DENIED, "admin_users");
}

/* One who is to see a single client asks for root's, and must get their own all the same. */
static void assert_sees(size_t clients, size_t problems, size_t published)
{
    Gemmd__GetActivity get = GEMMD__GET_ACTIVITY__INIT;
    Gemmd__ListPublished list = GEMMD__LIST_PUBLISHED__INIT;
    struct answer answer;

    get.most_clients = get.most_problems = get.most_buffers = 100;
    get.set_user_case = clients == 1 ? GEMMD__GET_ACTIVITY__SET_USER_USER : 0;
    assert_ok(daemon_ask(
        &service,
        (Gemmd__Request){.body_case = GEMMD__REQUEST__BODY_GET_ACTIVITY, .get_activity = &get},
        GEMMD__REPLY__BODY_ACTIVITY, &answer));

    const Gemmd__Activity *activity = answer.reply->activity;
    assert_true(activity->n_clients == clients && activity->client_count == clients);
    assert_int_equal(activity->n_problems, problems);
    assert_true(activity->n_buffers > 0);
    assert_true(clients > 1 || activity->clients[0]->uid == geteuid());
    for (size_t i = 0; clients == 1 && i < activity->n_buffers; i++)
        assert_int_equal(activity->buffers[i]->client, activity->clients[0]->id);
    answer_clear(&answer);
    assert_ok(daemon_ask(
        &service,
        (Gemmd__Request){.body_case = GEMMD__REQUEST__BODY_LIST_PUBLISHED, .list_published = &list},
        GEMMD__REPLY__BODY_PUBLISHED_LIST, &answer));
    assert_int_equal(answer.reply->published_list->n_published, published);
    answer_clear(&answer);
}

TEST(others_see_only_what_is_theirs_or_open_to_them)
{
    static const char *const names[] = {"user", "group", "everyone"};
    gemmd_buffer buffer;

    need_root();
    start(OPEN_TO_ALL ADMINS);
    become(ALICE, TEAM, TEAM);

    gemmd_conn alice = connected();
    struct tally tally = make_tally(alice);
    gemmd_queue queue;
    assert_ok(gemmd_queue_create(alice, &queue));
    assert_ok(gemmd_wait(queue, submit_tally(queue, &tally), GEMMD_FOREVER));
    for (gemmd_audience audience = 0; audience < COUNT_OF(names); audience++)
        assert_ok(try_publishing(alice, names[audience], 64, 1,
                                 (gemmd_publish_options){.audience = audience}, &buffer));
    become(BOB, STRANGERS, STRANGERS);

    gemmd_conn bob = connected();
    make_buffer(bob, GEMMD_DEVICE_BUFFER, 8);
    assert_sees(1, 0, 1);
    become(BOB, STRANGERS, TEAM);
    assert_sees(1, 0, 2);
    become(ALICE, STRANGERS, STRANGERS);
    assert_sees(1, 0, 3);
    become(OPERATOR, STRANGERS, STRANGERS);
    assert_sees(2, 1, 3);
    assert_ok(gemmd_disconnect(alice));
    assert_ok(gemmd_disconnect(bob));
}

/* The supervisor hears of an end a moment after the client has made it. */
static gemmd_conn connected_once_there_is_room(void)
{
    int64_t deadline = monotonic_ns() + 30 * NS_PER_S;
    gemmd_status status;
    gemmd_conn made;

    while ((status = daemon_connect(&service, &made)) != GEMMD_OK && monotonic_ns() < deadline)
        usleep(1000);
    assert_ok(status);
    return made;
}

TEST(connections_are_limited_and_an_administrator_can_still_look)
{
    start("connections_per_user: 2\n");

    gemmd_conn first = connected_once_there_is_room(), second = connected_once_there_is_room();
    assert_status(try_connecting(), GEMMD_LIMIT, "connections_per_user is 2");
    assert_int_equal(daemon_count(&service, "clients"), 2);
    assert_ok(gemmd_disconnect(first));
    first = connected_once_there_is_room();
    assert_status(try_connecting(), GEMMD_LIMIT, "");

    kill(daemon_worker(&service), SIGKILL);
    assert_true(daemon_reaches(&service, "worker_restarts", 1));
    gemmd_disconnect(first);
    gemmd_disconnect(second);
    first = connected_once_there_is_room();
    second = connected_once_there_is_room();
    assert_ok(gemmd_disconnect(first));
    assert_ok(gemmd_disconnect(second));
}

/* The stopped worker is given the connection, and dies without having answered. */
TEST(a_client_that_arrives_as_its_worker_dies_gets_the_next)
{
    start("");

    pid_t worker = daemon_worker(&service);
    freeze(worker);

    pid_t client = fork_child();
    if (client == 0)
        _exit(try_connecting());
    await_sleep(client);
    await_sleep(service.pid);
    kill(worker, SIGKILL);
    assert_int_equal(await_process(client), GEMMD_OK);
}

TEST(silent_connections_count_against_their_own_user_alone)
{
    need_root();
    start(OPEN_TO_ALL "connections_per_user: 2\nhello_timeout: 10min\n");
    become(ALICE, TEAM, TEAM);

    int silent[] = {wire_dial(service.socket.text), wire_dial(service.socket.text),
                    wire_dial(service.socket.text)};
    assert_int_equal(wire_receive(silent[2]).status, GEMMD_LIMIT);
    assert_status(ASK(GET_REPORT, get_report, REPORT), GEMMD_LIMIT, "user 61001 has 2 connections");
    become(BOB, TEAM, TEAM);
    assert_ok(try_connecting());
    for (size_t i = 0; i < COUNT_OF(silent); i++)
        close(silent[i]);
    become(ALICE, TEAM, TEAM);
    assert_ok(gemmd_disconnect(connected_once_there_is_room()));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(connections_are_limited_and_an_administrator_can_still_look,
                                  stop),
        cmocka_unit_test_teardown(a_client_that_arrives_as_its_worker_dies_gets_the_next, stop),
        cmocka_unit_test_teardown(only_the_allowed_and_administrators_connect, stop),
        cmocka_unit_test_teardown(a_reload_shuts_the_door_but_not_on_those_inside, stop),
        cmocka_unit_test_teardown(admin_commands_are_for_administrators, stop),
        cmocka_unit_test_teardown(others_see_only_what_is_theirs_or_open_to_them, stop),
        cmocka_unit_test_teardown(silent_connections_count_against_their_own_user_alone, stop),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
