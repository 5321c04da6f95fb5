// A HIP program that uses the C++ API, and the layouts that programs already built depend on. It
// exits with 0 if all is right.
#include <hipblaslt/hipblaslt-ext-op.h>
#include <hipblaslt/hipblaslt-ext.hpp>

using namespace hipblaslt_ext;

#define HAS_BYTES(type, bytes) static_assert(sizeof(type) == (bytes), #type)
HAS_BYTES(GemmPreferenceV2, 8);
HAS_BYTES(GemmProblemTypeV2, 8);
HAS_BYTES(GemmEpilogueV2, 8);
HAS_BYTES(GemmTuningV2, 8);
HAS_BYTES(GemmInputsV2, 8);
HAS_BYTES(GemmInstance, 80);
HAS_BYTES(Gemm, 80);
HAS_BYTES(GroupedGemm, 80);
HAS_BYTES(UserArguments, 196);
HAS_BYTES(hipFloatComplex, 8);
static_assert(alignof(UserArguments) == 1 && std::is_trivial<UserArguments>::value, "it is plain");
static_assert(std::is_nothrow_move_constructible<Gemm>::value, "vectors of them move");
static_assert(HIPBLASLT_STREAMK_TILE_SCHEDULING_AUTO == 2, "its number is fixed");

#define ARGUMENT_AT(member, at) static_assert(offsetof(UserArguments, member) == (at), #member)
ARGUMENT_AT(batch, 8);
ARGUMENT_AT(k, 12);
ARGUMENT_AT(d, 16);
ARGUMENT_AT(c, 24);
ARGUMENT_AT(a, 32);
ARGUMENT_AT(b, 40);
ARGUMENT_AT(strideD1, 48);
ARGUMENT_AT(strideC1, 56);
ARGUMENT_AT(strideA1, 64);
ARGUMENT_AT(strideB2, 76);
ARGUMENT_AT(alpha, 80);
ARGUMENT_AT(beta, 96);
ARGUMENT_AT(scaleA, 112);
ARGUMENT_AT(scaleD, 136);
ARGUMENT_AT(scaleAlphaVec, 144);
ARGUMENT_AT(bias, 152);
ARGUMENT_AT(biasType, 160);
ARGUMENT_AT(e, 168);
ARGUMENT_AT(strideE1, 176);
ARGUMENT_AT(act0, 184);
ARGUMENT_AT(activationType, 192);

#pragma GCC diagnostic ignored "-Winvalid-offsetof"
struct Members : GemmInstance {
    static void check()
    {
        static_assert(offsetof(Members, m_gemm_type) == 8, "after the vtable's pointer");
        static_assert(offsetof(Members, m_gemm_count) == 16, "m_gemm_count");
        static_assert(offsetof(Members, m_problem_types) == 24, "m_problem_types");
        static_assert(offsetof(Members, m_handle) == 48, "m_handle");
        static_assert(offsetof(Members, m_data) == 56, "m_data");
    }
};

#define REQUIRE(condition)                             \
    do {                                               \
        if (!(condition))                              \
            return std::printf("%s\n", #condition), 1; \
    } while (0)

// It squares a 2 x 2 matrix, which is followed by room for the result.
int main()
{
    float host[8] = {1, 2, 3, 4}, *device, alpha = 1, beta = 0, ms = -1;
    std::vector<hipblasLtMatmulHeuristicResult_t> algos;
    hipblasLtHandle_t handle;
    hipEvent_t start, stop;
    GemmEpilogue epilogue;
    GemmInputs inputs;

    hipblasltSetFlushValue(true);
    hipblasltSetRotatingBufferSizeValue(4);
    hipblasltSetColdIterationsValue(5);
    hipblasltSetHotIterationsValue(6);
    REQUIRE(!hipMalloc(&device, sizeof host) && !hipEventCreate(&start) && !hipEventCreate(&stop));
    REQUIRE(!hipMemcpy(device, host, sizeof host, hipMemcpyHostToDevice));
    REQUIRE(!hipblasLtCreate(&handle) && hipblasltGetCUs() > 0);
    inputs.setA(device);
    inputs.setB(device);
    inputs.setC(device + 4);
    inputs.setD(device + 4);
    inputs.setAlpha(&alpha);
    inputs.setBeta(&beta);
    epilogue.setBiasDataType(HIPBLASLT_DATATYPE_INVALID);

    Gemm gemm(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, HIP_R_32F, HIP_R_32F, HIP_R_32F, HIP_R_32F,
              HIPBLAS_COMPUTE_32F);
    REQUIRE(!gemm.setProblem(2, 2, 2, 1, epilogue, inputs));
    REQUIRE(!gemm.algoGetHeuristic(1, GemmPreference(), algos) && algos.size() == 1);
    REQUIRE(!gemm.initialize(algos[0].algo, nullptr) && !gemm.run(nullptr, start, stop));
    REQUIRE(!hipEventSynchronize(stop) && !hipEventElapsedTime(&ms, start, stop) && ms >= 0);
    REQUIRE(!hipMemcpy(host, device, sizeof host, hipMemcpyDeviceToHost));
    REQUIRE(host[4] == 7 && host[5] == 10 && host[6] == 15 && host[7] == 22);
    REQUIRE(!hipFree(device) && !hipblasLtDestroy(handle));
    return 0;
}
