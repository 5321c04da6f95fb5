"""The protocols of systemd, against systemd-socket-activate and a fake service manager."""

import fcntl
import json
import os
import pathlib
import select
import shutil
import signal
import socket
import subprocess
import time
import unittest

import numpy as np

from checkpoints import checkpoint
from harness import DEVICE, command, run, wait_for
from manager import Manager
from own_daemon import OwnDaemon

RELEASE = pathlib.Path(__file__).parent.parent / "release" / "0.1.0"


@unittest.skipUnless(shutil.which("systemd-socket-activate"), "systemd is not installed")
class Activation(OwnDaemon):
    def activate(self, *options: str) -> subprocess.Popen:
        passed = [f"--setenv={name}" for name in ["LD_LIBRARY_PATH"] if name in os.environ]
        with open(self.log, "ab") as log:
            process = subprocess.Popen(
                ["systemd-socket-activate", *passed, *options, *self.daemon_command()], stderr=log
            )
        wait_for(lambda: self.logged().count("Listening on") == options.count("--listen"))
        return self.adopt(process)

    def test_the_first_client_starts_it_and_the_socket_stays_the_managers(self) -> None:
        passed = os.path.join(self.folder, "passed")
        daemon = self.activate("--listen", passed)
        self.environment["GEMMD_SOCKET"] = passed
        self.assert_computes()
        self.assertFalse(os.path.exists(self.socket))
        self.stop(daemon)
        self.assertTrue(os.path.exists(passed))

    def test_sockets_that_it_cannot_use_are_refused_with_the_cure(self) -> None:
        for cure, kind, options in [
            ("use ListenStream=PATH", socket.SOCK_DGRAM, ["--datagram"]),
            ("listens on one", socket.SOCK_STREAM, ["--listen", self.socket + "2"]),
        ]:
            self.write("log", "")
            daemon = self.activate("--listen", self.socket, *options)
            with socket.socket(socket.AF_UNIX, kind) as client:
                client.connect(self.socket)
                if kind == socket.SOCK_DGRAM:
                    client.send(b"x")
                self.assertEqual(daemon.wait(), 1)
            self.assertIn(cure, self.logged())
            os.unlink(self.socket)


class Managed(OwnDaemon):
    def setUp(self) -> None:
        super().setUp()
        self.manager = Manager(self.folder)
        self.addCleanup(self.manager.close)

    def start(self, **more: str) -> None:
        self.daemon = self.adopt(self.manager.start(self.daemon_command(), self.log, more))
        wait_for(lambda: self.manager.heard("READY"))

    def crash(self) -> None:
        workers = [d["worker_pid"] for d in self.json("devices")["devices"]]
        self.daemon.kill()
        self.daemon.wait()
        wait_for(lambda: not any(os.path.exists(f"/proc/{pid}/exe") for pid in workers))


class Notification(Managed):
    def test_ready_is_true_and_a_client_that_came_before_a_start_is_served(self) -> None:
        for _ in range(2):
            early = subprocess.Popen(
                command("examples/first_matmul"), env=self.environment, stdout=subprocess.PIPE
            )
            select.select([self.manager.listener], [], [])
            self.start()
            before = self.manager.messages[: self.manager.messages.index({"READY": "1"})]
            self.assertRegex(before[-1]["STATUS"], r"^cpu ready(, gpu:\d+ ready)*$")
            self.assertEqual(early.communicate()[0], b"19 22\n43 50\n")
            self.stop(self.daemon)
            self.assertEqual(self.manager.heard("STOPPING"), ["1"])

    def test_the_watchdog_is_fed_only_while_the_supervisor_runs(self) -> None:
        self.start(WATCHDOG_USEC="80000")
        wait_for(lambda: len(self.manager.heard("WATCHDOG")) >= 5)
        self.daemon.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.daemon.pid, os.WSTOPPED)
        before = len(self.manager.heard("WATCHDOG"))
        time.sleep(0.2)
        after = len(self.manager.heard("WATCHDOG"))
        self.daemon.send_signal(signal.SIGCONT)
        self.assertEqual(before, after)
        wait_for(lambda: len(self.manager.heard("WATCHDOG")) > after)

    def test_a_reload_is_announced_and_a_bad_one_shows_in_the_status(self) -> None:
        self.start()
        self.configure('"x\\nSTOPPING=1": 1\n')
        self.daemon.send_signal(signal.SIGHUP)
        wait_for(lambda: len(self.manager.heard("READY")) == 2)
        self.assertEqual(self.manager.heard("RELOADING"), ["1"])
        self.assertEqual(len(self.manager.heard("MONOTONIC_USEC")), 1)
        self.assertEqual(self.manager.heard("STOPPING"), [])
        self.assertIn("the old config stays in force", self.manager.heard("STATUS")[-1])
        self.configure("")
        self.gemmctl("reload")
        self.assertNotIn("config", self.manager.heard("STATUS")[-1])


class DescriptorStore(Managed):
    def publish(self, name: str, seed: int, *options: str) -> bytes:
        array = np.random.default_rng(seed).integers(0, 255, 3_000_000, dtype=np.uint8)
        path = os.path.join(self.folder, "array.npy")
        np.save(path, array)
        self.gemmctl("buffers", "load", path, "--name", name, *options)
        return array.tobytes()

    def contents(self, name: str, device: str = "") -> bytes:
        path = os.path.join(self.folder, "contents")
        environment = {**self.environment, "GEMMD_DEVICE": device}
        result = run("tests/read_published", name, path, env=environment)
        self.assertEqual(result.returncode, 0, result.stderr)
        with open(path, "rb") as file:
            return file.read()

    def published(self) -> dict[str, list]:
        fields = ["id", "uid", "gid", "audience", "state", "bytes", "description"]
        return {b["name"]: [b[f] for f in fields] for b in self.json("buffers")["published"]}

    def test_published_buffers_outlive_a_restart_and_a_crash(self) -> None:
        self.start()
        longest = "é" * 127
        wanted = {"a": self.publish("a", 1, "--for", "group"), longest: self.publish(longest, 2)}
        self.publish("gone", 3)
        self.gemmctl("buffers", "remove", "gone")
        for seed, end in enumerate([lambda: self.stop(self.daemon), self.crash], 4):
            wanted["new"] = self.publish("new", seed, "--replace")
            wait_for(lambda: len(self.manager.stored_names()) == 1 + len(wanted))
            before = self.published()
            end()
            self.start()
            self.assertEqual(self.published(), before)
            self.assertEqual(self.default_stats()["device_bytes"], len(wanted) * (4 << 20))
            for name, data in wanted.items():
                self.assertEqual(self.contents(name), data)
        self.gemmctl("buffers", "remove", "*")
        wait_for(lambda: self.manager.stored_names() == ["index1"])

    def test_a_reader_gets_its_own_buffer_back_though_the_name_has_a_new_one(self) -> None:
        self.start()
        path = os.path.join(self.folder, "read later")
        old = self.publish("w", 1)
        with subprocess.Popen(
            command("tests/read_published", "w", path, "--wait"),
            env=self.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        ) as reader:
            self.assertEqual(reader.stdout.readline(), b"open\n")
            new = self.publish("w", 2, "--replace")
            self.stop(self.daemon)
            self.start()
        self.assertEqual(reader.returncode, 0)
        with open(path, "rb") as file:
            self.assertEqual(file.read(), old)
        self.assertEqual(self.contents("w"), new)

    def start_stopped_reader(self, name: str) -> subprocess.Popen:
        """It has the buffer open. Once it goes on, it copies that into a file of the same name."""
        reader = subprocess.Popen(
            command("tests/read_published", name, os.path.basename(name), "--wait"),
            cwd=self.folder, env=self.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        )
        self.addCleanup(lambda: (reader.kill(), reader.wait(), reader.stdout.close()))
        self.assertEqual(reader.stdout.readline(), b"open\n")
        reader.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, reader.pid, os.WSTOPPED)
        reader.stdin.close()
        return reader

    def test_a_buffer_outlives_restarts_just_as_long_as_its_stopped_reader_lives(self) -> None:
        self.start()
        arrays = {name: name.encode() * 100 for name in ["a", "b", "c", "d"]}
        self.gemmctl("buffers", "load", self.write("m.safetensors", checkpoint(arrays)))
        readers = {name: self.start_stopped_reader(f"m/{name}") for name in ["a", "b", "c"]}
        self.gemmctl("buffers", "remove", "m/a", "m/c")
        self.stop(self.daemon)
        readers["c"].kill()
        readers["c"].wait()
        self.start()
        self.gemmctl("buffers", "remove", "m/b", "m/d")
        wait_for(lambda: set(self.published()) == {"m/a", "m/b"})
        self.crash()
        self.start()
        self.assertEqual(set(self.published()), {"m/a", "m/b"})
        for name in ["a", "b"]:
            readers[name].send_signal(signal.SIGCONT)
            self.assertEqual(readers[name].wait(), 0)
            self.assertEqual(pathlib.Path(self.folder, name).read_bytes(), arrays[name])
        wait_for(lambda: self.manager.stored_names() == ["index1"])
        self.assertEqual((self.published(), self.default_stats()["device_bytes"]), ({}, 0))

    def test_what_the_manager_has_missed_is_sent_again(self) -> None:
        self.start()
        self.publish("removed", 1)
        removed = self.manager.stored_names()[-1]
        with self.manager.unreachable():
            self.gemmctl("buffers", "remove", "removed")
            wanted = self.publish("w", 2)
            reader = self.start_stopped_reader("w")
            self.gemmctl("buffers", "remove", "w")
        # The index, the buffer and the reader's lease.
        wait_for(lambda: len(set(self.manager.stored_names()) - {removed}) == 3)
        self.assertNotIn(removed, self.manager.stored_names())
        self.assertEqual(list(self.published()), ["w"])
        self.crash()
        self.start()
        self.assertEqual(len(self.manager.stored_names()), 3)
        reader.send_signal(signal.SIGCONT)
        self.assertEqual(reader.wait(), 0)
        self.assertEqual(pathlib.Path(self.folder, "w").read_bytes(), wanted)
        wait_for(lambda: self.manager.stored_names() == ["index1"])

    def test_more_packed_names_than_the_store_has_descriptors_outlive_restarts(self) -> None:
        self.start()
        arrays = {f"t{i}": str(i).encode() for i in range(9000)}
        self.gemmctl("buffers", "load", self.write("m.safetensors", checkpoint(arrays)))
        for end in [lambda: self.stop(self.daemon), self.crash]:
            self.gemmctl("buffers", "remove", f"m/{arrays.popitem()[0]}")
            arrays["t5"] = self.publish("m/t5", len(arrays), "--replace")
            before = self.published()
            end()
            self.start()
            self.assertTrue(self.published() == before and len(before) == len(arrays))
            for name in ["t0", "t5", "t8500"]:
                self.assertTrue(self.contents(f"m/{name}") == arrays[name])

    def test_what_the_store_cannot_hold_is_refused_and_the_rest_outlives_a_restart(self) -> None:
        places = 65
        self.start(FDSTORE=str(places))
        path = os.path.join(self.folder, "array.npy")
        np.save(path, np.arange(5, dtype=np.uint8))
        for count in range(places + 1):
            load = run("bin/gemmctl", "buffers", "load", path, "--name", f"w{count}",
                       env=self.environment)
            if load.returncode:
                break
        self.assertIn("descriptor store", load.stderr)
        self.assertGreater(count, places * 3 // 4)
        readers = []
        while len(self.manager.stored_names()) < 1 + 55:
            readers.append(self.start_stopped_reader(f"w{len(readers)}"))
        self.assertIn("descriptor store",
                      run("tests/read_published", "w9", path, env=self.environment).stderr)
        self.gemmctl("buffers", "remove", "w0")
        self.crash()
        self.start(FDSTORE=str(places))
        self.assertEqual(len(self.published()), count)
        for reader in readers:
            reader.send_signal(signal.SIGCONT)
            self.assertEqual(reader.wait(), 0)
        self.assertEqual(pathlib.Path(self.folder, "w0").read_bytes(), bytes(range(5)))
        self.assertNotIn("restart", self.logged())

    def test_a_new_descriptor_gets_a_short_name_that_no_other_has_or_has_just_had(self) -> None:
        self.start()
        wanted = {"a": self.publish("a", 1)}
        self.stop(self.daemon)
        names = self.manager.stored_names()
        self.manager.store.append(("pfffffff", os.memfd_create("of 0.1.0")))
        self.start()
        for seed in [2, 3, 4]:
            wanted["b"] = self.publish("b", seed, "--replace")
        self.manager.catch_up()
        names += [message["FDNAME"] for message in self.manager.messages if "FDSTORE" in message]
        self.assertEqual(len(set(names)), len(names))
        self.assertRegex(" ".join(names), "^index1( p[0-9a-f]{1,4}){4,}$")
        self.crash()
        self.start()
        self.assertEqual({name: self.contents(name) for name in wanted}, wanted)

    @unittest.skipUnless(DEVICE == "cpu", "it holds the CPU's memory")
    def test_the_store_that_0_1_0_wrote_opens_whole(self) -> None:
        """Root published its buffers. The zeros that fill each up to 2 MiB are left out here."""
        for path in sorted((RELEASE / "descriptor_store").iterdir()):
            fd = os.memfd_create(path.name, os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
            os.write(fd, path.read_bytes())
            if path.name != "index1":
                os.ftruncate(fd, 2 << 20)
                fcntl.fcntl(fd, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)
            self.manager.store.append((path.name, fd))
        fields = ["id", "name", "uid", "gid", "audience", "state", "bytes", "description"]
        listed_then = json.loads((RELEASE / "descriptor_store.json").read_bytes())
        self.environment["PUBLISHED_OWNER"] = "0"
        for _ in range(2):
            self.start()
            self.assertCountEqual(
                [[b[f] for f in fields] for b in self.json("buffers")["published"]],
                [[b[f] for f in fields] for b in listed_then],
            )
            self.assertEqual(self.contents("kept"), b"kept for everyone\n")
            self.assertEqual(self.contents("größe/0"), b"open but not kept\n")
            self.stop(self.daemon)

    def test_what_cannot_be_restored_is_dropped_from_the_store(self) -> None:
        self.start()
        kept = self.publish("kept", 1)
        self.publish("without its descriptor", 2)
        self.stop(self.daemon)
        names = self.manager.stored_names()
        self.manager.discard(names.pop())
        self.manager.store += [(name, os.memfd_create(name)) for name in ["index9", "pff"]]
        self.start()
        self.assertEqual(self.manager.stored_names(), names)
        self.assertEqual(list(self.published()), ["kept"])
        self.assertEqual(self.contents("kept"), kept)

    @unittest.skipUnless(DEVICE == "hipsim", "only the simulator can change its GPUs")
    def test_a_copy_follows_its_gpu_to_another_number_and_ends_with_it(self) -> None:
        self.start(HIPSIM_DEVICES="2")
        self.publish("on the first", 1, "--device", "gpu:0")
        second = self.publish("on the second", 2, "--device", "gpu:1")
        self.stop(self.daemon)
        self.start(HIPSIM_DEVICES="2", HIP_VISIBLE_DEVICES="1")
        self.assertEqual(list(self.published()), ["on the second"])
        self.assertEqual(self.contents("on the second", "cpu"), second)
        self.assertRegex(self.logged(), '"on the first" .* its device is no longer served')

    @unittest.skipUnless(DEVICE == "hipsim", "only the simulator can change its GPUs")
    def test_gpus_of_one_uuid_are_told_apart_by_their_pci_addresses(self) -> None:
        two_alike = {"HIPSIM_DEVICES": "2", "HIPSIM_NO_UUIDS": "1"}
        self.start(**two_alike)
        self.publish("first", 1, "--device", "gpu:0")
        self.publish("second", 2, "--device", "gpu:1")
        for visible, wanted in [
            ("1,0", {"first": "gpu:1", "second": "gpu:0"}),
            ("1", {"second": "gpu:0"}),
        ]:
            self.stop(self.daemon)
            self.start(**two_alike, HIP_VISIBLE_DEVICES=visible)
            listed = self.json("buffers")["published"]
            self.assertEqual({b["name"]: b["copies"][0]["device"] for b in listed}, wanted)


if __name__ == "__main__":
    unittest.main(verbosity=2)
