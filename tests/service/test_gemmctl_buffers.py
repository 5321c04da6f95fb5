"""gemmctl buffers load, list and remove. What was loaded is read back through the library."""

import json
import os
import struct
import subprocess
import unittest

import numpy as np

from checkpoints import checkpoint, safetensors, tensor
from harness import Case, command, run, wait_for
from own_daemon import OwnDaemon

MIB = 1 << 20


class Buffers(Case):
    def tearDown(self):
        if self.published():
            self.gemmctl("buffers", "remove", "*")
        self.assertEqual(self.published(), {})

    def published(self, *arguments):
        return {b["name"]: b for b in self.json("buffers", "list", *arguments)["published"]}

    def contents(self, name):
        path = os.path.join(self.folder, "contents")
        result = run("tests/read_published", name, path)
        self.assertEqual(result.returncode, 0, result.stderr)
        with open(path, "rb") as file:
            return file.read()

    def save(self, name, array):
        path = os.path.join(self.folder, name)
        np.save(path, array)
        return path

    def test_npy_files_keep_their_order_and_get_this_machines_bytes(self):
        plain = np.arange(6, dtype=np.float16).reshape(2, 3)
        large = np.arange(2_200_000, dtype=np.int32)
        self.gemmctl(
            "buffers",
            "load",
            self.save("rows.npy", plain),
            self.save("columns.npy", np.asfortranarray(plain)),
            self.save("swapped.npy", large.astype(large.dtype.newbyteorder())),
        )
        self.assertEqual(
            {name: b["description"] for name, b in self.published().items()},
            {
                "rows": "f16 (2, 3) row",
                "columns": "f16 (2, 3) column",
                "swapped": "i32 (2200000,) row",
            },
        )
        self.assertEqual(self.contents("rows"), plain.tobytes())
        self.assertEqual(self.contents("columns"), plain.T.tobytes())
        self.assertTrue(self.contents("swapped") == large.tobytes())

    def test_each_tensor_of_each_shard_gets_a_name(self):
        header = {
            "__metadata__": {"format": "pt"},
            "b": tensor("F4", [2, 4], 12, 16),
            "größe": tensor("BF16", [2, 3], 0, 12),
            "none": tensor("F32", [0], 16, 16),
        }
        shards = [
            self.write("1.safetensors", safetensors(header, bytes(range(16)))),
            self.write("2.safetensors", safetensors({"s": tensor("U8", [], 0, 1)}, b"!")),
        ]
        loaded = self.json("buffers", "load", *shards, "--name", "m", "--for", "everyone")
        self.assertEqual([b["bytes"] for b in loaded["published"]], [4, 12, 0, 1])
        self.assertEqual(self.contents("m/größe"), bytes(range(12)))
        self.assertEqual(self.contents("m/b"), bytes(range(12, 16)))
        self.assertEqual(self.contents("m/s"), b"!")
        one = self.published()["m/größe"]
        self.assertEqual(
            (one["audience"], one["state"], one["uid"], [c["device"] for c in one["copies"]]),
            ("everyone", "kept", os.geteuid(), [self.default_device()["name"]]),
        )
        self.assertRegex(self.gemmctl("buffers"), r"m/größe .* everyone .* bf16 \(2, 3\) row")
        self.assertEqual(self.json("buffers", "remove", "m/?")["removed"], ["m/b", "m/s"])
        self.assertEqual(set(self.published()), {"m/größe", "m/none"})

    def test_twenty_thousand_tiny_tensors_load_and_are_listed_and_removed_by_name(self):
        arrays = {f"t{i}": struct.pack("<I", i) for i in range(20_000)}
        printed = self.gemmctl("buffers", "load", self.write("m.safetensors", checkpoint(arrays)))
        self.assertRegex(printed, r'^Published 20000 buffers, .*: 78.1 KiB in 6.0 MiB .*\n$')
        self.assertEqual(list(self.published()), [f"m/{name}" for name in arrays])
        for name in ["t0", "t511", "t512", "t8191", "t8192", "t19999"]:
            self.assertEqual(self.contents(f"m/{name}"), arrays[name])
        names = [f"m/t{i}" for i in range(2000)]
        self.assertEqual(self.json("buffers", "remove", *names, "m/t1")["removed"], names)
        self.assertEqual(self.json("buffers", "--top", 0)["published_count"], 18_000)

    def test_a_checkpoint_takes_about_its_own_size_and_the_list_says_how_much(self):
        random = np.random.default_rng(1)
        sizes = [9 * MIB + 1, 0, 3, *random.integers(1, MIB, 40)]
        arrays = {f"t{i}": random.bytes(size) for i, size in enumerate(sizes)}
        loaded = self.json("buffers", "load", self.write("m.safetensors", checkpoint(arrays)))
        self.assertEqual(loaded["bytes"], sum(sizes))
        self.assertLess(loaded["memory_bytes"], 1.01 * sum(sizes) + 2 * MIB)
        wait_for(lambda: self.default_stats()["device_bytes"] == loaded["memory_bytes"])
        listed = self.json("buffers")["published_memory_bytes"]
        self.assertAlmostEqual(listed, loaded["memory_bytes"], delta=len(sizes))
        for name in ["t0", "t1", "t2", "t3", "t20", "t42"]:
            self.assertTrue(self.contents(f"m/{name}") == arrays[name], name)

        self.gemmctl("buffers", "remove", *[f"m/{name}" for name in arrays if name != "t2"])
        left = self.published()["m/t2"]["memory_bytes"]
        wait_for(lambda: self.default_stats()["device_bytes"] == left)
        self.assertEqual(self.contents("m/t2"), arrays["t2"])
        self.gemmctl("buffers", "remove", "m/t2")
        wait_for(lambda: self.default_stats()["device_bytes"] == 0)

    def test_the_list_takes_patterns_and_top_keeps_the_largest(self):
        arrays = {"a.0": bytes(10), "a.1": bytes(3000), "b[0]": bytes(2000), "c": bytes(1)}
        self.gemmctl("buffers", "load", self.write("m.safetensors", checkpoint(arrays)))
        self.assertEqual(list(self.published("m/a.*")), ["m/a.0", "m/a.1"])
        self.assertEqual(list(self.published("m/c", "m/b[0]")), ["m/b[0]", "m/c"])
        self.assertEqual(list(self.published("--top", 2)), ["m/a.1", "m/b[0]"])
        self.assertIn("0 published", self.gemmctl("buffers", "list", "x*"))
        text = self.gemmctl("buffers", "list", "m/*", "--top", 1)
        self.assertRegex(text, r"^PUBLISHED .* MEMORY .*\nm/a.1 .*\n4 published")
        self.assertIn(": 4.9 KiB in 2.0 MiB of memory.\n--top leaves out 3", text)

    def write_index(self, weight_map, name="model.safetensors.index.json"):
        text = json.dumps({"metadata": {}, "weight_map": weight_map}, indent=2)
        return self.write(f"llama/{name}", "\ufeff" + text.replace("\n", "\r\n"))

    def write_shards(self):
        os.mkdir(os.path.join(self.folder, "llama"))
        self.write("llama/s-1.safetensors", checkpoint({"a": b"1", "b": b"22"}))
        self.write("llama/s-2.safetensors", checkpoint({"c": b"333"}))
        self.write("llama/._s-1.safetensors", b"what macOS adds")
        return os.path.join(self.folder, "llama")

    def test_a_folder_or_an_index_loads_its_shards(self):
        folder = self.write_shards()
        self.gemmctl("buffers", "load", folder + "/")
        self.write("llama/consolidated.safetensors", checkpoint({"a": b"not in the index"}))
        self.write("llama/s-2.safetensors", checkpoint({"b": b"elsewhere", "c": b"333"}))
        index = self.write_index(
            {"c": "s-2.safetensors", "a": "s-1.safetensors", "b": "s-1.safetensors"}
        )
        self.gemmctl("buffers", "load", index)
        self.gemmctl("buffers", "load", folder, "--name", "named")
        self.gemmctl("buffers", "load", ".", "--replace", cwd=folder)
        self.gemmctl("buffers", "load", os.path.basename(index), "--replace", cwd=folder)
        self.assertEqual(
            {name: self.contents(name) for name in self.published()},
            {
                f"{prefix}/{name}": data
                for prefix in ["llama", "model", "named"]
                for name, data in [("a", b"1"), ("b", b"22"), ("c", b"333")]
            },
        )

    def test_a_bad_index_or_folder_is_named(self):
        self.assertIn("no .safetensors", self.gemmctl("buffers", "load", self.folder, status=1))
        folder = self.write_shards()
        for name in ["a.safetensors.index.json", "b.safetensors.index.json"]:
            self.write_index({"a": "s-1.safetensors"}, name)
        self.assertIn("several indexes", self.gemmctl("buffers", "load", folder, status=1))
        for weight_map, message in [
            ({"a": "s-3.safetensors"}, "s-3.safetensors: No such file"),
            ({"x": "s-1.safetensors"}, 'puts tensor "x" in s-1.safetensors'),
            ({"a": "../llama/s-1.safetensors"}, "in the index's folder"),
            ({"a": 1}, "in the index's folder"),
            ({}, "no weight_map"),
        ]:
            self.write_index(weight_map)
            self.assertIn(message, self.gemmctl("buffers", "load", folder, status=1))
        index = self.write("cut.json", '{"weight_map": {')
        self.assertIn("not JSON", self.gemmctl("buffers", "load", index, status=1))
        self.assertEqual(self.published(), {})

    def test_a_name_in_use_needs_replace_and_means_itself(self):
        old, new = self.save("old.npy", np.int8([1])), self.save("w1.npy", np.int8([2]))
        self.gemmctl("buffers", "load", old, "--name", "w[1]")
        self.gemmctl("buffers", "load", new)
        self.assertIn("--replace", self.gemmctl("buffers", "load", old, new, status=1))
        self.gemmctl("buffers", "load", new, "--name", "w[1]", "--replace")
        self.assertEqual(self.contents("w[1]"), b"\x02")
        self.assertIn('"gone"', self.gemmctl("buffers", "remove", "gone", "w[1]", status=1))
        self.assertEqual(set(self.published()), {"w1"})

    def test_a_bad_file_is_named_and_nothing_is_published(self):
        good = self.save("good.npy", np.zeros(3))
        for contents, message in [
            (b"", "not a .safetensors file"),
            (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
            (struct.pack("<Q", 99) + b"{}", "claims 99 bytes"),
            (struct.pack("<Q", 3) + b"{,}", "not JSON"),
            (safetensors({}, b""), "no tensors"),
            (safetensors({"t": 5}, b""), "dtype"),
            (safetensors({"t": tensor("Q3", [1], 0, 1)}, b"x"), '"Q3"'),
            (safetensors({"t": tensor("U8", [-1], 0, 1)}, b"x"), "needs a shape"),
            (safetensors({"t": tensor("U8", [1], 1, 0)}, b"x"), "rising"),
            (safetensors({"t": tensor("U8", [2], 0, 2)}, b"x"), "truncated"),
            (safetensors({"t": tensor("F32", [2], 0, 4)}, b"xxxx"), "wrong for F32 of shape (2,)"),
            (safetensors({"t": tensor("U8", [2**40] * 2, 0, 0)}, b""), "overflows"),
            (safetensors({"a\x1b[2J": tensor("U8", [1], 0, 1)}, b"x"), "printable"),
        ]:
            with self.subTest(message):
                bad = self.write("bad.safetensors", contents)
                self.assertIn(message, self.gemmctl("buffers", "load", good, bad, status=1))
        self.assertIn("two arrays", self.gemmctl("buffers", "load", good, good, status=1))
        self.assertEqual(self.published(), {})

    def test_wrong_calls(self):
        for call, message in [
            ("load", "needs a .npy or .safetensors file"),
            ("load x.npy --for friends", "user, group or everyone"),
            ("remove", "needs a name"),
            ("remove w --user no-such-user", "no user named"),
        ]:
            self.assertIn(message, self.gemmctl("buffers", *call.split(), status=2))


class Room(OwnDaemon):
    def write_checkpoint(self, count, size):
        arrays = {f"t{i}": bytes([count]) * size for i in range(count)}
        return self.write("m.safetensors", checkpoint(arrays))

    def listed(self):
        return {b["name"]: b["id"] for b in self.json("buffers")["published"]}

    def test_a_load_that_does_not_fit_is_refused_first_and_replaces_nothing(self):
        for key in ["host_memory", "device_memory_per_user"]:
            self.configure(f"{key}: 16MiB\n")
            daemon = self.launch()
            load = ["buffers", "load", "--device", "cpu", "--replace"]
            self.gemmctl(*load, self.write_checkpoint(2, MIB))
            before = self.listed()
            refusal = self.gemmctl(*load, self.write_checkpoint(16, MIB), status=1)
            self.assertRegex(refusal, f"need 16.0 MiB, .*{key}.*nothing is published")
            self.assertEqual(self.listed(), before)
            self.gemmctl(*load, self.write_checkpoint(10, MIB))
            self.assertEqual(len(self.listed()), 10)
            self.stop(daemon)

    def test_a_load_that_fails_midway_leaves_nothing(self):
        """The pipe holds the command up after it has read the first file's header."""
        self.launch()
        path = self.write_checkpoint(8, MIB)
        os.mkfifo(pipe := os.path.join(self.folder, "index.json"))
        self.write("last.safetensors", checkpoint({"last": b"x"}))
        with subprocess.Popen(
            command("bin/gemmctl", "buffers", "load", path, pipe),
            env=self.environment, stderr=subprocess.PIPE, encoding="utf-8",
        ) as load:
            with open(pipe, "w", encoding="utf-8") as index:
                os.truncate(path, 7 * MIB)
                json.dump({"weight_map": {"last": "last.safetensors"}}, index)
            self.assertIn("it has shrunk; nothing is published", load.stderr.read())
        self.assertEqual((load.returncode, self.listed()), (1, {}))
        wait_for(lambda: self.default_stats()["device_bytes"] == 0)


if __name__ == "__main__":
    unittest.main(verbosity=2)
