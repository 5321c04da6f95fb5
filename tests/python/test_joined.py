"""Replays of different connections that run as one."""

import os
import signal

import gemmd
import numpy as np
import pytest
from numpy.testing import assert_allclose

HEADS, DEPTH, CAPACITY, WORDS, MEMBERS, MAX_ROUNDS = 2, 64, 8, 16, 4, 200
WIDTH = HEADS * DEPTH
JOINS = os.environ.get("GEMMD_TEST_DEVICE", "cpu") != "cpu"

RANDOM = np.random.default_rng(0)
TABLE = RANDOM.normal(size=(WORDS, WIDTH))
QKV = RANDOM.normal(size=(3 * WIDTH, WIDTH)) / WIDTH**0.5
MIX = RANDOM.normal(size=(WIDTH, WIDTH)) / WIDTH**0.5
ANGLES = np.outer(np.arange(CAPACITY), 0.9 ** np.arange(DEPTH // 2))


def turn(x, positions):
    cos, sin = np.cos(ANGLES[positions]), np.sin(ANGLES[positions])
    low, high = np.split(x, 2, axis=-1)
    return np.concatenate([low * cos - high * sin, high * cos + low * sin], axis=-1)


class Member:
    """One layer of a decoder, with a connection and a KV cache of its own."""

    def __init__(self, daemon, number, dtype="float32", tokens=1, mix="mix", capacity=CAPACITY):
        self.connection = on = gemmd.Connection(daemon.socket, recovery=60)
        self.queue, self.sequence = gemmd.Queue(on), gemmd.Sequence(on)
        self.random, self.tokens = np.random.default_rng(number), tokens
        self.tolerance = 1e-4 if dtype == "float32" else 0.02
        self.mix = MIX if mix == "mix" else -MIX
        arrays = {"table": TABLE.astype(dtype), "qkv": QKV.astype(dtype)}
        if mix == "int4":
            q, scales, zeros = gemmd.quantise(MIX, block=64, scale_dtype=dtype)
            self.mix = (q.astype(float) - zeros.repeat(64, 1)) * scales.repeat(64, 1)
            arrays |= {mix: q, "scales": scales, "zeros": zeros}
        else:
            arrays[mix] = self.mix.astype(dtype)
        self.weights = [
            gemmd.open_or_load(name, values.shape, values.dtype, values.copy, on=on)
            for name, values in arrays.items()
        ]
        self.past = self.random.normal(size=(2, HEADS, capacity, DEPTH)).astype(dtype)
        self.cache, self.capacity = gemmd.to_device(self.past, on=on), capacity
        self.inputs = gemmd.zeros(1 + tokens, np.int64, host=True, on=on)
        self.outputs = gemmd.zeros((2, tokens, WIDTH), host=True, on=on)
        self.record(dtype)

    def record(self, dtype):
        on, tokens, (table, qkv, mix, *blocks) = self.sequence, self.tokens, self.weights
        scales = {name: x.T for name, x in zip(("scale_b", "zero_b"), blocks, strict=False)}
        x, context = on.temporary((tokens, WIDTH), dtype), on.temporary((tokens, WIDTH), dtype)
        inputs = on.temporary(1 + tokens, np.int64)
        heads = on.temporary((tokens, 3 * HEADS, DEPTH), dtype)
        q, k, v = heads.reshape(tokens, 3, HEADS, DEPTH).transpose(1, 2, 0, 3)
        angles = ANGLES[: self.capacity]
        cos, sin = gemmd.to_device([np.cos(angles), np.sin(angles)], "float32", on=self.connection)
        (keys, values), length = self.cache, inputs[0]
        gemmd.elementwise("copy", x, out=self.outputs[1], on=on)  # before anything has written x
        gemmd.elementwise("copy", self.inputs, out=inputs, on=on)
        gemmd.gather(table, inputs[1:], out=x, on=on)
        for _ in range(4):  # so that the products take most of the time
            gemmd.matmul(x, qkv.T, out=heads.reshape(tokens, -1), on=on)
        gemmd.rope(
            q,
            cos,
            sin,
            new_keys=k,
            new_values=v,
            key_cache=keys,
            value_cache=values,
            lengths=length,
            out=q,
            on=on,
        )
        gemmd.attention(
            q,
            keys,
            values,
            causal=True,
            lengths=length,
            on=on,
            out=context.reshape(tokens, HEADS, DEPTH).transpose(1, 0, 2),
        )
        gemmd.matmul(context, mix.T, c=x, out=x, on=on, **scales)
        gemmd.elementwise("copy", x, out=self.outputs[0], on=on)

    def submit(self, inputs=None):
        length = self.random.integers(self.tokens, self.capacity + 1)
        self.inputs.mapped()[:] = inputs or [length, *self.random.integers(WORDS, size=self.tokens)]
        self.sequence.replay(on=self.queue)

    def check(self):
        """Against NumPy, in float64."""
        self.queue.wait()
        length, *words = self.inputs.mapped()
        x, positions = TABLE[words], np.arange(length - self.tokens, length)
        q, k, v = (x @ QKV.T).reshape(self.tokens, 3, HEADS, DEPTH).transpose(1, 2, 0, 3)
        self.past[0][:, positions], self.past[1][:, positions] = turn(k, positions), v
        keys, values = self.past[:, :, :length].astype(np.float64)
        scores = turn(q, positions) @ keys.transpose(0, 2, 1) / DEPTH**0.5
        shares = np.exp(scores) * (np.arange(length) <= positions[:, None])
        context = (shares / shares.sum(-1, keepdims=True) @ values).transpose(1, 0, 2)
        wanted = x + context.reshape(self.tokens, WIDTH) @ self.mix.T
        assert_allclose(self.outputs.mapped()[0], wanted, atol=self.tolerance)


def joined_count(daemon):
    devices = daemon.gemmctl("stats", "--socket", daemon.socket)["devices"]
    return sum(device["joined"] for device in devices)


def rounds(daemon, members, submit=Member.submit):
    """Makes the members' replays wait together, until most of them have twice run as one."""
    for member in members:  # its first replay makes the sequence, which needs an answer
        member.submit()
        member.check()
    joins = 0
    for _ in range(MAX_ROUNDS):
        before = joined_count(daemon)
        with daemon.paused():
            for member in members:
                submit(member)
        yield
        joins += joined_count(daemon) - before >= len(members) - 1 or not JOINS
        if joins == 2:
            return
    raise AssertionError("the replays were not joined")


@pytest.mark.parametrize(("dtype", "tokens"), [("float32", 1), ("float16", 1), ("float16", 2)])
def test_each_member_gets_its_own_results_and_sees_nobody_elses(own_daemon, dtype, tokens):
    members = [Member(own_daemon, i, dtype, tokens) for i in range(MEMBERS)]
    own_results = [[np.zeros((tokens, WIDTH))] for _ in members]

    def submit(member):
        own_results[members.index(member)].append(member.outputs.mapped()[0].copy())
        member.submit()

    for _ in rounds(own_daemon, members, submit):
        for member, own in zip(members, own_results, strict=True):
            member.check()
            assert any(np.array_equal(member.outputs.mapped()[1], earlier) for earlier in own)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_members_with_other_capacities_are_joined(own_daemon, dtype):
    members = [Member(own_daemon, i, dtype, capacity=n) for i, n in enumerate((3, 8, 5, 8, 5))]
    for _ in rounds(own_daemon, members):
        for member in members:
            member.check()


def test_integer_weights_are_shared_too(own_daemon):
    members = [Member(own_daemon, i, "float16", mix="int4") for i in range(MEMBERS)]
    for _ in rounds(own_daemon, members):
        for member in members:
            member.check()


def test_nans_and_bad_indices_stay_with_their_members(own_daemon):
    members = [Member(own_daemon, i) for i in range(MEMBERS + 1)]
    poisoned, wild, sound = members[1], members[2], members[:1] + members[3:]
    inputs = {poisoned: [CAPACITY, 1], wild: [2**40, -5]}
    is_first = True
    for _ in rounds(own_daemon, members, lambda member: member.submit(inputs.get(member))):
        for member in members:
            member.queue.wait()
        for member in sound:
            member.check()
        assert np.isnan(poisoned.outputs.mapped()[0]).all() != is_first
        poisoned.cache.write(np.nan)
        is_first = False


def test_other_weights_make_another_form(own_daemon):
    members = [Member(own_daemon, i) for i in range(MEMBERS)]
    other = Member(own_daemon, MEMBERS, mix="other")
    other.submit()
    other.check()

    def submit(member):
        member.submit()
        if member is members[1]:
            other.submit()

    for _ in rounds(own_daemon, members, submit):
        for member in *members, other:
            member.check()


def test_joining_goes_on_after_a_restart(own_daemon):
    members = [Member(own_daemon, i) for i in range(MEMBERS)]
    for is_restarted in False, True:
        if is_restarted:
            os.kill(own_daemon.worker(), signal.SIGKILL)
            for member in members:
                member.cache.numpy()
        for _ in rounds(own_daemon, members):
            for member in members:
                member.check()


def test_members_are_charged_equal_parts(own_daemon):
    def charged_ns():
        clients = own_daemon.gemmctl("clients", "--socket", own_daemon.socket)["clients"]
        return np.array([x["device_ns"] for x in sorted(clients, key=lambda x: x["id"])])

    members = [Member(own_daemon, i) for i in range(MEMBERS)]
    charges = []
    for _ in rounds(own_daemon, members):
        for member in members:
            member.check()
        charges.append(charged_ns())
    last = charges[-1] - charges[-2]
    assert len(last) == MEMBERS
    assert last.min() > 0
    assert not JOINS or np.diff(np.sort(last)).min() == 0
