// Hopper's instructions for mbarriers, TMA, clusters and programmatic dependent launch (PDL).
// Shared memory is named by 32-bit addresses.
#ifndef KERNELS_HOPPER_PTX_CUH
#define KERNELS_HOPPER_PTX_CUH

#include "kernels/common/args.h"
#include "kernels/hopper/tensor_map.h"
#include "kernels/ops/end_signal.h"

struct Coordinates {
    int inner, line, batch, outer;
};

// Volatile, or the compiler keeps all that follows from it in registers through the loop over k.
KERNEL_INLINE uint32_t lane_id()
{
    uint32_t lane;

    asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

KERNEL_INLINE void mbarrier_init(uint32_t barrier, uint32_t arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals));
}

KERNEL_INLINE void fence_mbarrier_init()
{
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

KERNEL_INLINE void mbarrier_wait(uint32_t barrier, uint32_t phase)
{
    uint32_t passed;

    do {
        asm volatile("{ .reg .pred p;\n"
                     "mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;\n"
                     "selp.u32 %0, 1, 0, p; }"
                     : "=r"(passed)
                     : "r"(barrier), "r"(phase)
                     : "memory");
    } while (!passed);
}

KERNEL_INLINE void mbarrier_arrive_expect_tx(uint32_t barrier, uint32_t bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

KERNEL_INLINE void mbarrier_arrive(uint32_t barrier)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

// Orders this thread's accesses to shared memory with those of TMA and wgmma. An mbarrier does not:
// its arrival can overtake a load. So a warp that has itself loaded from a stage needs this before
// it releases the stage to TMA.
KERNEL_INLINE void fence_async_proxy()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// One lane of the warp. The compiler then knows that it may use the warp's uniform registers.
KERNEL_INLINE bool elect_one()
{
    uint32_t is_elected;

    asm volatile("{ .reg .pred p;\nelect.sync _|p, 0xffffffff;\nselp.u32 %0, 1, 0, p; }"
                 : "=r"(is_elected));
    return is_elected;
}

KERNEL_INLINE void cluster_barrier()
{
    asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
}

// With programmatic dependent launch a kernel starts while the one before it is still running, so
// nothing may touch global memory before this. The stream's next kernel may then start its set-up.
KERNEL_INLINE void pdl_wait_and_launch_dependents()
{
    asm volatile("griddepcontrol.wait;\ngriddepcontrol.launch_dependents;" ::: "memory");
}

// For a thread that must wait for the kernels before, but leaves it to another to start the next.
KERNEL_INLINE void pdl_wait()
{
    asm volatile("griddepcontrol.wait;" ::: "memory");
}

// For one thread of the grid, once the kernels before this one have finished.
KERNEL_INLINE void send_signal(const signal &done)
{
    if (done.address)
        asm volatile("st.release.sys.u64 [%0], %1;" ::"l"(done.address), "l"(done.value)
                     : "memory");
}

// For one thread of each of so many parties, once all of that party's stores are made. The last to
// come sends the signal.
KERNEL_INLINE void arrive_at_end(const end_signal &end, uint32_t parties)
{
    __threadfence();
    if (atomicInc((uint32_t *)end.counter, parties - 1) == parties - 1) {
        __threadfence_system();
        send_signal(end.signal);
    }
}

// For whole warps, the grid's first among them.
KERNEL_INLINE void pdl_wait_and_signal(const signal &done)
{
    pdl_wait_and_launch_dependents();
    if (block_id() == 0 && thread_id() == 0)
        send_signal(done);
    __syncwarp();
}

// The same place in the shared memory of another block of the cluster.
KERNEL_INLINE uint32_t map_to_block(uint32_t rank, uint32_t address)
{
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
}

KERNEL_INLINE void prefetch_tensor_map(const tensor_map &map)
{
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

KERNEL_INLINE void tma_load(uint32_t to, const tensor_map &map, Coordinates at, uint32_t barrier)
{
    asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3, %4, %5}], [%6];" ::"r"(to),
                 "l"(&map), "r"(at.inner), "r"(at.line), "r"(at.batch), "r"(at.outer), "r"(barrier)
                 : "memory");
}

// An optimisation barrier. It hides where a value came from, so that what follows from it is worked
// out here. The compiler would otherwise hoist each such offset out of the loops, and run out of
// registers.
KERNEL_INLINE uint64_t opaque(uint64_t value)
{
    asm volatile("" : "+l"(value));
    return value;
}

KERNEL_INLINE uint32_t opaque(uint32_t value)
{
    asm volatile("" : "+r"(value));
    return value;
}

#endif
