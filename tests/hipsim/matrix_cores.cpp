// The layouts are those of AMD's matrix instruction calculator and of NVIDIA's PTX manual. The
// calculator has no gfx950, whose wider instructions are taken to follow the same rule. Those of
// its scaled instruction are from the tables in Composable Kernel's test of it.
#include "tests/hipsim/matrix_cores.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <vector>

#include "tests/hipsim/cdna.h"
#include "tests/hipsim/target_sim.h"

#include "kernels/common/formats.h"
#include "tests/hipsim/hipsim.h"

namespace
{

constexpr int SIDE = 16, MAX_REGISTER_BYTES = 32, COPY_BYTES = 16;
constexpr int SCALED_K = 128, SCALE_BLOCK = 32;

// In A or B, a line and a k. Among the accumulators, a row and a column.
struct Cell {
    int line, along;
};

// `count` is how many elements a lane has.
using Layout = Cell (*)(int lane, int element, int count);

struct Form {
    int lanes, columns, copies; // of each element of A and B in the wave
    Layout a, b, acc;
    int rows = SIDE;
};

Cell in_runs(int lane, int element, int count)
{
    return {lane % 16, lane / 16 * count + element};
}

Cell whole_line(int lane, int element, int)
{
    return {lane % 16, element};
}

Cell in_runs_of_four(int lane, int element, int)
{
    return {lane % 16, element / 4 * 8 + lane / 16 * 4 + element % 4};
}

Cell in_runs_of_sixteen(int lane, int element, int)
{
    return {lane % 16, element / 16 * 64 + lane / 16 * 16 + element % 16};
}

Cell rows_in_runs(int lane, int element, int count)
{
    return {lane / 16 * count + element, lane % 16};
}

Cell rows_interleaved(int lane, int element, int count)
{
    return {element * (SIDE / count) + lane / 16, lane % 16};
}

Cell mma_a(int lane, int element, int count)
{
    const int in_word = count / 4, word = element / in_word;

    return {word % 2 * 8 + lane / 4, (word / 2 * 4 + lane % 4) * in_word + element % in_word};
}

Cell mma_b(int lane, int element, int count)
{
    const int in_word = count / 2;

    return {lane / 4, (element / in_word * 4 + lane % 4) * in_word + element % in_word};
}

Cell mma_f64(int lane, int, int)
{
    return {lane / 4, lane % 4};
}

Cell mma_accumulate(int lane, int element, int)
{
    return {element / 2 * 8 + lane / 4, lane % 4 * 2 + element % 2};
}

constexpr Form CDNA = {64, 16, 1, in_runs, in_runs, rows_in_runs};
constexpr Form CDNA_SCALED_FP8 = {64, 16, 1, in_runs_of_sixteen, in_runs_of_sixteen, rows_in_runs};
constexpr Form CDNA_F64 = {64, 16, 1, in_runs, in_runs, rows_interleaved};
constexpr Form RDNA3 = {32, 16, 2, whole_line, whole_line, rows_interleaved};
constexpr Form RDNA4_16_BITS = {32, 16, 1, in_runs_of_four, in_runs_of_four, rows_in_runs};
constexpr Form RDNA4_8_BITS = {32, 16, 1, in_runs, in_runs, rows_in_runs};
constexpr Form MMA = {32, 8, 1, mma_a, mma_b, mma_accumulate};
constexpr Form MMA_F64 = {32, 8, 1, mma_f64, mma_f64, mma_accumulate, 8};

struct Posted {
    // Without it, each would be cleared as a whole first, which is slow.
    explicit Posted(const Instruction &of) : instruction(&of)
    {
    }

    const Instruction *instruction;
    unsigned char a[MAX_REGISTER_BYTES] = {}, b[MAX_REGISTER_BYTES] = {};
    void *acc;
    uint8_t a_scale, b_scale;
};

struct Copy {
    char *to;
    const char *from;
    uint64_t group;
};

struct Lane {
    std::vector<Posted> posted;
    std::deque<Copy> copies;
    uint64_t closed_groups;
};

Lane &lane_of(uint32_t thread)
{
    static thread_local std::vector<Lane> lanes(MAX_BLOCK_THREADS);

    return lanes[thread];
}

[[noreturn]] void refuse(const char *name, const char *fault)
{
    fprintf(stderr, "hipsim: %s %s\n", name, fault);
    abort();
}

template <typename T> T element_of(const unsigned char *registers, int element)
{
    T value;

    memcpy(&value, registers + element * sizeof value, sizeof value);
    return value;
}

std::array<float, 256> values_of_bytes(gemmd_type type) noexcept
{
    std::array<float, 256> values = {};

    for (uint32_t code = 0; code < values.size(); code++)
        values[code] = decode_float(type, code);
    return values;
}

template <gemmd_type TYPE> const std::array<float, 256> byte_values = values_of_bytes(TYPE);

template <gemmd_type TYPE> double value_of(const unsigned char *registers, int element)
{
    if (TYPE == GEMMD_F64)
        return element_of<double>(registers, element);
    if (TYPE == GEMMD_I8)
        return element_of<int8_t>(registers, element);
    if (TYPE == GEMMD_F32)
        return element_of<float>(registers, element);
    if (TYPE == GEMMD_TF32)
        return f32_of_bits(element_of<uint32_t>(registers, element) & ~0x1fffu);
    if (TYPE == GEMMD_E2M1)
        return byte_values<TYPE>[registers[element / 2] >> element % 2 * 4 & 0xf];
    if (TYPE == GEMMD_F16 || TYPE == GEMMD_BF16)
        return decode_float(TYPE, element_of<uint16_t>(registers, element));
    return byte_values<TYPE>[registers[element]];
}

template <gemmd_type TYPE> void add_to(void *acc, int element, double value)
{
    if (TYPE == GEMMD_F64)
        static_cast<double *>(acc)[element] += value;
    else if (TYPE == GEMMD_I8)
        static_cast<int32_t *>(acc)[element] += static_cast<int32_t>(value);
    else
        static_cast<float *>(acc)[element] =
            static_cast<float>(static_cast<float *>(acc)[element] + value);
}

// Two rows at once, since each addition has to wait for the one before it in its own sum.
template <int BYTES>
inline __attribute__((always_inline)) void
multiply_in_vectors(const double *a, const double (*b)[SIDE], int rows, int columns, int depth,
                    double (*products)[SIDE])
{
    typedef double Part __attribute__((vector_size(BYTES), aligned(sizeof(double))));
    constexpr int LENGTH = BYTES / sizeof(double), PARTS = 8 / LENGTH;

    for (int row = 0; row < rows; row += 2, a += ptrdiff_t{2} * depth) {
        for (int column = 0; column < columns; column += PARTS * LENGTH) {
            Part upper[PARTS] = {}, lower[PARTS] = {};

            for (int k = 0; k < depth; k++) {
                for (int p = 0; p < PARTS; p++) {
                    const Part part = reinterpret_cast<const Part *>(&b[k][column])[p];

                    upper[p] += a[k] * part;
                    lower[p] += a[depth + k] * part;
                }
            }
            for (int p = 0; p < PARTS; p++) {
                reinterpret_cast<Part *>(&products[row][column])[p] = upper[p];
                reinterpret_cast<Part *>(&products[row + 1][column])[p] = lower[p];
            }
        }
    }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) void multiply_with_avx2(const double *a, const double (*b)[SIDE],
                                                        int rows, int columns, int depth,
                                                        double (*products)[SIDE])
{
    multiply_in_vectors<32>(a, b, rows, columns, depth, products);
}
#endif

// The sanitized builds have no target_clones, so the choice is made here.
void multiply(const double *a, const double (*b)[SIDE], int rows, int columns, int depth,
              double (*products)[SIDE])
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return multiply_with_avx2(a, b, rows, columns, depth, products);
#endif
    multiply_in_vectors<16>(a, b, rows, columns, depth, products);
}

bool have_same_operands(const Posted &one, const Posted &other)
{
    return memcmp(one.a, other.a, sizeof one.a) == 0 && memcmp(one.b, other.b, sizeof one.b) == 0;
}

// With its size known, the copy needs no call, which a sanitizer would intercept.
void copy_registers(unsigned char *to, Registers from)
{
    if (from.bytes == 4)
        memcpy(to, from.words, 4);
    else if (from.bytes == 8)
        memcpy(to, from.words, 8);
    else if (from.bytes == 16)
        memcpy(to, from.words, 16);
    else
        memcpy(to, from.words, from.bytes);
}

template <const Form &FORM, int K, gemmd_type A, gemmd_type B> void run(const Posted *const *wave)
{
    constexpr int OF_A = FORM.rows * K * FORM.copies / FORM.lanes;
    constexpr int OF_B = OF_A * FORM.columns / FORM.rows;
    constexpr int OF_ACCUMULATORS = FORM.rows * FORM.columns / FORM.lanes;
    constexpr int ORIGINALS = FORM.lanes / FORM.copies;
    double a[SIDE * K], b[K][SIDE], products[SIDE][SIDE];

    for (int lane = ORIGINALS; lane < FORM.lanes; lane++)
        if (!have_same_operands(*wave[lane], *wave[lane % ORIGINALS]))
            refuse("WMMA", "has other operands in each half of the wave");
    for (int lane = 0; lane < ORIGINALS; lane++) {
        const Posted &own = *wave[lane];

        for (int e = 0; e < OF_A; e++)
            a[FORM.a(lane, e, OF_A).line * K + FORM.a(lane, e, OF_A).along] = value_of<A>(own.a, e);
        for (int e = 0; e < OF_B; e++)
            b[FORM.b(lane, e, OF_B).along][FORM.b(lane, e, OF_B).line] = value_of<B>(own.b, e);
    }
    // A lane has the scale of one block of its line, whichever lanes have the elements.
    for (int lane = 0; K == SCALED_K && lane < FORM.lanes; lane++) {
        const double a_scale = decode_ue8m0(wave[lane]->a_scale),
                     b_scale = decode_ue8m0(wave[lane]->b_scale);

        for (int k = lane / SIDE * SCALE_BLOCK; k < (lane / SIDE + 1) * SCALE_BLOCK; k++) {
            a[lane % SIDE * K + k % K] *= a_scale;
            b[k % K][lane % SIDE] *= b_scale;
        }
    }
    multiply(a, b, FORM.rows, FORM.columns, K, products);

    // RDNA 3 misses the last bit even of a sum of small integers. The chip errs by another rule.
    const double kept = &FORM == &RDNA3 && A != GEMMD_I8 ? 1 - 0x1p-23 : 1;
    for (int lane = 0; lane < FORM.lanes; lane++) {
        for (int e = 0; e < OF_ACCUMULATORS; e++) {
            const Cell cell = FORM.acc(lane, e, OF_ACCUMULATORS);

            add_to<A>(wave[lane]->acc, e, kept * products[cell.line][cell.along]);
        }
    }
}

} // namespace

struct Instruction {
    const char *chips, *name;
    const Form *form;
    int k;
    gemmd_type type;
    void (*run)(const Posted *const *wave);
};

#define MIXED(chips, name, form, k, a, b) \
    {chips, name, &(form), k, GEMMD_##a, run<form, k, GEMMD_##a, GEMMD_##b>},
#define ROW(chips, name, form, k, type) MIXED(chips, name, form, k, type, type)
#define FP8_ROWS(chips, start, end, form, k, fp8, bf8)   \
    MIXED(chips, start "fp8_fp8" end, form, k, fp8, fp8) \
    MIXED(chips, start "fp8_bf8" end, form, k, fp8, bf8) \
    MIXED(chips, start "bf8_fp8" end, form, k, bf8, fp8) \
    MIXED(chips, start "bf8_bf8" end, form, k, bf8, bf8)
#define EVERY_CDNA "gfx90a gfx942 gfx950"

/* clang-format off */
static const Instruction instructions[] = {
    /* gfx90a has this one too, but takes its subnormals as zero, so no kernel may use it there. */
    ROW("gfx942 gfx950", "f32_16x16x16f16", CDNA, 16, F16)
    ROW(EVERY_CDNA, "f32_16x16x16bf16_1k", CDNA, 16, BF16)
    ROW(EVERY_CDNA, "f32_16x16x4f32", CDNA, 4, F32)
    ROW(EVERY_CDNA, "f64_16x16x4f64", CDNA_F64, 4, F64)
    ROW("gfx90a", "i32_16x16x16i8", CDNA, 16, I8)
    ROW("gfx942", "i32_16x16x32_i8", CDNA, 32, I8)
    FP8_ROWS("gfx942", "f32_16x16x32_", "", CDNA, 32, E4M3_FNUZ, E5M2_FNUZ)
    ROW("gfx942", "f32_16x16x8_xf32", CDNA, 8, TF32)
    /* The digits are the two operands' formats. */
    MIXED("gfx950", "f8f6f4_0", CDNA_SCALED_FP8, SCALED_K, E4M3, E4M3)
    MIXED("gfx950", "f8f6f4_1", CDNA_SCALED_FP8, SCALED_K, E4M3, E5M2)
    MIXED("gfx950", "f8f6f4_10", CDNA_SCALED_FP8, SCALED_K, E5M2, E4M3)
    MIXED("gfx950", "f8f6f4_11", CDNA_SCALED_FP8, SCALED_K, E5M2, E5M2)
    ROW("gfx950", "f8f6f4_44", CDNA, SCALED_K, E2M1)
    ROW("gfx950", "f32_16x16x32_f16", CDNA, 32, F16)
    ROW("gfx950", "f32_16x16x32_bf16", CDNA, 32, BF16)
    ROW("gfx950", "i32_16x16x64_i8", CDNA, 64, I8)
    FP8_ROWS("gfx950", "f32_16x16x32_", "", CDNA, 32, E4M3, E5M2)
    ROW("gfx1100", "f32_16x16x16_f16_w32", RDNA3, 16, F16)
    ROW("gfx1100", "f32_16x16x16_bf16_w32", RDNA3, 16, BF16)
    ROW("gfx1100", "i32_16x16x16_iu8_w32", RDNA3, 16, I8)
    ROW("gfx1201", "f32_16x16x16_f16_w32_gfx12", RDNA4_16_BITS, 16, F16)
    ROW("gfx1201", "f32_16x16x16_bf16_w32_gfx12", RDNA4_16_BITS, 16, BF16)
    ROW("gfx1201", "i32_16x16x16_iu8_w32_gfx12", RDNA4_8_BITS, 16, I8)
    FP8_ROWS("gfx1201", "f32_16x16x16_", "_w32_gfx12", RDNA4_8_BITS, 16, E4M3, E5M2)
    ROW("sm_80", "m16n8k16_f16", MMA, 16, F16)
    ROW("sm_80", "m16n8k16_bf16", MMA, 16, BF16)
    ROW("sm_80", "m16n8k32_s8", MMA, 32, I8)
    ROW("sm_80", "m8n8k4_f64", MMA_F64, 4, F64)
};
/* clang-format on */

const Instruction &instruction_named(const char *chip, const char *name)
{
    for (const Instruction &instruction : instructions)
        if (strstr(instruction.chips, chip) && strcmp(instruction.name, name) == 0)
            return instruction;
    refuse(name, "is not an instruction of this chip");
}

void post_instruction(const Instruction &instruction, Registers a, Registers b, void *acc)
{
    post_scaled_instruction(instruction, a, b, 0, 0, acc);
}

void post_scaled_instruction(const Instruction &instruction, Registers a, Registers b,
                             uint8_t a_scale, uint8_t b_scale, void *acc)
{
    const Form &form = *instruction.form;
    const size_t line_bits = size_t{type_bits(instruction.type)} * instruction.k * form.copies;

    if (8 * a.bytes * form.lanes != form.rows * line_bits ||
        8 * b.bytes * form.lanes != form.columns * line_bits)
        refuse(instruction.name, "has operands of the wrong size");

    Posted &posted = lane_of(thread_id()).posted.emplace_back(instruction);
    posted.acc = acc;
    posted.a_scale = a_scale;
    posted.b_scale = b_scale;
    copy_registers(posted.a, a);
    copy_registers(posted.b, b);
}

// Returns the size of the wave.
static uint32_t run_wave(uint32_t first)
{
    const Lane *lanes = &lane_of(first);
    const std::vector<Posted> &leader = lanes[0].posted;
    const int size = leader[0].instruction->form->lanes;
    const Posted *wave[64] = {};

    for (size_t i = 0; i < leader.size(); i++) {
        for (int lane = 0; lane < size; lane++) {
            if (first % size || lanes[lane].posted.size() != leader.size() ||
                lanes[lane].posted[i].instruction != leader[i].instruction)
                refuse(leader[i].instruction->name, "was not reached by a whole wave");
            wave[lane] = &lanes[lane].posted[i];
        }
        leader[i].instruction->run(wave);
    }
    return static_cast<uint32_t>(size);
}

void run_posted_instructions(uint32_t first_thread, uint32_t end_thread)
{
    Lane *lanes = &lane_of(0);

    for (uint32_t first = first_thread; first < end_thread;) {
        const uint32_t end = first + (lanes[first].posted.empty() ? 1 : run_wave(first));

        for (; first < end; first++)
            lanes[first].posted.clear();
    }
}

// The rows that the lanes of this one's wave of 32 point at.
static const char *const *exchange_rows(const char *row)
{
    return reinterpret_cast<const char *const *>(
               exchange_in_wave(reinterpret_cast<uintptr_t>(row))) +
           thread_id() % MAX_LANES / 32 * 32;
}

void load_four_matrices(const char *row, uint32_t words[4])
{
    const uint32_t lane = thread_id() % 32;
    const char *const *rows = exchange_rows(row);

    for (uint32_t matrix = 0; matrix < 4; matrix++)
        memcpy(&words[matrix], rows[8 * matrix + lane / 4] + lane % 4 * 4, 4);
}

void load_four_transposed_matrices(const char *row, uint32_t words[4])
{
    const uint32_t lane = thread_id() % 32;
    const char *const *rows = exchange_rows(row);
    uint16_t halves[8];

    for (uint32_t i = 0; i < 8; i++)
        memcpy(&halves[i], rows[i / 2 * 8 + lane % 4 * 2 + i % 2] + lane / 4 * 2, 2);
    memcpy(words, halves, sizeof halves);
}

void post_copy(char *to, const char *from)
{
    Lane &lane = lane_of(thread_id());

    if ((reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from)) % COPY_BYTES)
        refuse("cp.async", "has an unaligned address");
    memset(to, 0xff, COPY_BYTES);
    lane.copies.push_back({to, from, lane.closed_groups});
}

void group_posted_copies()
{
    lane_of(thread_id()).closed_groups++;
}

void run_copies_but_last(uint32_t groups)
{
    Lane &lane = lane_of(thread_id());

    if (copy_wait_is_omitted())
        return;
    while (!lane.copies.empty() && lane.copies.front().group + groups < lane.closed_groups) {
        memcpy(lane.copies.front().to, lane.copies.front().from, COPY_BYTES);
        lane.copies.pop_front();
    }
}
