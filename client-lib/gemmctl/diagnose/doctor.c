/* gemmctl doctor: why a client cannot connect or a GPU is not in use, and what to do. */
#include "client-lib/gemmctl/diagnose/doctor.h"

#include <stdarg.h>
#include <stdlib.h>

#include "client-lib/gemmctl/base/ask.h"
#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/json.h"
#include "client-lib/gemmctl/base/text.h"

#define PATIENCE_MS 10000

static cJSON *findings; /* NULL: they are printed as they come */
static bool has_problem;

static void print_beside(const char *label, const char *text)
{
    print_wrapped(text, (size_t)printf("%-8s ", label), output_width());
}

void finding(enum verdict verdict, const char *advice, const char *format, ...)
{
    static const char *const names[] = {[FINE] = "ok", [NOTICE] = "notice", [PROBLEM] = "problem"};
    char text[4 * REASON_BYTES];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    make_printable(text);
    has_problem |= verdict == PROBLEM;
    if (findings) {
        cJSON *object = json_append(findings);

        cJSON_AddStringToObject(object, "verdict", names[verdict]);
        cJSON_AddStringToObject(object, "text", text);
        cJSON_AddStringToObject(object, "advice", advice);
        return;
    }
    print_beside(names[verdict], text);
    if (*advice)
        print_beside("", advice);
    fflush(stdout);
}

static void examine_daemon(const Gemmd__Report *report)
{
    if (*report->reload_trouble)
        finding(PROBLEM, "Mend the file and run 'gemmctl reload'; as it is, a restart would fail.",
                "The last reload failed, and %s", report->reload_trouble);
    if (*report->store_trouble)
        finding(NOTICE, "Make room in the state folder, or let the daemon write there.",
                "Tuning results are not being saved: %s", report->store_trouble);
}

/* `values` holds two 2 x 2 matrices, and receives their product. */
static gemmd_status multiply(gemmd_conn conn, float values[12])
{
    gemmd_problem problem = {.struct_size = sizeof problem,
                             .op = GEMMD_OP_MATMUL,
                             .type = GEMMD_F32,
                             .order = GEMMD_ROW_MAJOR,
                             .m = 2,
                             .n = 2,
                             .k = 2};
    gemmd_buffer buffer;
    gemmd_ticket ticket;
    gemmd_queue queue;
    gemmd_plan plan;

    TRY(gemmd_buffer_create(conn, GEMMD_HOST_BUFFER, 12 * sizeof *values, &buffer));

    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_A, buffer, 0),
                        gemmd_operand_arg(GEMMD_ROLE_B, buffer, 4 * sizeof *values),
                        gemmd_operand_arg(GEMMD_ROLE_D, buffer, 8 * sizeof *values)};
    TRY(gemmd_buffer_write(buffer, 0, values, 12 * sizeof *values));
    TRY(gemmd_plan_create(conn, &problem, NULL, &plan));
    TRY(gemmd_queue_create(conn, &queue));
    TRY(gemmd_submit(queue, plan, args, COUNT_OF(args), &ticket));
    TRY(gemmd_wait(queue, ticket, PATIENCE_MS));
    return gemmd_buffer_read(buffer, 0, values, 12 * sizeof *values);
}

static void try_product(gemmd_conn conn, const char *device)
{
    float v[12] = {1, 2, 3, 4, 5, 6, 7, 8};
    gemmd_status status = multiply(conn, v);

    if (status == GEMMD_PENDING)
        finding(PROBLEM,
                "'gemmctl clients' shows who is using it. A stuck worker is replaced after "
                "hang_timeout.",
                "A small product on %s did not finish in %d s", device, PATIENCE_MS / 1000);
    else if (status != GEMMD_OK)
        finding(PROBLEM, "The daemon's log may say more: journalctl -u gemmd",
                "A small product on %s failed: %s", device, gemmd_last_error());
    else if (v[8] != 19 || v[9] != 22 || v[10] != 43 || v[11] != 50)
        finding(PROBLEM, "Do not use this device until 'gemmctl bench -v' passes on it.",
                "A small product on %s gave a wrong result", device);
    else
        finding(FINE, "", "A client gets %s, and a small product there is right", device);
}

static const char *advice_for_refusal(gemmd_status status)
{
    if (status == GEMMD_LIMIT)
        return "'gemmctl clients' lists them. End some, or have the limit raised.";
    if (status == GEMMD_DENIED)
        return "The daemon gives a process only the GPUs that it could open itself. 'ls -l' of the "
               "node shows its group, and a group that was just joined needs a new login.";
    if (status == GEMMD_NO_DAEMON)
        return "The device's worker is still starting, or is stuck: journalctl -u gemmd";
    return "Check --device, GEMMD_DEVICE and the *_VISIBLE_DEVICES variables against 'gemmctl "
           "devices'.";
}

/* A job or a pod is often kept from some GPUs on purpose, so these are only notices. */
static void list_closed_gpus(const char *socket, const Gemmd__Report *report)
{
    for (size_t i = 0; i < report->n_devices; i++) {
        const char *address = report->devices[i]->device->pci_address;
        gemmd_connect_options options = {sizeof options, PATIENCE_MS, socket, address};
        gemmd_conn conn;

        if (!*address || !device_is_ready(report->devices[i]))
            continue;

        gemmd_status status = gemmd_connect(&options, &conn);
        if (status == GEMMD_OK)
            gemmd_disconnect(conn);
        else if (status == GEMMD_DENIED)
            finding(NOTICE, "", "A GPU is closed to this process: %s", gemmd_last_error());
    }
}

static void try_as_client(const char *socket, const Gemmd__Report *report)
{
    gemmd_connect_options options = {sizeof options, PATIENCE_MS, socket, device_option()};
    gemmd_device_info device = {.struct_size = sizeof device};
    gemmd_conn conn;
    gemmd_status status = gemmd_connect(&options, &conn);

    if (status != GEMMD_OK) {
        finding(PROBLEM, advice_for_refusal(status), "A client gets no device: %s",
                gemmd_last_error());
        return;
    }
    must(gemmd_get_device(conn, &device));
    try_product(conn, device.name);
    if (strcmp(device.name, "cpu") == 0 && report->n_devices > 1 && !options.device)
        finding(NOTICE, "Unset GEMMD_DEVICE and the *_VISIBLE_DEVICES variables to get one.",
                "This environment keeps clients off the daemon's GPUs");
    gemmd_disconnect(conn);
    list_closed_gpus(socket, report);
}

int run_doctor(const struct command *self, int argc, char **argv)
{
    bool json = false;
    const struct flag flags[] = {
        {"device", 0, FLAG_TEXT, &connect_options.device, "the one to try; else $GEMMD_DEVICE"},
        JSON_FLAG(&json),
    };
    struct answer answer;

    parse_flags(self, argc, argv, flags, COUNT_OF(flags), 0);

    cJSON *root = json ? cJSON_CreateObject() : NULL;
    findings = json ? cJSON_AddArrayToObject(root, "findings") : NULL;

    char *socket = examine_sockets(&answer);
    if (socket) {
        examine_daemon(answer.reply->report);
        examine_devices(answer.reply->report);
        try_as_client(socket, answer.reply->report);
        answer_clear(&answer);
    }
    free(socket);
    if (json)
        json_print(root, false);
    return has_problem ? EXIT_FAILURE : EXIT_SUCCESS;
}
