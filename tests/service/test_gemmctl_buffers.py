"""gemmctl buffers load, list and remove. What was loaded is read back through the library."""

import json
import os
import struct
import unittest

import numpy as np

from harness import Case, run


def safetensors(header, data):
    text = json.dumps(header).encode() + b"  "
    return struct.pack("<Q", len(text)) + text + data


def tensor(dtype, shape, first, end):
    return {"dtype": dtype, "shape": shape, "data_offsets": [first, end]}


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

    def test_a_long_list_comes_whole(self):
        header = {f"t{i}": tensor("U8", [0], 0, 0) for i in range(260)}
        path = self.write("many.safetensors", safetensors(header, b""))
        self.gemmctl("buffers", "load", path, "--device", "cpu")
        self.assertEqual(list(self.published("--device", "cpu")), [f"many/{t}" for t in header])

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


if __name__ == "__main__":
    unittest.main()
