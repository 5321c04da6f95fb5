"""gemmctl's reports, and the settings that it changes."""

import contextlib
import fcntl
import json
import os
import pty
import re
import shutil
import signal
import struct
import subprocess
import termios
import unicodedata
import unittest

from harness import BUILD, Case, command, wait_for

AWKWARD_NAME = '矩阵 "%s%n" {a="b"} \\ e\u0301'
BUSY = "matmul m=4 n=3 k=2 type=f32"
BUSY_FLAGS = "-m 4 -n 3 -k 2 -r f32_r".split()

# scripts/packages.sh may have unpacked it into the plain build, which holds the sanitized one.
PROMTOOL = shutil.which("promtool") or shutil.which(
    "promtool", path=f"{BUILD}/tools/usr/bin:{BUILD}/../tools/usr/bin"
)


def width(text):
    wide = sum(unicodedata.east_asian_width(c) == "W" for c in text)
    return len(text) + wide - sum(unicodedata.combining(c) > 0 for c in text)


class Reports(Case):
    def client_of(self, process):
        return next((c for c in self.json("clients")["clients"] if c["pid"] == process.pid), {})

    def start_client(self, name, *flags):
        """One that has run some requests, and then stays connected but idle."""
        process = subprocess.Popen(
            command("bin/gemmctl", "bench", *BUSY_FLAGS, "-i", 10**12, *flags),
            env=dict(os.environ, GEMMD_CLIENT_NAME=name),
        )
        self.addCleanup(wait_for, lambda: not self.client_of(process))
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        wait_for(lambda: self.client_of(process).get("requests", 0) > 10)
        self.pause(process)
        return process

    def pause(self, process):
        process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)
        seen = []

        def has_settled():
            client = self.client_of(process)
            seen.append((client["requests"], client["queue_depth"]))
            return seen[-2:] == [(client["requests"], 0)] * 2

        wait_for(has_settled)


class Stats(Reports):
    def test_stats_count_the_work(self):
        before = self.default_stats()
        self.gemmctl("bench", "-m", 10, "-n", 20, "-k", 30, "-i", 4, "-j", 1)
        after = self.default_stats()
        self.assertEqual(after["flops"] - before["flops"], 5 * 12000)
        self.assertEqual(after["connections"] - before["connections"], 1)
        self.assertEqual(
            sum(after["solutions"].values()) - sum(before["solutions"].values()),
            after["requests"] - before["requests"],
        )
        self.assertAlmostEqual(after["tflops"] * after["device_ns"] * 1e3 / after["flops"], 1)
        self.assertTrue(0 < after["p50_ns"] <= after["p90_ns"] <= after["p99_ns"])
        text = self.gemmctl("stats")
        self.assertRegex(text, after["name"] + r" +\w+matmul")
        self.assertRegex(text, rf"\n{after['name']} +{after['requests']} +{after['errors']} +0 ")
        self.assertRegex(text, rf"\n{after['name']} +5 .* matmul m=10 n=20 k=30 type=f16\n")
        self.assertIn("saved in " + self.json("stats")["store"], text)
        self.assertRegex(self.gemmctl("devices"), after["name"] + r" \(default\) +ready")

    def test_watching_shows_what_happened_in_each_interval(self):
        self.gemmctl("bench", "-m", 3, "-n", 3, "-k", 3)
        name = self.default_device()["name"]
        flags = ["--watch", 0.02, "--json", "--device", name, "--top", 2000]
        with subprocess.Popen(
            command("bin/gemmctl", "stats", *flags), stdout=subprocess.PIPE
        ) as watcher:
            try:
                frames = (json.loads(line)["devices"][0] for line in watcher.stdout)
                total = next(frames)["requests"]
                idle = next(frames)
                self.gemmctl("bench", "-m", 3, "-n", 3, "-k", 3, "-i", 6, "-j", 1)
                grown, requests, calls = self.default_stats()["requests"] - total, 0, 0
                while requests < grown or calls < 7:
                    frame = next(frames)
                    requests += frame["requests"]
                    calls += sum(p["calls"] for p in frame["top_problems"] if "m=3" in p["problem"])
            finally:
                watcher.kill()
        self.assertGreater(total, 0)
        self.assertEqual((idle["requests"], idle["p99_ns"]), (0, 0))
        self.assertEqual((requests, calls), (grown, 7))

    def test_each_report_can_be_watched(self):
        for report, heading in [
            ("stats", "CACHE HITS"),
            ("clients", "P99"),
            ("buffers", "HANDLE"),
            ("devices", "MODEL"),
        ]:
            self.assertEqual(self.gemmctl(report, "--watch", 0.01, "--count", 3).count(heading), 3)
        self.assertIn("REQUESTS/S", self.gemmctl("clients", "--watch=0.01", "--count", 2))
        self.assertNotIn("REQUESTS/S", self.gemmctl("clients", "--watch", "--count", 1))

    def test_wrong_calls(self):
        for call, message, status in [
            ("stats --watch 0", "--watch is 0", 2),
            ("stats --count 2", "needs --watch", 2),
            ("stats --prometheus --json", "cannot join", 2),
            ("clients --prometheus", "not an option", 2),
            ("buffers --top 2001", "at most 2000", 2),
            ("devices --device gpu:9", "one that the daemon has", 1),
            ("log --level loud", "loud", 2),
            ("log --bench maybe", "on or off", 2),
            ("check-numerics --every 0", "from 1", 2),
            ("check-numerics --every 2 --off", "cannot join", 2),
            ("check-numerics --client 0 --off", "1 or more", 2),
            ("check-numerics --client 99999", "99999", 1),
            ("check-numerics --client 99999 --every 1", "99999", 1),
        ]:
            with self.subTest(call):
                self.assertIn(message, self.gemmctl(*call.split(), status=status))


class Output(Reports):
    def on_terminal(self, columns, *arguments):
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        shown = b""
        with subprocess.Popen(command("bin/gemmctl", *arguments), stdout=theirs):
            os.close(theirs)
            with contextlib.suppress(OSError):  # how a terminal says that its program has ended
                while block := os.read(ours, 4096):
                    shown += block
        os.close(ours)
        return shown.decode()

    def test_tables_fit_a_terminal_and_keep_every_word_whole(self):
        self.start_client(AWKWARD_NAME + " of a client with a long name")
        long_problem = "-m 8 -n 8 -k 8 --lda 9 --ldb 9 --beta 1 --bias_vector --use_e".split()
        self.gemmctl("retune", *long_problem)
        self.addCleanup(self.gemmctl, "tuning", "forget", "--all")
        reports = [["clients"], ["devices"], ["buffers"], ["stats"], ["tuning", "list"]]
        for call in reports + [["explain", *long_problem], ["help", "stats"]]:
            # Times and their units may change between two reports.
            words = set(re.findall(r"\S*[^\d\s.]{4}\S*", self.gemmctl(*call)))
            for columns in [80, 60]:
                with self.subTest(call=call, columns=columns):
                    shown = self.on_terminal(columns, *call)
                    self.assertLessEqual(max(map(width, shown.splitlines())), columns, shown)
                    self.assertLessEqual(words, set(shown.split()))

    def test_a_table_that_is_cut_repeats_whose_each_row_is(self):
        client = self.client_of(self.start_client("cut"))
        parts = self.gemmctl("clients", env=dict(os.environ, COLUMNS="80")).split("\n\n")
        self.assertGreater(len(parts), 1)
        for part in parts:
            self.assertRegex(part, rf"^DEVICE +CLIENT .*\n{client['device']} +{client['id']} ")

    def test_help_for_one_command(self):
        for name in [["stats"], ["tuning", "import"], ["buffers"], ["exec"], ["tuning"]]:
            text = self.gemmctl("help", *name)
            self.assertEqual(text, self.gemmctl(*name, "--help"))
            self.assertNotIn("selftest", text)
        self.assertIn("not a command", self.gemmctl("help", "frob", status=2))

    def test_output_that_cannot_be_written_is_a_failure(self):
        calls = ["--help", "stats --help", "stats --json", "stats --watch", "tuning export -"]
        for call in calls + ["bench -m 2 -n 2 -k 2 --flush"]:
            for redirection, cause in [(">/dev/full", "No space"), (">&-", "Bad file")]:
                with self.subTest(call + redirection):
                    result = subprocess.run(
                        ["sh", "-c", f'"$0" {call} {redirection}', *command("bin/gemmctl")],
                        capture_output=True,
                        encoding="utf-8",
                        check=False,
                    )
                    self.assertEqual(result.returncode, 1)
                    self.assertIn("cannot write to standard output: " + cause, result.stderr)


class Clients(Reports):
    def test_names_stay_text_and_columns_stay_aligned(self):
        awkward, plain = self.start_client(AWKWARD_NAME), self.start_client("plain\x1b[2J")
        self.assertEqual(self.client_of(awkward)["name"], AWKWARD_NAME)
        self.assertEqual(self.client_of(plain)["name"], "plain?[2J")
        lines = self.gemmctl("clients").splitlines()
        self.assertEqual((len(lines), len({width(line) for line in lines})), (3, 1))
        for report in ["clients", "buffers", "stats"]:
            self.assertIn(AWKWARD_NAME, self.gemmctl(report))
        self.assertIn("has 1 more clients", self.gemmctl("clients", "--top", 1))

    def test_buffers_add_up_to_their_clients_memory(self):
        client = self.client_of(self.start_client("host", "--HMM"))
        listed = self.json("buffers")
        sizes = [b["bytes"] for b in listed["buffers"]]
        self.assertEqual((listed["buffer_count"], sizes), (4, sorted(sizes, reverse=True)))
        self.assertEqual(sum(sizes), client["host_bytes"])
        self.assertEqual(
            {(b["kind"], b["client"], b["device"]) for b in listed["buffers"]},
            {("host", client["id"], client["device"])},
        )

    def metrics_with_namesakes(self):
        namesakes = [self.start_client(AWKWARD_NAME) for _ in range(2)]
        return namesakes, self.gemmctl("stats", "--prometheus")

    def test_metrics_agree_with_the_other_reports(self):
        namesakes, text = self.metrics_with_namesakes()
        lines = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
        series = {name: float(value) for name, value in lines}
        self.assertEqual(len(series), len(lines))
        stats = self.default_stats()
        on = f'device="{stats["name"]}"'
        self.assertEqual(series[f"gemmd_requests_total{{{on}}}"], stats["requests"])
        seconds = series[f"gemmd_device_seconds_total{{{on}}}"]
        self.assertAlmostEqual(seconds, stats["device_ns"] / 1e9)
        self.assertIn(f'gemmd_problem_requests_total{{{on},problem="{BUSY}"}}', series)
        escaped = re.sub(r'(["\\])', r"\\\1", AWKWARD_NAME)
        for client in map(self.client_of, namesakes):
            labels = f'{on},client="{client["id"]}",name="{escaped}"'
            self.assertEqual(series[f"gemmd_client_requests_total{{{labels}}}"], client["requests"])
        buckets = [v for k, v in series.items() if f"_latency_seconds_bucket{{{on}" in k]
        self.assertEqual(buckets, sorted(buckets))
        self.assertEqual(buckets[-1], series[f"gemmd_latency_seconds_count{{{on}}}"])
        self.assertGreater(buckets[-1], 20)
        fewer = self.gemmctl("stats", "--prometheus", "--top", 1)
        self.assertEqual(fewer.count("\ngemmd_client_requests_total{"), 1)

    def test_promtool_accepts_the_metrics(self):
        if not PROMTOOL:
            self.skipTest("promtool is not installed")
        _, text = self.metrics_with_namesakes()
        result = subprocess.run(
            [PROMTOOL, "check", "metrics"], input=text.encode(), capture_output=True, check=False
        )
        self.assertEqual((result.returncode, result.stdout + result.stderr), (0, b""))


class Settings(Reports):
    def test_what_is_logged(self):
        before = self.json("log")
        self.assertEqual(self.gemmctl("log"), "level    warning\nbench    off\nprofile  off\n")
        self.gemmctl("log", "--level", "error", "--bench", "on")
        self.assertEqual(
            self.json("log", "--profile", "on"),
            dict(before, log_level="error", bench_log=True, profile_log=True),
        )
        self.assertEqual(
            self.json("log", "--level", "warning", "--bench", "off", "--profile", "off"), before
        )

    def test_checking_numerics_for_all(self):
        self.assertEqual(self.gemmctl("check-numerics"), "all clients: off\n")
        self.assertEqual(self.json("check-numerics", "--every", 1)["check_numerics"], 1)
        before = self.default_stats()["non_finite"]
        self.gemmctl("bench", *BUSY_FLAGS, "--alpha", "inf", "-i", 2, "-j", 0)
        wait_for(lambda: self.default_stats()["non_finite"] == before + 2)
        self.assertEqual(self.gemmctl("check-numerics", "--off"), "all clients: off\n")

    def test_checking_numerics_for_one_client(self):
        process = self.start_client("diverging", "--alpha", "inf")
        number = self.client_of(process)["id"]
        said = self.gemmctl("check-numerics", "--client", number, "--every", 50)
        self.assertEqual(said, f"all clients: off\nclient {number}: 1 request in 50\n")
        self.assertEqual(self.gemmctl("check-numerics", "--client", number), said)
        process.send_signal(signal.SIGCONT)
        wait_for(lambda: self.client_of(process)["last_non_finite"])
        self.pause(process)
        self.assertIn(f"Client {number}'s last NaN or Inf: ", self.gemmctl("clients"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
