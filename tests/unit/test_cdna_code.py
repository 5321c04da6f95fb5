"""The machine code of the kernels in kernels/portable/matrix/cdna, which no test can run or time.

Usage: test_cdna_code.py CODE_FOLDER AMD_CLANG
"""

import functools
import glob
import itertools
import os
import re
import subprocess
import sys
import unittest

from disassembly import BRANCHES, Instruction, Kernel, parse, run

CODE, CLANG = sys.argv[1:3]
CHIPS = [chip for chip in ("gfx90a", "gfx942", "gfx950") if glob.glob(f"{CODE}/*.{chip}")]
PINGPONG = ("portable_matrix_pingpong_f32", "portable_matrix_pingpong_f64")
DECODE = ("portable_matrix_decode", "portable_matrix_decode_narrow")

# How many mainloops use each instruction.
FP8 = [f"f32_16x16x32_{a}_{b}" for a in ("fp8", "bf8") for b in ("fp8", "bf8")]
LOOPS = {
    "gfx90a": {"f32_16x16x16bf16_1k": 4, "i32_16x16x16i8": 1},
    "gfx942": {"f32_16x16x16_f16": 4, "f32_16x16x16_bf16": 4, "f32_16x16x8_xf32": 1,
               "i32_16x16x32_i8": 1, **dict.fromkeys(FP8, 1)},
    "gfx950": {"f32_16x16x32_f16": 4, "f32_16x16x32_bf16": 4, "i32_16x16x64_i8": 1,
               "f32_16x16x128_f8f6f4": 4, "scale_f32_16x16x128_f8f6f4": 5},
}
MAX_ENDING = {"gfx90a": 1500, "gfx942": 1500, "gfx950": 600}

WAVES, WAVE_SQUARES, LOAD_BYTES = 8, 32, 1024
MIN_RUN, MIN_MFMAS_BEFORE_WAIT, MFMAS_PER_VECTOR_INSTRUCTION = 16, 32, 8


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


@functools.cache
def kernels_of(chip: str) -> dict[str, Kernel]:
    objdump = output_of(CLANG, "-print-prog-name=llvm-objdump").strip()
    paths = [os.path.join(CODE, f"matrix_{chip}_{part}.{chip}")
             for part in ("pingpong_f32", "pingpong_f64", "decode")]
    return {name: Kernel(code) for name, code in parse(output_of(objdump, "-d", *paths)).items()}


def loops_of(chip: str, names: tuple[str, ...]) -> list[list[Instruction]]:
    kernels = [kernels_of(chip)[name] for name in names]
    return [kernel.blocks[start] for kernel in kernels for start in kernel.multiplying_blocks()]


def count(loop: list[Instruction], pattern: str) -> int:
    return sum(bool(re.match(pattern, each.name)) for each in loop)


def step_bytes(loop: list[Instruction]) -> int:
    mfma = next(each for each in loop if each.is_mfma)
    depth = int(re.search(r"16x16x(\d+)", mfma.name)[1])
    bits = 32 if "xf32" in mfma.name else 16 if "f16" in mfma.name else 8
    bits = 4 if "cbsz:4" in mfma.operands else bits
    return count(loop, "v_mfma") * depth * bits // 8 // WAVE_SQUARES


def mfmas_before_waits(loop: list[Instruction]) -> list[int]:
    """For each load of one pass through the loop that is awaited within the next two."""
    in_flight, done, distances = [], 0, []
    for position, each in enumerate(loop * 3):
        done += each.is_mfma
        if each.counter == "vmcnt":
            in_flight.append((position, done))
        while len(in_flight) > each.limits.get("vmcnt", len(in_flight)):
            started_at, done_then = in_flight.pop(0)
            distances += [done - done_then] * (started_at < len(loop))
    return distances


def faults_in_order(loop: list[Instruction]) -> list[str]:
    """What the two groups of waves rely on, and the compiler does not see to."""
    early: list[Instruction] = []
    run(loop * 3, {}, early)
    faults = [f"{each} uses a load too early" for each in early]
    distances = mfmas_before_waits(loop)
    if len(distances) != count(loop, "buffer_load") or max(distances) > count(loop, "v_mfma"):
        faults.append("a load is not awaited within a step")

    # D is an access to LDS or a load, W a wait for all of LDS, B a barrier and M an MFMA.
    letters = "".join(
        "M" if each.is_mfma else "B" if each.name == "s_barrier" else "D" if each.counter
        else "W" if each.limits.get("lgkmcnt") == 0 else ""
        for each in loop
    )
    if not re.fullmatch("([DW]+WBM+B)+", letters):
        faults.append("the phases are " + letters)
    return faults


def runs_of_mfmas(loop: list[Instruction]) -> list[int]:
    kept = [each.is_mfma for each in loop if each.is_mfma or each.counter or each.limits]
    return [len(list(group)) for is_mfma, group in itertools.groupby(kept) if is_mfma]


def least_weights_in_flight(loop: list[Instruction]) -> int:
    """The bytes in a whole block. Only the weights' loads are non-temporal."""
    in_flight, counts = [], []
    for position, each in enumerate(loop * 2):
        if each.counter == "vmcnt":
            in_flight.append(each.operands.endswith((" nt", " slc")))
        if "vmcnt" in each.limits:
            in_flight = in_flight[len(in_flight) - min(each.limits["vmcnt"], len(in_flight)):]
            counts += [sum(in_flight)] * (position >= len(loop))
    return min(counts) * LOAD_BYTES * WAVES


class CdnaCode(unittest.TestCase):
    def each_loop(self, names: tuple[str, ...] = PINGPONG) -> list[tuple[str, list[Instruction]]]:
        self.assertIn("gfx942", CHIPS)
        return [(chip, loop) for chip in CHIPS for loop in loops_of(chip, names)]

    def test_each_type_and_layout_has_a_mainloop_with_its_instruction(self) -> None:
        for chip in CHIPS:
            found = [name.removeprefix("v_mfma_") for loop in loops_of(chip, PINGPONG)
                     for name in {each.name for each in loop if each.is_mfma}]
            self.assertEqual({name: found.count(name) for name in found}, LOOPS[chip])

    def test_a_mainloop_has_one_branch_and_little_beside_its_mfmas(self) -> None:
        for chip, loop in self.each_loop():
            with self.subTest(chip=chip, loop=hex(loop[0].address)):
                self.assertEqual(count(loop, "|".join(BRANCHES)), 1)
                self.assertEqual(count(loop, "scratch_|flat_|v_accvgpr|v_readlane"), 0)
                self.assertFalse(any(re.search(r"\ba[\[\d]", each.operands) for each in loop))
                self.assertLessEqual(count(loop, "v_(?!mfma)"),
                                     count(loop, "v_mfma") / MFMAS_PER_VECTOR_INSTRUCTION)
                if chip == "gfx950":
                    self.assertEqual(count(loop, "ds_write|v_perm_b32"), 0)

    def test_a_mainloop_is_one_block_that_branches_to_itself(self) -> None:
        for chip, name in itertools.product(CHIPS, PINGPONG):
            kernel = kernels_of(chip)[name]
            for start in kernel.multiplying_blocks():
                self.assertIn(start, kernel.successors[start], f"{chip} {name}")

    def test_a_step_is_long_and_its_loads_have_time_to_arrive(self) -> None:
        for chip, loop in self.each_loop():
            with self.subTest(chip=chip, loop=hex(loop[0].address)):
                self.assertGreaterEqual(step_bytes(loop), 128)
                self.assertGreaterEqual(min(runs_of_mfmas(loop)), MIN_RUN)
                self.assertEqual(2 * len(runs_of_mfmas(loop)), count(loop, "s_barrier"))
                self.assertGreaterEqual(min(mfmas_before_waits(loop)), MIN_MFMAS_BEFORE_WAIT)

    def test_a_plain_bf16_ending_is_short(self) -> None:
        for chip in CHIPS:
            kernel = kernels_of(chip)[PINGPONG[0]]
            rounds = "v_cvt_pk_bf16" if chip == "gfx950" else "v_add3_u32"
            (stores,) = [start for start, body in kernel.blocks.items()
                         if count(body, "buffer_store") and count(body, rounds) >= 64]
            for loop in kernel.multiplying_blocks():
                self.assertLess(kernel.shortest_path(loop, stores), MAX_ENDING[chip], chip)

    def test_every_load_is_awaited_before_its_use(self) -> None:
        for chip in CHIPS:
            for name, kernel in kernels_of(chip).items():
                self.assertEqual(kernel.early_uses(), [], f"{chip} {name}")
        for chip, loop in self.each_loop():
            self.assertEqual(faults_in_order(loop), [], chip)

    def test_a_mainloop_without_any_one_of_its_barriers_or_own_waits_is_noticed(self) -> None:
        """The compiler's own waits for several loads may overlap, so of those the last is taken."""
        for chip in CHIPS:
            loop = loops_of(chip, PINGPONG)[0]
            removable = [
                index for index, each in enumerate(loop)
                if each.name == "s_barrier" or 0 in each.limits.values()
                or (each.limits and chip == "gfx950")
            ]
            self.assertGreaterEqual(len(removable), 8)
            for index in removable:
                self.assertTrue(faults_in_order(loop[:index] + loop[index + 1:]), loop[index])

    def test_a_kernel_without_its_waits_for_lds_is_noticed(self) -> None:
        blocks = kernels_of("gfx942")[DECODE[0]].blocks.values()
        code = [
            Instruction(each.address, "s_nop", "0") if list(each.limits) == ["lgkmcnt"] else each
            for block in blocks for each in block
        ]
        self.assertTrue(Kernel(code).early_uses())

    def test_each_form_of_narrow_weights_has_a_decode_loop_with_one_branch(self) -> None:
        """They have 8 bits or 4, zero points or none, and tokens in f16 or bf16."""
        for chip in CHIPS:
            loops = loops_of(chip, DECODE[1:])
            self.assertEqual([count(loop, "|".join(BRANCHES)) for loop in loops], [1] * 8, chip)
            self.assertEqual(sum(count(loop, "scratch_|flat_") for loop in loops), 0, chip)

    def test_a_decode_block_keeps_32_kib_of_weights_in_flight(self) -> None:
        for chip, loop in self.each_loop(DECODE):
            with self.subTest(chip=chip, loop=hex(loop[0].address)):
                self.assertGreaterEqual(least_weights_in_flight(loop), 32 << 10)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
