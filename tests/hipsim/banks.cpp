// A test that the reads of RDNA's mainloops never meet in a bank of LDS, worked out from the
// kernels' own offsets. It is compiled for each chip. cdna.cpp checks CDNA's as they run.
#include <algorithm>
#include <cstdio>
#include <map>

#include "kernels/portable/matrix/panel.h"

namespace
{

constexpr uint32_t SLOTS = BANKS_BYTES / CHUNK_BYTES;

// Which lanes are served together, by AMD's measurements: the digits are the groups of each four.
constexpr const char *GROUPS = IS_CHIP(gfx1100) ? "01231032" : "00112233";

// Lanes that read the same chunk do not meet.
template <typename Offset> bool has_conflict(uint32_t lines, uint32_t step_bytes, Offset offset_of)
{
    for (uint32_t line = 0; line < lines; line += MATRIX_SIDE) {
        for (uint32_t byte = 0; byte < step_bytes; byte += SLICE_BYTES) {
            std::map<std::pair<char, uint32_t>, uint32_t> taken;

            for (uint32_t lane = 0; lane < LANES; lane++) {
                const Coord at = operand_coord(SIDE_A, lane);
                const uint32_t offset = offset_of(line + at.row, byte + at.col);
                const auto slot = std::make_pair(GROUPS[lane / 4], offset / CHUNK_BYTES % SLOTS);

                if (taken.emplace(slot, offset).first->second != offset)
                    return true;
            }
        }
    }
    return false;
}

template <uint32_t STEP_BYTES_, uint32_t ELEMENT_BYTES_> struct Lines {
    static constexpr uint32_t STEP_BYTES = STEP_BYTES_, ELEMENT_BYTES = ELEMENT_BYTES_;
};

// The same reads without the swizzle show that a conflict would be seen.
template <typename P> bool passes(const char *kernel, uint32_t lines)
{
    const auto unswizzled = [](uint32_t line, uint32_t byte) {
        return line * P::STEP_BYTES + byte;
    };

    if (!has_conflict(lines, P::STEP_BYTES, offset_in<P>) &&
        has_conflict(lines, P::STEP_BYTES, unswizzled))
        return true;
    printf("%s fails\n", kernel);
    return false;
}

} // namespace

#define CHECK_TILE(chip, kind, m, n, step, ...)                         \
    failures += !passes<Lines<step, KIND_##kind == KIND_half ? 2 : 1>>( \
        MATRIX_KERNEL_NAME(kind, m, n), std::max(m, n));
#define CHECK_TILES_OF(chip) MATRIX_TILE_LIST(CHECK_TILE, chip)

int main()
{
    int failures = 0;

    CHECK_TILES_OF(MATRIX_CHIP)
    return failures;
}
