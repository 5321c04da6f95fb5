#include <sys/mman.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/supervisor/config/config.h"
#include "daemon/supervisor/config/quantity.h"
#include "daemon/supervisor/config/selector.h"
#include "tests/support/test.h"

static struct config config;
static struct reason why;

static gemmd_status read_text(const char *text)
{
    int fd = memfd_create("config", 0);
    char path[64];

    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    config_clear(&config);
    config_set_defaults(&config);

    gemmd_status status = config_read(&config, path, &why);
    close(fd);
    return status;
}

TEST(an_empty_file_leaves_the_defaults)
{
    static const char *const texts[] = {"", "\n", "# nothing\n", "---\n", "{}"};

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_int_equal(read_text(texts[i]), GEMMD_OK);
        assert_int_equal(config.socket_mode, 0660);
        assert_int_equal(config.runtimes, 3);
    }
}

TEST(every_key_is_read_even_from_a_windows_editor)
{
    assert_int_equal(
        read_text(
            "\xef\xbb\xbfsocket: /tmp/a b\r\nsocket_mode: 0666\r\nstate_dir: /s\r\n"
            "log_level: DEBUG\r\nruntimes:\r\n  - hip\r\ncuda_library: c.so\r\n"
            "hip_library: 'h.so'\r\ncpu_threads: 3\r\nhost_memory: 4 GB\r\n"
            "staging_memory: 0\r\nhello_timeout: 250ms\r\nstop_timeout: 2 min\r\n"
            "bench_log: yes\r\nprofile_log: True\r\ncheck_numerics: 7\r\ntuning: manual\r\n"
            "shipped_tuning: off\r\ntuning_idle: 1s\r\ntuning_share: 5 %\r\ntuning_time: 3s\r\n"
            "tuning_memory: 1G\r\ntuning_results: 9\r\ntune_at_start:\r\n- amax m=2 n=3 "
            "type=f16\r\n"),
        GEMMD_OK);
    assert_string_equal(config.socket, "/tmp/a b");
    assert_string_equal(config.state_dir, "/s");
    assert_string_equal(config.libraries[RUNTIME_CUDA], "c.so");
    assert_string_equal(config.libraries[RUNTIME_HIP], "h.so");
    assert_int_equal(config.socket_mode, 0666);
    assert_int_equal(config.log_level, LEVEL_DEBUG);
    assert_int_equal(config.runtimes, 1 << RUNTIME_HIP);
    assert_int_equal(config.cpu_threads, 3);
    assert_int_equal(config.host_memory_bytes, UINT64_C(4) << 30);
    assert_int_equal(config.staging_bytes, 0);
    assert_int_equal(config.hello_timeout_ms, 250);
    assert_int_equal(config.stop_timeout_ms, 120000);
    assert_true(config.bench_log && config.profile_log && !config.shipped_tuning);
    assert_int_equal(config.check_numerics, 7);
    assert_int_equal(config.tuning, TUNING_MANUAL);
    assert_int_equal(config.tuning_idle_ms, 1000);
    assert_int_equal(config.tuning_share_percent, 5);
    assert_int_equal(config.tuning_time_ms, 3000);
    assert_int_equal(config.tuning_bytes, 1 << 30);
    assert_int_equal(config.tuning_results, 9);
    assert_int_equal(config.tune_at_start.count, 1);
    assert_string_equal(config.tune_at_start.texts[0], "amax m=2 n=3 type=f16");
}

TEST(amounts_may_be_spelt_in_many_ways)
{
    static const struct {
        const char *text;
        const uint64_t *member;
        uint64_t value;
    } cases[] = {{"host_memory: 4GiB", &config.host_memory_bytes, UINT64_C(4) << 30},
                 {"host_memory: 4g", &config.host_memory_bytes, UINT64_C(4) << 30},
                 {"host_memory: 4Gi", &config.host_memory_bytes, UINT64_C(4) << 30},
                 {"host_memory: '1.5 GB'", &config.host_memory_bytes, 3 << 29},
                 {"host_memory: 0.25T", &config.host_memory_bytes, UINT64_C(1) << 38},
                 {"device_memory_per_user: auto", &config.device_memory_per_user, QUANTITY_AUTO},
                 {"pinned_memory_per_user: 0", &config.pinned_memory_per_user, 0},
                 {"worker_memory: 64M", &config.worker_memory_bytes, 64 << 20},
                 {"host_memory: 4096B", &config.host_memory_bytes, 4096},
                 {"hang_timeout: 0.05s", &config.hang_timeout_ms, 50},
                 {"hang_timeout: 2m", &config.hang_timeout_ms, 120000},
                 {"restart_delay: 1.5h", &config.max_restart_delay_ms, 5400000},
                 {"connections_per_user: 7.0", &config.connections_per_user, 7},
                 {"socket_mode: 0o640", &config.socket_mode, 0640},
                 {"socket_mode: 666", &config.socket_mode, 0666}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(read_text(cases[i].text), GEMMD_OK);
        assert_int_equal(*cases[i].member, cases[i].value);
    }
}

TEST(a_list_of_users_whose_entries_are_commented_out_is_empty_and_not_absent)
{
    assert_int_equal(read_text("allow_users:\n#- alice\nadmin_groups: [root, 9]\n"), GEMMD_OK);
    assert_true(config.allowed.users.ids && config.allowed.users.count == 0);
    assert_null(config.allowed.groups.ids);
    assert_int_equal(config.admins.groups.count, 2);
    assert_memory_equal(config.admins.groups.ids, ((uint64_t[]){0, 9}), 2 * sizeof(uint64_t));
}

TEST(gpus_and_shares_are_read)
{
    assert_int_equal(read_text("gpus: [1, GPU-8932f937, 0000:3B:00.0, '3b:00.0']\nshares:\n"
                               "- {user: root, weight: 300}\n- group: 77\n  class: Latency\n"),
                     GEMMD_OK);
    assert_int_equal(config.gpus.count, 4);
    assert_int_equal(config.shares.count, 2);

    const struct share_rule *rules = config.shares.rules;
    assert_true(!rules[0].is_for_group && rules[0].id == 0 && rules[0].weight == 300 &&
                !rules[0].is_latency_class);
    assert_true(rules[1].is_for_group && rules[1].id == 77 && rules[1].weight == 0 &&
                rules[1].is_latency_class);
}

TEST(a_gpu_is_known_by_what_its_vendors_tools_print)
{
    static const struct {
        const char *text;
        bool matches;
    } cases[] = {{"GPU-a1b2c3d4e5f60718", true},
                 {"GPU-a1b2c3d4e5f60719", false},
                 {"gpu-61316", true},
                 {"00000000:3B:00.0", true},
                 {"3b:00.0", true},
                 {"0001:3b:00.0", false},
                 {"2", true},
                 {"3", false}};
    Gemmd__Device device = {.uuid = (char *)"61316232-6333-6434-6535-663630373138",
                            .pci_address = (char *)"0000:3b:00.0"};
    struct selector selector;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(selector_parse(cases[i].text, &selector));
        assert_int_equal(selector_matches(&selector, 2, &device), cases[i].matches);
    }
}

TEST(a_mistake_gets_its_line_and_the_rule)
{
    static const char *const cases[][2] = {
        {"\nsoket: x", ":2: unknown key \"soket\"; did you mean socket?"},
        {"tuning_mem: 1G", "did you mean tuning_memory?"},
        {"tuning: yes", "must be background, manual or off"},
        {"tuning_share: 0%", "from 1% to 100%"},
        {"tune_at_start: matmul", "tune_at_start must be a list"},
        {"tune_at_start:\n- softmax m=1 n=1 type=f32\n- matmul m=x", ":3: m is \"x\" but must be"},
        {"socket: a\n\nsocket: b", ":3: socket is set twice; remove this or line 1"},
        {"socket: a\n---\nsocket: b", ":3: socket is set twice"},
        {"log_level: loud", ":1: log_level is \"loud\" but must be error, warning, info or debug"},
        {"runtimes: cuda", "runtimes must be a list"},
        {"runtimes: [cuda, opencl]", "\"opencl\" but must be cuda or hip"},
        {"socket:", ":1: socket has no value"},
        {"socket_mode: 0999", "an octal mode"},
        {"cpu_threads: -1", "a whole number"},
        {"host_memory: 1.500M", "at most two decimals"},
        {"host_memory: 64", "a size with a unit"},
        {"host_memory: 0", "a size with a unit"},
        {"device_memory_per_user: 4096", "a size with a unit"},
        {"staging_memory: 0.5", "a size with a unit"},
        {"host_memory: 1,5G", "a size"},
        {"cpu_threads: 1.5", "a whole number"},
        {"state_dir: ~/state", "no shell reads this file"},
        {"state_dir: ~", "state_dir has no value"},
        {"socket:/tmp/s", "a space after the colon"},
        {"\n# caf\xe9\n", ":2: this is not YAML"},
        {"socket: \"a\\0b\"", "holds a null character"},
        {"allow_users: alice", "must be a list, such as [alice, 1500]"},
        {"admin_groups:\n- 0\n- no-such-group", ":3: this machine has no group named"},
        {"host_memory: 99999999999T", "a size"},
        {"stop_timeout: 10", "such as 250ms"},
        {"gpus: 0", "gpus must be a list, such as [0, 2]"},
        {"gpus:\n- 0\n- 3b:00", ":3: gpus has \"3b:00\" but"},
        {"gpus: [-1]", "a number, a UUID or a PCI address"},
        {"shares: {root: 2}", "shares must be a list"},
        {"shares:\n- weight: 2", ":2: a share must name either a user or a group"},
        {"shares: [{user: 1, group: 1}]", "either a user or a group"},
        {"shares: [root]", "as in {user: alice, weight: 200}"},
        {"shares:\n- user: no-such-user", ":2: this machine has no user named \"no-such-user\""},
        {"shares:\n- user: 1\n  wieght: 2", ":3: unknown key \"wieght\"; did you mean weight?"},
        {"shares: [{user: 1, weight: 0}]", "from 1 to 10000"},
        {"shares: [{user: 1, class: fast}]", "must be normal or latency"},
        {"tuning: off\n\tsocket: a", "column 1 has a tab"},
        {"\xef\xbb\xbftuning:\xc2\xa0off", "column 8 has a character that is not ASCII"},
        {"- socket", "key: value"},
        {"socket: a\n\tlog_level: info", ":2: this is not YAML"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(read_text(cases[i][0]), GEMMD_INVALID);
        assert_contains(why.text, cases[i][1]);
    }
    assert_int_equal(config_read(&config, "/nonexistent/gemmd.yaml", &why), GEMMD_INVALID);
    assert_contains(why.text, "cannot open /nonexistent/gemmd.yaml");
    assert_int_equal(config_read(&config, "/tmp", &why), GEMMD_INVALID);
    assert_contains(why.text, "cannot read /tmp: Is a directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_file_leaves_the_defaults),
        cmocka_unit_test(every_key_is_read_even_from_a_windows_editor),
        cmocka_unit_test(amounts_may_be_spelt_in_many_ways),
        cmocka_unit_test(a_list_of_users_whose_entries_are_commented_out_is_empty_and_not_absent),
        cmocka_unit_test(gpus_and_shares_are_read),
        cmocka_unit_test(a_gpu_is_known_by_what_its_vendors_tools_print),
        cmocka_unit_test(a_mistake_gets_its_line_and_the_rule),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
