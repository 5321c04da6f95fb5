"""Reading the config again."""

import os
import signal
import unittest

from harness import wait_for
from own_daemon import OwnDaemon


class Reload(OwnDaemon):
    def test_it_says_what_is_in_force_and_what_waits_for_a_restart(self) -> None:
        self.launch()
        self.assertEqual(self.gemmctl("reload"), "The config has not changed.\n")
        self.configure("bench_log: yes\ncpu_threads: 1\ngpus: [3]\nadmin_users: [7]\nsocket: /x\n")
        self.assertEqual(
            self.json("reload"),
            {"applied": ["admin_users", "bench_log"], "needs_restart": ["gpus", "cpu_threads"]},
        )
        self.assertEqual(self.gemmctl("reload"), "In force after a restart: gpus, cpu_threads\n")
        self.assert_computes()
        self.assertIn("gemmd cpu: bench: gemmctl bench", self.logged())

    def test_a_bad_file_changes_nothing_not_even_the_lines_before_the_mistake(self) -> None:
        self.configure("check_numerics: 5\n")
        daemon = self.launch()
        self.configure("check_numerics: 9\nshares: [{user: 1}]\nhello_timout: 1s\n")
        message = f'the old config stays in force: {self.config}:3: unknown key "hello_timout"'
        self.assertIn(message + "; did you mean hello_timeout?", self.gemmctl("reload", status=1))
        daemon.send_signal(signal.SIGHUP)
        wait_for(lambda: self.logged().count(message) == 2)
        os.unlink(self.config)
        self.assertIn("cannot open", self.gemmctl("reload", status=1))
        self.assertEqual(self.json("check-numerics")["check_numerics"], 5)
        self.assert_computes()

    def test_a_key_that_is_taken_out_goes_back_to_its_default(self) -> None:
        self.configure("check_numerics: 5\nshares: [{user: 1}]\n")
        daemon = self.launch()
        self.configure("")
        daemon.send_signal(signal.SIGHUP)
        wait_for(lambda: self.json("check-numerics")["check_numerics"] == 0)


if __name__ == "__main__":
    unittest.main(verbosity=2)
