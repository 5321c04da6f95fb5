#include "tests/support/admin_calls.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "proto/base/util.h"

#define PATIENCE_NS (60 * NS_PER_S)
#define RETRY_US 5000

gemmd_status daemon_ask(const struct daemon *daemon, Gemmd__Request request,
                        Gemmd__Reply__BodyCase expected, struct answer *answer)
{
    struct link link;
    gemmd_status status =
        link_open(&link, &(gemmd_connect_options){.socket = daemon->socket.text}, true, answer);

    request.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&gemmd__request__descriptor);
    if (status == GEMMD_OK) {
        answer_clear(answer);
        status = link_call(&link, &request, -1, expected, answer);
    }
    link_close(&link);
    return status;
}

static const Gemmd__Reply *demand(const struct daemon *daemon, Gemmd__Request request,
                                  Gemmd__Reply__BodyCase expected, struct answer *answer)
{
    if (daemon_ask(daemon, request, expected, answer) != GEMMD_OK)
        give_up("the daemon refused an administrator: %s", gemmd_last_error());
    return answer->reply;
}

gemmd_status daemon_tune(const struct daemon *daemon, const char *problem, struct name *chosen)
{
    Gemmd__Tune tune = GEMMD__TUNE__INIT;
    Gemmd__Request request = {.body_case = GEMMD__REQUEST__BODY_TUNE, .tune = &tune};
    struct answer answer;

    tune.problem = (char *)problem;
    TRY(daemon_ask(daemon, request, GEMMD__REPLY__BODY_TUNED, &answer));
    if (chosen)
        COPY_TEXT(chosen->text, answer.reply->tuned->tuning->timings[0]->solution);
    answer_clear(&answer);
    return GEMMD_OK;
}

gemmd_status daemon_adjust(const struct daemon *daemon, Gemmd__Adjust adjust)
{
    Gemmd__Request request = {.body_case = GEMMD__REQUEST__BODY_ADJUST, .adjust = &adjust};
    struct answer answer;

    adjust.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&gemmd__adjust__descriptor);
    TRY(daemon_ask(daemon, request, GEMMD__REPLY__BODY_DIAGNOSTICS, &answer));
    answer_clear(&answer);
    return GEMMD_OK;
}

uint64_t daemon_forget(const struct daemon *daemon, const char *problem)
{
    Gemmd__ForgetTuning forget = GEMMD__FORGET_TUNING__INIT;
    Gemmd__Request request = {.body_case = GEMMD__REQUEST__BODY_FORGET_TUNING,
                              .forget_tuning = &forget};
    struct answer answer;

    forget.problem = (char *)problem;

    uint64_t removed = demand(daemon, request, GEMMD__REPLY__BODY_TUNING_CHANGED, &answer)
                           ->tuning_changed->removed;
    answer_clear(&answer);
    return removed;
}

const Gemmd__TuningList *daemon_tunings(const struct daemon *daemon, struct answer *answer)
{
    Gemmd__ListTuning list = GEMMD__LIST_TUNING__INIT;
    Gemmd__Request request = {.body_case = GEMMD__REQUEST__BODY_LIST_TUNING, .list_tuning = &list};

    return demand(daemon, request, GEMMD__REPLY__BODY_TUNING_LIST, answer)->tuning_list;
}

const Gemmd__Activity *daemon_activity(const struct daemon *daemon, struct answer *answer)
{
    Gemmd__GetActivity get = GEMMD__GET_ACTIVITY__INIT;
    Gemmd__Request request = {.body_case = GEMMD__REQUEST__BODY_GET_ACTIVITY, .get_activity = &get};

    get.most_clients = get.most_problems = get.most_buffers = UINT32_MAX;
    return demand(daemon, request, GEMMD__REPLY__BODY_ACTIVITY, answer)->activity;
}

bool daemon_has_results(const struct daemon *daemon, size_t count)
{
    for (int64_t deadline = monotonic_ns() + PATIENCE_NS; monotonic_ns() < deadline;
         usleep(RETRY_US)) {
        struct answer answer;
        size_t stored = daemon_tunings(daemon, &answer)->n_tunings;

        answer_clear(&answer);
        if (stored >= count)
            return stored == count;
    }
    return false;
}

void daemon_restart(struct daemon *daemon, int signal)
{
    kill(daemon->pid, signal);
    if (await_process(daemon->pid) != 0 && signal != SIGKILL)
        give_up("the daemon did not stop cleanly");
    daemon_launch(daemon);
}

unsigned daemon_logged(const struct daemon *daemon, const char *part)
{
    FILE *log = fopen(daemon_file(daemon, "log").text, "re");
    unsigned count = 0;
    char *line = NULL;
    size_t room = 0;

    if (!log)
        give_up("the daemon keeps no log");
    while (getline(&line, &room, log) > 0)
        count += strstr(line, part) != NULL;
    free(line);
    fclose(log);
    return count;
}
