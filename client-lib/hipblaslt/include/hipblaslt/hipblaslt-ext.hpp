// hipBLASLt's C++ API, run by the gemmd daemon. docs/hipblaslt.md is the guide. Names, signatures
// and layouts are hipBLASLt's, so that a program built for either library runs with the other.
//
// A program constructs a Gemm or a GroupedGemm, calls setProblem(), finds an algorithm, gives that
// to initialize(), and then calls run() as often as it likes. Matrices are stored by columns.
#ifndef GEMMD_HIPBLASLT_EXT_HPP
#define GEMMD_HIPBLASLT_EXT_HPP

#include <memory>
#include <string>
#include <vector>

#include "hipblaslt.h"

namespace gemmd_ext
{
struct EpilogueReader;
}

#pragma GCC visibility push(default)

namespace hipblaslt_ext
{

#if GEMMD_HIP_RELEASE
using HipBufferDeleter = hipError_t (*)(void *);
#else
using HipBufferDeleter = int (*)(void *);
#endif
using HipBufferPtr = std::unique_ptr<void, HipBufferDeleter>;

enum class GemmType {
    HIPBLASLT_GEMM = 1,
    HIPBLASLT_GROUPED_GEMM = 2
};

// ---- Values ----

// Each of these classes is one pointer to its properties. Copies are deep, and an object that has
// been moved from has the defaults again. The signatures are fixed by programs that are already
// built, which is why the moves are not noexcept.
// NOLINTBEGIN(bugprone-macro-parentheses, performance-noexcept-move-constructor)
#define GEMMD_HIPBLASLT_VALUE_CLASS(Name) \
  private:                                \
    class Name##Impl;                     \
    std::unique_ptr<Name##Impl> pimpl;    \
                                          \
  public:                                 \
    Name();                               \
    ~Name();                              \
    Name(const Name &other);              \
    Name(Name &&other);                   \
    Name &operator=(const Name &other);   \
    Name &operator=(Name &&other)

// A function that returns a const number draws a warning, but the const is part of its type.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-qualifiers"

class GemmPreference
{
    GEMMD_HIPBLASLT_VALUE_CLASS(GemmPreference);

    void setMaxWorkspaceBytes(size_t value);
    const size_t getMaxWorkspaceBytes() const;

    // It is only stored.
    void setStreamKTileSchedulingMode(hipblasLtStreamKTileSchedulingMode_t value);
    hipblasLtStreamKTileSchedulingMode_t getStreamKTileSchedulingMode() const;

    // Forbids split-K and stream-K in the object whose heuristic is given this preference.
    void setUniformSummationOrder(bool value);
    bool getUniformSummationOrder() const;
};

class GemmProblemType
{
    GEMMD_HIPBLASLT_VALUE_CLASS(GemmProblemType);

    GemmProblemType(hipblasOperation_t opA, hipblasOperation_t opB, hipDataType typeA,
                    hipDataType typeB, hipDataType typeC, hipDataType typeD,
                    hipblasComputeType_t typeCompute);

    // No program can call these two, but hipBLASLt exports them.
    GemmProblemType(const GemmProblemTypeImpl &properties);
    GemmProblemType &operator=(const GemmProblemTypeImpl &properties);

    void setOpA(hipblasOperation_t value);
    void setOpB(hipblasOperation_t value);
    void setTypeA(hipDataType value);
    void setTypeB(hipDataType value);
    void setTypeC(hipDataType value);
    void setTypeD(hipDataType value);
    void setTypeCompute(hipblasComputeType_t value);
    void setOrderA(hipblasLtOrder_t value);
    void setOrderB(hipblasLtOrder_t value);
    void setInt4EncodingA(hipblasLtInt4Encoding_t value); // throws std::invalid_argument

    hipblasOperation_t getOpA() const;
    hipblasOperation_t getOpB() const;
    hipDataType getTypeA() const;
    hipDataType getTypeB() const;
    hipDataType getTypeC() const;
    hipDataType getTypeD() const;
    hipblasComputeType_t getTypeCompute() const;
    hipblasLtOrder_t getOrderA() const;
    hipblasLtOrder_t getOrderB() const;
    hipblasLtInt4Encoding_t getInt4EncodingA() const;
};

class GemmEpilogue
{
    friend struct gemmd_ext::EpilogueReader;
    GEMMD_HIPBLASLT_VALUE_CLASS(GemmEpilogue);

    void setMode(hipblasLtEpilogue_t value);
    void setBiasDataType(hipDataType value);
    void setAuxDataType(hipDataType value);
    void setAuxLeadingDimension(int value); // 0: packed
    void setAuxBatchStride(int value);      // likewise
    void setAct0(float value);              // the clamp's least, and then its most
    void setAct1(float value);

    hipblasLtEpilogue_t getMode() const;
    hipDataType getBiasDataType() const;
    hipDataType getAuxDataType() const;
    int getAuxLeadingDimension() const;
    int getAuxBatchStride() const;
    float getAct0();
    float getAct1();

    // A setter takes SCALAR_32F, OUTER_VEC_32F and VEC32_UE8M0. It throws std::invalid_argument for
    // the others, and so does a getter until its setter has been called. Unset means SCALAR_32F.
    void setScalingAType(hipblasLtMatmulMatrixScale_t mode);
    void setScalingBType(hipblasLtMatmulMatrixScale_t mode);
    hipblasLtMatmulMatrixScale_t getScalingAType() const;
    hipblasLtMatmulMatrixScale_t getScalingBType() const;
};

struct GemmTuning {
    GEMMD_HIPBLASLT_VALUE_CLASS(GemmTuning);

    // 1 forbids split-K, and more asks for it; the solution decides into how many parts.
    void setSplitK(uint16_t value);
    uint16_t getSplitK() const;

    // It is only stored, since each solution has its own order of tiles.
    void setWgm(int16_t value);
    int16_t getWgm() const;
};

// Alpha and beta are on the host, in the compute type. All else is on the device.
class GemmInputs
{
    GEMMD_HIPBLASLT_VALUE_CLASS(GemmInputs);

    void setA(const void *value);
    void setB(const void *value);
    void setC(const void *value);
    void setD(const void *value);
    void setAlpha(const void *value);
    void setBeta(const void *value);
    void setBias(const void *value);
    void setAux(const void *value);
    void setAmaxD(const void *value);
    void setScaleA(const void *value);
    void setScaleB(const void *value);
    void setScaleC(const void *value);
    void setScaleD(const void *value);
    void setScaleAux(const void *value);
    void setScaleAlphaVec(const void *value); // one for each row of D, in alpha's place

    const void *getA() const;
    const void *getB() const;
    const void *getC() const;
    const void *getD() const;
    const void *getAlpha() const;
    const void *getBeta() const;
    const void *getBias() const;
    const void *getAux() const;
    const void *getAmaxD() const;
    const void *getScaleA() const;
    const void *getScaleB() const;
    const void *getScaleC() const;
    const void *getScaleD() const;
    const void *getScaleAux() const;
    const void *getScaleAlphaVec() const;
};

// NOLINTEND(bugprone-macro-parentheses, performance-noexcept-move-constructor)
#undef GEMMD_HIPBLASLT_VALUE_CLASS

// The names of ROCm 6.3 and 6.4.
using GemmPreferenceV2 = GemmPreference;
using GemmProblemTypeV2 = GemmProblemType;
using GemmEpilogueV2 = GemmEpilogue;
using GemmTuningV2 = GemmTuning;
using GemmInputsV2 = GemmInputs;

// One product of a group, as the program's kernels may write it. A stride that ends in 1 is a
// leading dimension, and one that ends in 2 is a batch stride. Both count elements.
struct __attribute__((packed)) UserArguments {
    uint32_t m, n, batch, k;
    void *d, *c, *a, *b;
    uint32_t strideD1, strideD2, strideC1, strideC2, strideA1, strideA2, strideB1, strideB2;
    int8_t alpha[16], beta[16]; // each starts with a value of the compute type
    void *scaleA, *scaleB, *scaleC, *scaleD, *scaleAlphaVec, *bias;
    int biasType; // not a hipDataType: keep the default's
    uint32_t reserved;
    void *e; // aux
    uint32_t strideE1, strideE2;
    float act0, act1;
    int activationType; // not an epilogue: keep the default's
};

// ---- Products ----

class GemmInstance
{
  public:
    virtual ~GemmInstance()
    {
    }
    GemmInstance(const GemmInstance &) = delete;
    GemmInstance &operator=(const GemmInstance &) = delete;
    GemmInstance(GemmInstance &&other) noexcept;
    GemmInstance &operator=(GemmInstance &&other) noexcept;

    // The first result follows the daemon's tuning, and each of the rest pins one solution. For a
    // product that is not supported, it succeeds with none.
    hipblasStatus_t
    algoGetHeuristic(int requestedAlgoCount, const GemmPreference &pref,
                     std::vector<hipblasLtMatmulHeuristicResult_t> &heuristicResults);

    // INVALID_VALUE means no. The workspace is always 0.
    hipblasStatus_t isAlgoSupported(hipblasLtMatmulAlgo_t &algo, size_t &workspaceSizeInBytes);
    hipblasStatus_t isAlgoSupported(hipblasLtMatmulAlgo_t &algo, GemmTuning &tuning,
                                    size_t &workspaceSizeInBytes);

    void setMaxWorkspaceBytes(size_t workspaceBytes);
    const size_t getMaxWorkspaceBytes() const;

    // It must follow each setProblem(). A group that is to run without user arguments needs a
    // useUserArgs of false.
    hipblasStatus_t initialize(const hipblasLtMatmulAlgo_t &algo, void *workspace,
                               bool useUserArgs = true, hipStream_t stream = nullptr);
    hipblasStatus_t initialize(const hipblasLtMatmulAlgo_t &algo, GemmTuning &tuning,
                               void *workspace, bool useUserArgs = true,
                               hipStream_t stream = nullptr);

    // The events, if given, are recorded before and after the product.
    hipblasStatus_t run(hipStream_t stream, hipEvent_t start = nullptr, hipEvent_t stop = nullptr);

    GemmType getGemmType();
    size_t getGemmCount(); // 0 until a problem is set

    // Of the algorithm that initialize() was given, and empty before that. The two are the same.
    std::string getSolutionName();
    std::string getKernelName();

  protected:
    explicit GemmInstance(hipblasLtHandle_t handle, GemmType type);

    // NOLINTBEGIN(misc-non-private-member-variables-in-classes)
    GemmType m_gemm_type;
    size_t m_gemm_count = 0;
    std::vector<GemmProblemType> m_problem_types;
    hipblasLtHandle_t m_handle;
    std::shared_ptr<void> m_data; // all else that the library keeps

    // The library never touches this, since the object of a program built for 1.0 ends before it.
    size_t m_workspace_bytes;
    // NOLINTEND(misc-non-private-member-variables-in-classes)
};

#pragma GCC diagnostic pop

// setProblem() takes copies, of the values of alpha and beta too, and follows no device pointer.
class Gemm : public GemmInstance
{
  public:
    explicit Gemm(hipblasLtHandle_t handle, hipblasOperation_t opA, hipblasOperation_t opB,
                  hipDataType typeA, hipDataType typeB, hipDataType typeC, hipDataType typeD,
                  hipblasComputeType_t typeCompute);

    // It calls setProblem(). If that fails, getGemmCount() is 0.
    explicit Gemm(hipblasLtHandle_t handle, hipblasLtMatmulDesc_t matmul_descr, const void *alpha,
                  const void *A, hipblasLtMatrixLayout_t matA, const void *B,
                  hipblasLtMatrixLayout_t matB, const void *beta, const void *C,
                  hipblasLtMatrixLayout_t matC, void *D, hipblasLtMatrixLayout_t matD);

    Gemm(const Gemm &) = delete;
    Gemm &operator=(const Gemm &) = delete;
    Gemm(Gemm &&other) noexcept;
    Gemm &operator=(Gemm &&other) noexcept;

    // For packed matrices of the stored types.
    hipblasStatus_t setProblem(int64_t m, int64_t n, int64_t k, int64_t batch_count,
                               GemmEpilogue &epilogue, GemmInputs &inputs);
    hipblasStatus_t setProblem(int64_t m, int64_t n, int64_t k, int64_t batch_count, int64_t lda,
                               int64_t ldb, int64_t ldc, int64_t ldd, int64_t strideA,
                               int64_t strideB, int64_t strideC, int64_t strideD,
                               GemmEpilogue &epilogue, GemmInputs &inputs,
                               GemmProblemType &problemtype);
    hipblasStatus_t setProblem(hipblasLtMatmulDesc_t matmul_descr, const void *alpha, const void *A,
                               hipblasLtMatrixLayout_t matA, const void *B,
                               hipblasLtMatrixLayout_t matB, const void *beta, const void *C,
                               hipblasLtMatrixLayout_t matC, void *D, hipblasLtMatrixLayout_t matD);

    GemmProblemType getProblemTypes();
};

// Each vector has an entry for every product, except that the last epilogue serves for the rest.
class GroupedGemm : public GemmInstance
{
  public:
    explicit GroupedGemm(hipblasLtHandle_t handle, hipblasOperation_t opA, hipblasOperation_t opB,
                         hipDataType typeA, hipDataType typeB, hipDataType typeC, hipDataType typeD,
                         hipblasComputeType_t typeCompute);
    explicit GroupedGemm(hipblasLtHandle_t handle, std::vector<hipblasLtMatmulDesc_t> &matmul_descr,
                         std::vector<void *> &alpha, std::vector<void *> &A,
                         std::vector<hipblasLtMatrixLayout_t> &matA, std::vector<void *> &B,
                         std::vector<hipblasLtMatrixLayout_t> &matB, std::vector<void *> &beta,
                         std::vector<void *> &C, std::vector<hipblasLtMatrixLayout_t> &matC,
                         std::vector<void *> &D, std::vector<hipblasLtMatrixLayout_t> &matD);

    GroupedGemm(const GroupedGemm &) = delete;
    GroupedGemm &operator=(const GroupedGemm &) = delete;
    GroupedGemm(GroupedGemm &&other) noexcept;
    GroupedGemm &operator=(GroupedGemm &&other) noexcept;

    hipblasStatus_t setProblem(std::vector<int64_t> &m, std::vector<int64_t> &n,
                               std::vector<int64_t> &k, std::vector<int64_t> &batch_count,
                               std::vector<GemmEpilogue> &epilogue,
                               std::vector<GemmInputs> &inputs);
    hipblasStatus_t setProblem(std::vector<int64_t> &m, std::vector<int64_t> &n,
                               std::vector<int64_t> &k, std::vector<int64_t> &batch_count,
                               std::vector<int64_t> &lda, std::vector<int64_t> &ldb,
                               std::vector<int64_t> &ldc, std::vector<int64_t> &ldd,
                               std::vector<int64_t> &strideA, std::vector<int64_t> &strideB,
                               std::vector<int64_t> &strideC, std::vector<int64_t> &strideD,
                               std::vector<GemmEpilogue> &epilogue, std::vector<GemmInputs> &inputs,
                               GemmProblemType &problemtype);
    hipblasStatus_t setProblem(std::vector<hipblasLtMatmulDesc_t> &matmul_descr,
                               std::vector<void *> &alpha, std::vector<void *> &A,
                               std::vector<hipblasLtMatrixLayout_t> &matA, std::vector<void *> &B,
                               std::vector<hipblasLtMatrixLayout_t> &matB,
                               std::vector<void *> &beta, std::vector<void *> &C,
                               std::vector<hipblasLtMatrixLayout_t> &matC, std::vector<void *> &D,
                               std::vector<hipblasLtMatrixLayout_t> &matD);

    std::vector<GemmProblemType> getProblemTypes();

    // Fills a UserArguments for each product, in host memory.
    hipblasStatus_t getDefaultValueForDeviceUserArguments(void *hostDeviceUserArgs);

    // Reads the array of UserArguments after what is in the stream, and so waits for the stream.
    // In a stream that is being captured, the graph reads it each time that it runs.
    hipblasStatus_t run(void *deviceUserArgs, hipStream_t stream);
    using GemmInstance::run;
};

// ---- Algorithms ----

// Lists by rising index the algorithms for these types, of which each suits only some sizes.
hipblasStatus_t getAllAlgos(hipblasLtHandle_t handle, GemmType typeGemm, hipblasOperation_t opA,
                            hipblasOperation_t opB, hipDataType typeA, hipDataType typeB,
                            hipDataType typeC, hipDataType typeD, hipblasComputeType_t typeCompute,
                            std::vector<hipblasLtMatmulHeuristicResult_t> &heuristicResults);

// An index means the same in every process and release. 0 leaves the choice to the daemon.
int getIndexFromAlgo(hipblasLtMatmulAlgo_t &algo);

// Passes over an index that no solution has. If that leaves none, it gives INVALID_VALUE.
hipblasStatus_t getAlgosFromIndex(hipblasLtHandle_t handle, std::vector<int> &algoIndex,
                                  std::vector<hipblasLtMatmulHeuristicResult_t> &heuristicResults);

// Both give the name that gemmctl shows, or an empty one for an unknown index.
std::string getSolutionNameFromAlgo(hipblasLtHandle_t handle, hipblasLtMatmulAlgo_t &algo);
std::string getKernelNameFromAlgo(hipblasLtHandle_t handle, hipblasLtMatmulAlgo_t &algo);

// INVALID_VALUE means no. Alpha and beta are not read.
hipblasStatus_t matmulIsAlgoSupported(hipblasLtHandle_t handle, hipblasLtMatmulDesc_t matmulDesc,
                                      const void *alpha, hipblasLtMatrixLayout_t Adesc,
                                      hipblasLtMatrixLayout_t Bdesc, const void *beta,
                                      hipblasLtMatrixLayout_t Cdesc, hipblasLtMatrixLayout_t Ddesc,
                                      hipblasLtMatmulAlgo_t &algo, size_t &workspaceSizeInBytes);

// The same for one result. If the answer is yes, it adds 1 to *returnAlgoCount.
hipblasStatus_t isSolutionSupported(hipblasLtMatmulHeuristicResult_t *heuristicResult,
                                    hipblasLtHandle_t handle, hipblasLtMatmulDesc_t matmulDesc,
                                    const void *alpha, hipblasLtMatrixLayout_t Adesc,
                                    hipblasLtMatrixLayout_t Bdesc, const void *beta,
                                    hipblasLtMatrixLayout_t Cdesc, hipblasLtMatrixLayout_t Ddesc,
                                    size_t *workspaceSize, int *returnAlgoCount);

// 1 if the daemon has a tuning result for this very problem, 0 if not, and -1 if it cannot be
// asked.
int matmulIsTuned(hipblasLtHandle_t handle, hipblasLtMatmulDesc_t matmulDesc,
                  hipblasLtMatrixLayout_t Adesc, hipblasLtMatrixLayout_t Bdesc,
                  hipblasLtMatrixLayout_t Cdesc, hipblasLtMatrixLayout_t Ddesc);

hipblasStatus_t copyMatmul(hipblasLtMatmulDesc_t src, hipblasLtMatmulDesc_t dst);

std::string gemmType2String(GemmType type);

} // namespace hipblaslt_ext

#pragma GCC visibility pop

#endif
