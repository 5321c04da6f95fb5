#include "tests/hipsim/cdna.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <utility>
#include <vector>

#include "tests/hipsim/hipsim.h"
#include "tests/hipsim/target_sim.h"

namespace
{

constexpr size_t CHUNK_BYTES = 16;
constexpr int RUBBISH = 0xff;

enum Kind {
    BARRIER,
    SHARED_WAIT,
    COPY_WAIT,
    WAVE_BARRIER,
    KIND_COUNT
};
const char *const kind_names[KIND_COUNT] = {"barrier", "shared_wait", "copy_wait", "wave_barrier"};

// With no source it moves its own value.
struct Move {
    void *to;
    const char *from;
    size_t bytes;
    char value[CHUNK_BYTES];
};

struct Lane {
    std::vector<Move> shared;
    std::deque<Move> copies;
    std::vector<uintptr_t> chunks_read; // since the banks were last checked
    unsigned calls[KIND_COUNT];
};

struct Block {
    std::vector<Lane> lanes = std::vector<Lane>(MAX_BLOCK_THREADS);
    std::string omitted_kind;
    unsigned omitted_call = 0, first_block = 0;
    uint32_t waiting_lanes = 0; // of the wave that is running
};

thread_local bool is_new_block;

Block &own_block()
{
    static thread_local Block block;

    if (is_new_block) {
        for (Lane &lane : block.lanes) {
            lane.shared.clear();
            lane.copies.clear();
            lane.chunks_read.clear();
            memset(lane.calls, 0, sizeof lane.calls);
        }
        block.omitted_kind.clear();
        std::ifstream(control_path("omit")) >> block.omitted_kind >> block.omitted_call >>
            block.first_block;
        block.waiting_lanes = 0;
        is_new_block = false;
    }
    return block;
}

Lane &own_lane()
{
    return own_block().lanes[thread_id()];
}

bool is_omitted(Kind kind)
{
    const Block &block = own_block();

    return own_lane().calls[kind]++ == block.omitted_call && block_id() >= block.first_block &&
           block.omitted_kind == kind_names[kind];
}

Move begin_move(void *to, const char *from, size_t bytes)
{
    memset(to, RUBBISH, bytes);
    return {to, from, bytes, {}};
}

void finish_move(const Move &move)
{
    memcpy(move.to, move.from ? move.from : move.value, move.bytes);
}

// Lanes of one group are served together, by the measurements in AMD's "empirical LDS" notes. The
// digits are the groups of each four lanes, and the wave's upper half repeats them.
void check_banks(Lane *wave)
{
    const bool is_wide = strcmp(simulated_architecture(), "gfx950") == 0;
    const char *const groups = is_wide ? "01101001" : "01231032";
    const uintptr_t slots = (is_wide ? 64 : 32) * sizeof(uint32_t) / CHUNK_BYTES;

    for (size_t read = 0; read < wave[0].chunks_read.size(); read++) {
        bool is_taken[2][4][16] = {};

        for (uint32_t lane = 0; lane < MAX_LANES; lane++) {
            const uintptr_t slot = wave[lane].chunks_read.at(read) % slots;

            if (std::exchange(is_taken[lane / 32][groups[lane % 32 / 4] - '0'][slot], true)) {
                fprintf(stderr, "hipsim: lane %u meets another in a bank of LDS\n", lane);
                abort();
            }
        }
    }
    for (uint32_t lane = 0; lane < MAX_LANES; lane++)
        wave[lane].chunks_read.clear();
}

} // namespace

void begin_cdna_block()
{
    is_new_block = true;
}

void bare_barrier()
{
    if (!is_omitted(BARRIER))
        block_barrier();
}

void omittable_wave_barrier()
{
    if (!is_omitted(WAVE_BARRIER))
        wave_barrier();
}

bool copy_wait_is_omitted()
{
    return is_omitted(COPY_WAIT);
}

void post_shared_read(void *to, const char *from, size_t bytes)
{
    Lane &lane = own_lane();

    lane.shared.push_back(begin_move(to, from, bytes));
    if (bytes == CHUNK_BYTES)
        lane.chunks_read.push_back(reinterpret_cast<uintptr_t>(from) / CHUNK_BYTES);
}

void post_shared_write(char *to, const void *value, size_t bytes)
{
    Move move = begin_move(to, nullptr, bytes);

    memcpy(move.value, value, bytes);
    own_lane().shared.push_back(move);
}

void await_shared()
{
    Block &block = own_block();
    std::vector<Move> &moves = own_lane().shared;

    // With a barrier left out, the lanes of a wave would not come here one after the other.
    if (++block.waiting_lanes % MAX_LANES == 0 && block.omitted_kind.empty())
        check_banks(&block.lanes[thread_id() - thread_id() % MAX_LANES]);
    if (is_omitted(SHARED_WAIT))
        return;
    for (const Move &move : moves)
        finish_move(move);
    moves.clear();
}

void post_direct_copy(char *to, const char *from)
{
    own_lane().copies.push_back(begin_move(to, from, CHUNK_BYTES));
}

void await_direct_copies_but(size_t count)
{
    std::deque<Move> &copies = own_lane().copies;

    if (copy_wait_is_omitted())
        return;
    for (; copies.size() > count; copies.pop_front())
        finish_move(copies.front());
}
