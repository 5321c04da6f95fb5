"""This version against each release's folder here: its programs work, and its files open whole."""

import os
import pathlib
import shutil
import sys
import unittest

import yaml

import interface

HERE = pathlib.Path(__file__).parent
sys.path.append(str(HERE.parent / "service"))
from harness import run  # noqa: E402
from own_daemon import OwnDaemon  # noqa: E402

BUILD = pathlib.Path(os.environ["GEMMD_BUILD"])
RELEASES = sorted(HERE.glob("[0-9]*.*.*"))


def results_in(table):
    """Each result with its model, in an order that does not depend on the file's."""
    return sorted(
        repr(sorted({**device, **result, "problems": None}.items()))
        for device in yaml.safe_load(table)["devices"] for result in device["problems"]
    )


class Releases(OwnDaemon):
    def each_release(self):
        self.assertTrue(RELEASES)
        return RELEASES

    def assert_kept(self, released, present):
        self.assertGreater(len(released), 100)
        self.assertEqual(sorted(released - present), [], "these have gone or changed")

    def assert_list_kept(self, name, present):
        for release in self.each_release():
            self.assert_kept(set((release / name).read_text().splitlines()), present)

    def test_headers(self):
        present = interface.headers(interface.HEADER_FOLDERS)
        for release in self.each_release():
            self.assert_kept(interface.headers([release / "include"]), present)
            for header in (release / "include").rglob("*.h"):
                name = header.relative_to(release / "include")
                self.assertTrue(any((f / name).exists() for f in interface.HEADER_FOLDERS), name)

    def test_protocol(self):
        present = interface.protocol(interface.SOURCE / "proto")
        for release in self.each_release():
            self.assert_kept(interface.protocol(release), present)

    def test_exported_symbols(self):
        self.assert_list_kept("symbols.txt", interface.symbols(BUILD))

    def test_new_symbols_are_not_in_a_released_version(self):
        """A program that needs one must be refused by the loader of the older library."""
        released = {line for release in self.each_release()
                    for line in (release / "symbols.txt").read_text().splitlines()}
        versions = {line.partition("@@")[2] for line in released} - {""}
        added = interface.symbols(BUILD) - released
        self.assertEqual([line for line in added if line.partition("@@")[2] in versions], [])

    def test_names_of_solutions(self):
        self.assert_list_kept("solutions.txt", interface.solutions(BUILD))

    def test_commands_and_flags(self):
        self.assert_list_kept("flags.txt", interface.flags(BUILD))

    def test_json_fields_and_metrics(self):
        self.assert_list_kept("fields.txt",
                              interface.report_fields(BUILD, pathlib.Path(self.folder)))

    def test_python_names(self):
        self.assert_list_kept("python.txt", interface.python_names(BUILD, interface.SOURCE))

    def test_a_config_with_every_key(self):
        for release in self.each_release():
            result = run("bin/gemmd", "--config", release / "gemmd.yaml", "--check-config")
            self.assertEqual(result.returncode, 0, result.stderr)

    def assert_holds_the_table_of(self, release):
        expected = results_in((release / "table.yaml").read_text())
        self.assertGreater(len(expected), 3)
        self.assertEqual(results_in(self.gemmctl("tuning", "export", "-")), expected)
        self.assertNotRegex(self.logged(), "damaged|warning")

    def test_the_tuning_store_opens_whole(self):
        for release in self.each_release():
            shutil.copy(release / "tuning.db", self.folder)
            daemon = self.launch()
            self.assert_holds_the_table_of(release)
            self.stop(daemon)

    def test_the_exported_table_imports_whole_and_is_used(self):
        self.launch()
        for release in self.each_release():
            self.gemmctl("tuning", "forget", "--all")
            self.gemmctl("tuning", "import", release / "table.yaml")
            self.assert_holds_the_table_of(release)
            self.assertEqual(self.json("explain", *interface.PROBLEM)["basis"], "borrowed")


if __name__ == "__main__":
    unittest.main()
