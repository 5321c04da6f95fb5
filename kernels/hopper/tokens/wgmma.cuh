// The tensor cores' instruction for 64 lines of weights and any multiple of 8 tokens, both K-major
// in shared memory.
#ifndef KERNELS_HOPPER_TOKENS_WGMMA_CUH
#define KERNELS_HOPPER_TOKENS_WGMMA_CUH

#include "kernels/common/epilogue.h"

namespace tokens
{

// The operand numbers of the accumulators for so many tokens, but for the first, which is 3.
// clang-format off
#define NUMBERS_8(X) X(4) X(5) X(6)
#define NUMBERS_16(X) NUMBERS_8(X) X(7) X(8) X(9) X(10)
#define NUMBERS_24(X) NUMBERS_16(X) X(11) X(12) X(13) X(14)
#define NUMBERS_32(X) NUMBERS_24(X) X(15) X(16) X(17) X(18)
#define NUMBERS_40(X) NUMBERS_32(X) X(19) X(20) X(21) X(22)
#define NUMBERS_48(X) NUMBERS_40(X) X(23) X(24) X(25) X(26)
#define NUMBERS_56(X) NUMBERS_48(X) X(27) X(28) X(29) X(30)
#define NUMBERS_64(X) NUMBERS_56(X) X(31) X(32) X(33) X(34)
#define NUMBERS_72(X) NUMBERS_64(X) X(35) X(36) X(37) X(38)
#define NUMBERS_80(X) NUMBERS_72(X) X(39) X(40) X(41) X(42)
#define NUMBERS_88(X) NUMBERS_80(X) X(43) X(44) X(45) X(46)
#define NUMBERS_96(X) NUMBERS_88(X) X(47) X(48) X(49) X(50)
#define NUMBERS_104(X) NUMBERS_96(X) X(51) X(52) X(53) X(54)
#define NUMBERS_112(X) NUMBERS_104(X) X(55) X(56) X(57) X(58)
#define NUMBERS_120(X) NUMBERS_112(X) X(59) X(60) X(61) X(62)
#define NUMBERS_128(X) NUMBERS_120(X) X(63) X(64) X(65) X(66)
#define NUMBERS_136(X) NUMBERS_128(X) X(67) X(68) X(69) X(70)
#define NUMBERS_144(X) NUMBERS_136(X) X(71) X(72) X(73) X(74)
#define NUMBERS_152(X) NUMBERS_144(X) X(75) X(76) X(77) X(78)
#define NUMBERS_160(X) NUMBERS_152(X) X(79) X(80) X(81) X(82)
#define NUMBERS_168(X) NUMBERS_160(X) X(83) X(84) X(85) X(86)
#define NUMBERS_176(X) NUMBERS_168(X) X(87) X(88) X(89) X(90)
#define NUMBERS_184(X) NUMBERS_176(X) X(91) X(92) X(93) X(94)
#define NUMBERS_192(X) NUMBERS_184(X) X(95) X(96) X(97) X(98)
#define NUMBERS_200(X) NUMBERS_192(X) X(99) X(100) X(101) X(102)
#define NUMBERS_208(X) NUMBERS_200(X) X(103) X(104) X(105) X(106)
#define NUMBERS_216(X) NUMBERS_208(X) X(107) X(108) X(109) X(110)
#define NUMBERS_224(X) NUMBERS_216(X) X(111) X(112) X(113) X(114)
#define NUMBERS_232(X) NUMBERS_224(X) X(115) X(116) X(117) X(118)
#define NUMBERS_240(X) NUMBERS_232(X) X(119) X(120) X(121) X(122)
#define NUMBERS_248(X) NUMBERS_240(X) X(123) X(124) X(125) X(126)
#define NUMBERS_256(X) NUMBERS_248(X) X(127) X(128) X(129) X(130)
#define WIDTH_LIST(X) \
    X(8) X(16) X(24) X(32) X(40) X(48) X(56) X(64) X(72) X(80) X(88) \
    X(96) X(104) X(112) X(120) X(128) X(136) X(144) X(152) X(160) X(168) X(176) \
    X(184) X(192) X(200) X(208) X(216) X(224) X(232) X(240) X(248) X(256)
// clang-format on

#define AS_NAME(number) ", %" #number
#define AS_OPERAND(number) , "+f"(acc[number - 3])

// The other operands pass as outputs, which puts them first and gives them fixed numbers.
#define ISSUE(width, types, transposes)                                                   \
    asm volatile("{ .reg .pred adds;\nsetp.ne.u32 adds, %2, 0;\n"                         \
                 "wgmma.mma_async.sync.aligned.m64n" #width types                         \
                 " {%3" NUMBERS_##width(AS_NAME) "}, %0, %1, adds, 1, 1" transposes "; }" \
                 : "+l"(weights), "+l"(tokens), "+r"(adds),                               \
                   "+f"(acc[0])NUMBERS_##width(AS_OPERAND))

// Multiplies 32 bytes of each line. It overwrites `acc` unless `adds` is set.
#define DEFINE_WGMMA(width)                                                             \
    template <gemmd_type TYPE>                                                          \
    KERNEL_INLINE void wgmma(float(&acc)[width / 2], uint64_t weights, uint64_t tokens, \
                             uint32_t adds)                                             \
    {                                                                                   \
        if constexpr (TYPE == GEMMD_F16)                                                \
            ISSUE(width, "k16.f32.f16.f16", ", 0, 0");                                  \
        else if constexpr (TYPE == GEMMD_BF16)                                          \
            ISSUE(width, "k16.f32.bf16.bf16", ", 0, 0");                                \
        else                                                                            \
            ISSUE(width, "k32.f32.e4m3.e4m3", "");                                      \
    }
WIDTH_LIST(DEFINE_WGMMA)

// For lines of 128 bytes with TMA's swizzle, in blocks of eight that lie 1024 bytes apart.
KERNEL_INLINE uint64_t descriptor_of(uint32_t address)
{
    return uint64_t(1) << 62 | uint64_t(1024 / 16) << 32 | (address & 0x3ffff) / 16;
}

// Starts the products of one k-tile.
template <gemmd_type TYPE, int COUNT>
KERNEL_INLINE void start_k_tile(float (&acc)[COUNT], uint32_t weights, uint32_t tokens, bool adds)
{
    const uint64_t a = descriptor_of(weights), b = descriptor_of(tokens);

    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    FOR_EACH_INDEX(step, 4)
        wgmma<TYPE>(acc, a + 2 * step, b + 2 * step, adds || step > 0);
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int PENDING> KERNEL_INLINE void await_k_tiles()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// No use of the accumulators may move above this wait.
template <int COUNT> KERNEL_INLINE void await_sums(float (&acc)[COUNT])
{
    await_k_tiles<0>();
    FOR_EACH_INDEX(i, COUNT)
        asm volatile("" : "+f"(acc[i])::"memory");
}

} // namespace tokens

#endif
