// The C++ API: its results, its algorithms and its statuses.
#include <numeric>
#include <set>

#include "tests/hipblaslt/ext_case.h"

using namespace hipblaslt_ext;

#define TEST(name) void name(void **)
#define TYPES(type) type, type, type, type, HIPBLAS_COMPUTE_32F
#define PLAIN_F32 HIPBLAS_OP_N, HIPBLAS_OP_N, TYPES(HIP_R_32F)

namespace
{

using Results = std::vector<hipblasLtMatmulHeuristicResult_t>;
using Numbers = std::vector<int64_t>;

constexpr hipblasLtMatmulAlgo_t DAEMONS_CHOICE;

hipblasOperation_t operation(bool is_transposed)
{
    return is_transposed ? HIPBLAS_OP_T : HIPBLAS_OP_N;
}

hipblasStatus_t set_packed(Gemm &gemm, const Case &x)
{
    GemmEpilogue epilogue = x.epilogue();
    GemmInputs inputs = x.inputs();

    return gemm.setProblem(x.m, x.n, x.k, x.batch, epilogue, inputs);
}

hipblasStatus_t set_pitched(Gemm &gemm, const Case &x)
{
    GemmProblemType type(operation(x.trans_a), operation(x.trans_b), TYPES(HIP_R_32F));
    GemmEpilogue epilogue = x.epilogue();
    GemmInputs inputs = x.inputs();

    return gemm.setProblem(x.m, x.n, x.k, x.batch, x.lda, x.ldb, x.ldd, x.ldd, x.stride_a,
                           x.stride_b, x.stride_d, x.stride_d, epilogue, inputs, type);
}

// The arguments of a group's setProblem(). It has only the first product's epilogue.
struct Columns {
    // NOLINTBEGIN(misc-non-private-member-variables-in-classes)
    Numbers m, n, k, batch, lda, ldb, ldd, stride_a, stride_b, stride_d;
    std::vector<GemmEpilogue> epilogues;
    std::vector<GemmInputs> inputs;
    // NOLINTEND(misc-non-private-member-variables-in-classes)

    explicit Columns(const std::vector<Case> &cases) : epilogues{cases[0].epilogue()}
    {
        for (const Case &x : cases) {
            m.push_back(x.m), n.push_back(x.n), k.push_back(x.k), batch.push_back(x.batch);
            lda.push_back(x.lda), ldb.push_back(x.ldb), ldd.push_back(x.ldd);
            stride_a.push_back(x.stride_a), stride_b.push_back(x.stride_b);
            stride_d.push_back(x.stride_d), inputs.push_back(x.inputs());
        }
    }

    hipblasStatus_t set_packed(GroupedGemm &group)
    {
        return group.setProblem(m, n, k, batch, epilogues, inputs);
    }

    hipblasStatus_t set_pitched(GroupedGemm &group)
    {
        GemmProblemType type(PLAIN_F32);

        return group.setProblem(m, n, k, batch, lda, ldb, ldd, ldd, stride_a, stride_b, stride_d,
                                stride_d, epilogues, inputs, type);
    }
};

void run(GemmInstance &gemm)
{
    Results results(3);

    assert_success(gemm.algoGetHeuristic(1, GemmPreference(), results));
    assert_int_equal(results.size(), 1);
    assert_success(gemm.initialize(results[0].algo, nullptr, false));
    assert_success(gemm.run(native));
}

void run_and_judge(GemmInstance &group, const std::vector<Case> &cases)
{
    run(group);
    for (const Case &x : cases)
        x.judge();
}

template <typename Call> bool throws(Call call)
{
    try {
        call();
    } catch (const std::invalid_argument &) {
        return true;
    }
    return false;
}

TEST(values_have_defaults_and_copy_deeply)
{
    GemmEpilogue first;

    assert_int_equal(first.getMode(), HIPBLASLT_EPILOGUE_DEFAULT);
    assert_int_equal(first.getAuxDataType(), 255);
    assert_true(throws([&] { first.getScalingAType(); }));
    assert_true(throws([&] { first.setScalingBType(HIPBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F); }));
    first.setAct1(6);

    GemmEpilogue second = first;
    first.setAct1(7);
    assert_true(second.getAct1() == 6);
    second = std::move(first);
    assert_true(second.getAct1() == 7);
    assert_int_equal(GemmProblemType().getOpA(), HIPBLASLT_OPERATION_INVALID);
    assert_null(GemmInputs().getScaleAlphaVec());
    assert_true(hipblasLtMatmulHeuristicResult_t().wavesCount == 1);
    assert_true(gemmType2String(GemmType::HIPBLASLT_GROUPED_GEMM) == "grouped gemm");
}

// Two products of up to 16 x 1 x 512, whose weights are all 12 and whose zero points are 2 and 15.
// Every scale and every token is 1, so each result is k times (weight - zero point).
class Int4Products
{
    static constexpr uint16_t ONE = 0x3c00;
    static constexpr float alpha = 1, beta = 0;
    static constexpr int64_t DEPTH = 512;

    const Array<uint8_t> weights{std::vector<uint8_t>(16 * DEPTH / 2, 0xcc)};
    const Array<uint16_t> tokens{std::vector<uint16_t>(DEPTH, ONE)};
    std::vector<Array<uint16_t>> scales;
    std::vector<Array<float>> results;

  public:
    // For each 8 rows, the zero points take 256 bytes of workspace.
    hipblasStatus_t set(GroupedGemm &group, Numbers m, Numbers n)
    {
        GemmProblemType type(HIPBLAS_OP_T, HIPBLAS_OP_N, HIP_R_4I, HIP_R_16F, HIP_R_32F, HIP_R_32F,
                             HIPBLAS_COMPUTE_32F);
        std::vector<GemmEpilogue> epilogues(1);
        std::vector<GemmInputs> inputs(2);
        Numbers k = {DEPTH, DEPTH}, one = {1, 1};

        scales.clear();
        results.clear();
        for (int i = 0; i < 2; i++) {
            std::vector<uint16_t> words(m[i] * DEPTH / 32, ONE);

            words.insert(words.end(), words.size() / 4, i ? 0xffff : 0x2222);
            inputs[i].setScaleA(scales.emplace_back(words).device.get());
            inputs[i].setD(results.emplace_back(std::vector<float>(m[i])).device.get());
            inputs[i].setC(inputs[i].getD());
            inputs[i].setA(weights.device.get());
            inputs[i].setB(tokens.device.get());
            inputs[i].setAlpha(&alpha);
            inputs[i].setBeta(&beta);
        }
        epilogues[0].setScalingAType(HIPBLASLT_MATMUL_MATRIX_SCALE_VEC32_16F_ZP_EXT);
        type.setInt4EncodingA(HIPBLASLT_INT4_ENCODING_UNSIGNED_BIAS8_EXT);
        return group.setProblem(m, n, k, one, k, k, m, m, m, m, m, m, epilogues, inputs, type);
    }

    void judge() const
    {
        for (int i = 0; i < 2; i++)
            for (float result : results[i].read())
                assert_true(result == DEPTH * (12 - (i ? 15 : 2)));
    }
};

TEST(a_group_of_int4_weights_divides_its_workspace)
{
    GroupedGemm group(handle, PLAIN_F32);
    GemmPreference preference;
    Int4Products products;
    Results found;

    assert_true(
        throws([] { GemmProblemType().setInt4EncodingA(HIPBLASLT_INT4_ENCODING_END_EXT); }));
    assert_success(products.set(group, {8, 8}, {1, 1}));
    assert_success(group.algoGetHeuristic(1, preference, found));
    assert_true(found.empty());
    preference.setMaxWorkspaceBytes(4096);
    assert_success(group.algoGetHeuristic(1, preference, found));
    assert_int_equal(found.at(0).workspaceSize, 512);
    assert_lt(group.initialize(found[0].algo, nullptr, false), INVALID_VALUE, "workspace of 512");

    const Array<uint8_t> workspace{std::vector<uint8_t>(found[0].workspaceSize)};
    assert_success(group.initialize(found[0].algo, workspace.device.get(), false));
    assert_success(group.run(native));
    products.judge();
}

TEST(a_workspace_has_only_the_size_that_was_set_or_reported)
{
    const Array<uint8_t> workspace{std::vector<uint8_t>(1024)};
    hipblasLtMatmulAlgo_t algo = {.max_workspace_bytes = 512};
    GroupedGemm group(handle, PLAIN_F32);
    Int4Products products;
    size_t bytes;

    assert_success(products.set(group, {8, 8}, {1, 1}));
    assert_lt(group.initialize(algo, workspace.device.get()), INVALID_VALUE, "is 0");
    assert_success(group.isAlgoSupported(algo, bytes));
    assert_success(group.initialize(algo, workspace.device.get()));

    assert_success(products.set(group, {16, 16}, {1, 1}));
    assert_lt(group.isAlgoSupported(algo, bytes), INVALID_VALUE, "workspace of 1024");
    assert_int_equal(bytes, 0);
    assert_lt(group.initialize(algo, workspace.device.get()), INVALID_VALUE, "is 512");
    group.setMaxWorkspaceBytes(1024);
    assert_success(group.initialize(algo, workspace.device.get(), false));
    assert_success(group.run(native));
    products.judge();
}

TEST(an_algorithm_is_supported_only_within_its_workspace_limit)
{
    const Case x = {8, 1, 32};
    const Described of(x, HIP_R_16F);
    const int32_t type = HIP_R_4I, mode = HIPBLASLT_MATMUL_MATRIX_SCALE_VEC32_16F_ZP_EXT;
    size_t bytes;

    auto ask = [&](size_t limit) {
        hipblasLtMatmulAlgo_t algo = {.max_workspace_bytes = limit};

        return matmulIsAlgoSupported(handle, of.desc, &x.alpha, of.a, of.b, &x.beta, of.d, of.d,
                                     algo, bytes);
    };
    assert_success(
        hipblasLtMatrixLayoutSetAttribute(of.a, HIPBLASLT_MATRIX_LAYOUT_TYPE, &type, sizeof type));
    assert_success(hipblasLtMatmulDescSetAttribute(of.desc, HIPBLASLT_MATMUL_DESC_A_SCALE_MODE,
                                                   &mode, sizeof mode));
    assert_success(ask(256));
    assert_int_equal(bytes, 256);
    assert_lt(ask(255), INVALID_VALUE, "workspace of 256");
    assert_int_equal(bytes, 0);
}

// An expert that had no tokens when its group was set may get some later.
TEST(user_arguments_divide_the_workspace_anew)
{
    GroupedGemm group(handle, PLAIN_F32), other(handle, PLAIN_F32);
    hipblasLtMatmulAlgo_t algo = {.max_workspace_bytes = SIZE_MAX};
    Int4Products planned, given;
    size_t bytes;

    assert_success(planned.set(group, {8, 16}, {0, 1}));
    assert_success(group.isAlgoSupported(algo, bytes));

    const Array<uint8_t> workspace{std::vector<uint8_t>(bytes)};
    auto run = [&](const Numbers &m) {
        std::vector<UserArguments> arguments(2);

        assert_success(given.set(other, m, {1, 1}));
        assert_success(other.getDefaultValueForDeviceUserArguments(arguments.data()));
        return group.run(Array<UserArguments>(arguments).device.get(), native);
    };
    assert_success(group.initialize(algo, workspace.device.get()));
    for (const Numbers &m : {Numbers{8, 16}, Numbers{16, 8}}) {
        assert_success(run(m));
        given.judge();
    }
    assert_lt(run({16, 16}), INVALID_VALUE, "workspace of 1024");
}

TEST(products_of_packed_and_of_pitched_matrices)
{
    for (unsigned bits = 0; bits < 8; bits++) {
        Case x = {19, 13, 40, 2, bits & 4 ? 3 : 0, (bits & 1) != 0, (bits & 2) != 0};
        Gemm gemm(handle, operation(x.trans_a), operation(x.trans_b), TYPES(HIP_R_32F));

        x.has_bias = bits % 3 == 0;
        x.has_relu = bits % 2 == 0;
        x.has_alpha_vector = bits > 5;
        assert_success(x.gap ? set_pitched(gemm, x) : set_packed(gemm, x));
        run(gemm);
        x.judge();
    }
}

TEST(scales_a_clamp_and_aux_reach_the_product)
{
    Case x = {8, 4, 16};
    Array<float> two({2}), aux = ramp(x.m * x.n, 2);
    Gemm gemm(handle, PLAIN_F32);
    GemmInputs inputs = x.inputs();
    GemmEpilogue epilogue;

    epilogue.setMode(HIPBLASLT_EPILOGUE_CLAMP_AUX_EXT);
    epilogue.setAct0(-3);
    epilogue.setAct1(5);
    epilogue.setScalingAType(HIPBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F);
    inputs.setScaleA(x.alpha_vector.device.get());
    inputs.setScaleD(two.device.get());
    inputs.setAux(aux.device.get());
    x.alpha = 1;
    assert_success(gemm.setProblem(x.m, x.n, x.k, 1, epilogue, inputs));
    run(gemm);
    x.has_alpha_vector = true;

    std::vector<float> before = aux.read(), after = x.d.read();
    for (int64_t i = 0; i < x.m * x.n; i++) {
        assert_true(before[i] == x.element(0, i % x.m, i / x.m));
        assert_true(after[i] == 2 * std::clamp(before[i], -3.0F, 5.0F));
    }
}

// rocBLAS moves each object into a plain GemmInstance.
TEST(an_object_outlives_its_descriptors_and_scalars_and_may_be_moved)
{
    Case x = {9, 5, 7};
    auto described = std::make_unique<Described>(x);
    float alpha = x.alpha, beta = x.beta;
    GemmInstance gemm =
        Gemm(handle, described->desc, &alpha, x.a.device.get(), described->a, x.b.device.get(),
             described->b, &beta, x.c.device.get(), described->d, x.d.device.get(), described->d);

    described.reset();
    std::memset(&alpha, 0, sizeof alpha);
    run(gemm);
    x.judge();
}

TEST(nothing_is_written_past_the_object_of_release_1_0)
{
    alignas(Gemm) volatile unsigned char room[sizeof(Gemm)];
    Case x = {4, 4, 4};
    Gemm *gemm = new (const_cast<unsigned char *>(room)) Gemm(handle, PLAIN_F32);

    room[72] = 0x5a;
    gemm->setMaxWorkspaceBytes(0x1234);
    *gemm = Gemm(std::move(*gemm));
    assert_int_equal(gemm->getMaxWorkspaceBytes(), 0x1234);
    assert_success(set_packed(*gemm, x));
    assert_int_equal(room[72], 0x5a);
    gemm->~Gemm();
}

TEST(mistakes_and_calls_out_of_order)
{
    Case x = {4, 4, 4}, empty = {0, 4, 4};
    Gemm gemm(handle, PLAIN_F32);
    GemmInputs inputs = x.inputs(), none;
    GemmEpilogue plain, biased;
    Results results;

    biased.setMode(HIPBLASLT_EPILOGUE_BIAS);
    assert_lt(gemm.algoGetHeuristic(1, GemmPreference(), results), INVALID_VALUE, "no problem");
    assert_lt(gemm.initialize(DAEMONS_CHOICE, nullptr), INVALID_VALUE, "no problem");
    assert_lt(gemm.run(native), INVALID_VALUE, "no problem");
    assert_lt(gemm.setProblem(4, 4, 4, 1, plain, none), INVALID_VALUE, "NULL");
    assert_lt(gemm.setProblem(4, -4, 4, 1, plain, inputs), INVALID_VALUE, "negative");
    assert_lt(gemm.setProblem(4, 4, 4, 0, plain, inputs), INVALID_VALUE, "batch count");
    assert_lt(gemm.setProblem(4, 4, 4, 1, biased, inputs), INVALID_VALUE, "bias");
    assert_success(set_pitched(gemm, empty));
    assert_int_equal(gemm.getGemmCount(), 0);
    assert_success(gemm.setProblem(4, 4, 0, 1, plain, inputs));
    assert_success(set_packed(gemm, x));
    assert_lt(set_packed(gemm, empty), INVALID_VALUE, "must not be 0");
    assert_lt(gemm.run(native), NOT_INITIALIZED, "initialize()");
    assert_lt(gemm.algoGetHeuristic(0, GemmPreference(), results), INVALID_VALUE, "positive");
    gemm.setMaxWorkspaceBytes(1);
    assert_lt(gemm.initialize(DAEMONS_CHOICE, nullptr), INVALID_VALUE, "workspace");
    gemm.setMaxWorkspaceBytes(0);
    run(gemm);
    x.judge();
}

TEST(types_that_are_not_supported_have_no_algorithm)
{
    Case x = {4, 4, 4};
    Gemm gemm(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, TYPES(HIP_R_16U));
    hipblasLtMatmulAlgo_t algo;
    Results results(1);
    size_t bytes;

    assert_success(set_packed(gemm, x));
    assert_success(gemm.algoGetHeuristic(4, GemmPreference(), results));
    assert_true(results.empty());
    assert_lt(gemm.isAlgoSupported(algo, bytes), INVALID_VALUE, "type 22");
    assert_success(getAllAlgos(handle, GemmType::HIPBLASLT_GEMM, HIPBLAS_OP_N, HIPBLAS_OP_N,
                               TYPES(HIP_R_16U), results));
    assert_true(results.empty());
}

// As PyTorch tunes: it lists once for the types, and tries each algorithm on its sizes.
TEST(each_algorithm_that_is_supported_runs_its_own_solution)
{
    std::set<int> supported;
    int last = -1;
    Results all;

    assert_success(getAllAlgos(handle, GemmType::HIPBLASLT_GEMM, PLAIN_F32, all));
    for (auto &result : all) {
        Case x = {32, 16, 64};
        Described of(x);
        std::string name = getSolutionNameFromAlgo(handle, result.algo);
        int index = getIndexFromAlgo(result.algo), count = 1;
        size_t bytes = 1;

        assert_true(index > last && index < INT32_MAX && !name.empty());
        last = index;
        if (isSolutionSupported(&result, handle, of.desc, &x.alpha, of.a, of.b, &x.beta, of.d, of.d,
                                &bytes, &count) ||
            index == 0)
            continue;
        assert_true(count == 2 && bytes == 0 && result.algo.data[0] != 0);
        supported.insert(index);

        Gemm gemm(handle, PLAIN_F32);
        uint64_t before = runs_of(name.c_str());
        assert_success(set_packed(gemm, x));
        assert_success(gemm.initialize(result.algo, nullptr));
        assert_success(gemm.run(native));
        x.judge();
        assert_true(gemm.getKernelName() == name && runs_reach(name.c_str(), before + 1));
    }
    assert_true(supported.size() > (is_on_cpu() ? 0u : 1u));
    // Some of the simulator's solutions decline so small a product, while Hopper's all take it.
    if (const char *device = getenv("GEMMD_TEST_DEVICE"); device && std::string(device) == "hipsim")
        assert_true(supported.size() + 1 < all.size());
}

TEST(the_list_for_the_types_holds_what_the_heuristic_gives)
{
    Case x = {1, 1, 1};
    GemmInputs inputs = x.inputs();
    GemmEpilogue epilogue;
    Results all, ranked;

    for (hipDataType type : {HIP_R_32F, HIP_R_16F}) {
        Gemm gemm(handle, HIPBLAS_OP_T, HIPBLAS_OP_N, TYPES(type));
        std::set<int> listed;

        assert_success(getAllAlgos(handle, GemmType::HIPBLASLT_GEMM, HIPBLAS_OP_T, HIPBLAS_OP_N,
                                   TYPES(type), all));
        for (auto &result : all)
            listed.insert(getIndexFromAlgo(result.algo));
        for (int64_t size : {8, 96, 200, 1000, 3000}) {
            assert_success(gemm.setProblem(size, size, 2048, 1, epilogue, inputs));
            assert_success(gemm.algoGetHeuristic(1000, GemmPreference(), ranked));
            for (auto &result : ranked)
                if (!listed.count(getIndexFromAlgo(result.algo)))
                    fail_msg("%s is not listed",
                             getKernelNameFromAlgo(handle, result.algo).c_str());
        }
    }
}

TEST(an_index_finds_its_algorithm_again)
{
    Case x = {32, 16, 64};
    Gemm gemm(handle, PLAIN_F32);
    std::vector<int> indices(100);
    Results ranked, found;
    size_t bytes;

    std::iota(indices.begin(), indices.end(), 0);
    assert_success(getAlgosFromIndex(handle, indices, found));
    assert_int_equal(found.size(), 1);
    std::iota(indices.begin(), indices.end(), 100);
    assert_lt(getAlgosFromIndex(handle, indices, found), INVALID_VALUE, "names a solution");

    assert_success(set_packed(gemm, x));
    assert_success(gemm.algoGetHeuristic(INT32_MAX, GemmPreference(), ranked));
    for (auto &result : ranked) {
        indices = {-1, getIndexFromAlgo(result.algo), INT32_MAX};
        assert_success(getAlgosFromIndex(handle, indices, found));
        assert_true(found.size() == 1 && getIndexFromAlgo(found[0].algo) == indices[1]);
        assert_success(gemm.isAlgoSupported(found[0].algo, bytes));
    }

    // Programs save indices, so these must never change.
    indices = {124490371, 837310999};
    assert_success(getAlgosFromIndex(handle, indices, found));
    assert_string_equal(getKernelNameFromAlgo(handle, found[0].algo).c_str(), "cpu_matmul");
    assert_int_equal(found.size(), 2);
    assert_string_equal(getKernelNameFromAlgo(handle, found[1].algo).c_str(), "hopper_tokens");
}

TEST(a_tuning_asks_for_split_k)
{
    Case x = {16, 16, 2048};
    Gemm gemm(handle, PLAIN_F32);
    GemmTuning split;
    Results all, splitting;
    size_t bytes;

    split.setSplitK(8);
    assert_success(set_packed(gemm, x));
    assert_success(getAllAlgos(handle, GemmType::HIPBLASLT_GEMM, PLAIN_F32, all));
    for (auto &result : all) {
        if (gemm.isAlgoSupported(result.algo, split, bytes) == HIPBLAS_STATUS_SUCCESS)
            splitting.push_back(result);
        else
            assert_lt(gemm.initialize(result.algo, split, nullptr), INVALID_VALUE, "");
    }
    assert_true(!splitting.empty() && splitting.size() < all.size());
    for (const auto &result : {splitting.front(), splitting.back()}) {
        assert_success(gemm.initialize(result.algo, split, nullptr));
        assert_success(gemm.run(native));
        x.judge();
    }
    if (is_on_simulator())
        assert_non_null(std::strstr(gemm.getSolutionName().c_str(), "_split"));
}

TEST(a_product_is_tuned_once_the_daemon_has_its_result)
{
    Case x = {24, 8, 40};
    Described of(x);
    Results all;

    assert_int_equal(matmulIsTuned(handle, nullptr, of.a, of.b, of.d, of.d), -1);
    assert_int_equal(matmulIsTuned(handle, of.desc, of.a, of.b, of.d, of.d), 0);
    assert_success(getAllAlgos(handle, GemmType::HIPBLASLT_GEMM, PLAIN_F32, all));

    auto winner = std::find_if(all.begin() + 1, all.end(), [&](auto &result) {
        size_t bytes;

        return !matmulIsAlgoSupported(handle, of.desc, &x.alpha, of.a, of.b, &x.beta, of.d, of.d,
                                      result.algo, bytes);
    });
    assert_true(winner != all.end());
    store_winner("matmul m=24 n=8 k=40 type=f32 c.type=f32",
                 getKernelNameFromAlgo(handle, winner->algo).c_str());
    assert_int_equal(matmulIsTuned(handle, of.desc, of.a, of.b, of.d, of.d), 1);
}

TEST(a_descriptor_is_copied_whole)
{
    Case x = {4, 4, 4};
    Described from(x), to(x);
    int32_t value = HIPBLASLT_EPILOGUE_GELU, got = 0;

    assert_success(hipblasLtMatmulDescSetAttribute(from.desc, HIPBLASLT_MATMUL_DESC_EPILOGUE,
                                                   &value, sizeof value));
    assert_lt(copyMatmul(from.desc, nullptr), INVALID_VALUE, "dst");
    assert_success(copyMatmul(from.desc, to.desc));
    assert_success(hipblasLtMatmulDescGetAttribute(to.desc, HIPBLASLT_MATMUL_DESC_EPILOGUE, &got,
                                                   sizeof got, nullptr));
    assert_int_equal(got, value);
}

TEST(groups_of_packed_and_of_pitched_matrices)
{
    for (int64_t gap : {0, 5}) {
        std::vector<Case> cases;
        GroupedGemm group(handle, PLAIN_F32);

        for (int64_t i = 0; i < 3; i++) {
            cases.push_back({7 + i, gap && i == 1 ? 0 : 9 - i, 16 * i, 1 + i, gap});
            cases.back().has_bias = true;
        }
        assert_success(gap ? Columns(cases).set_pitched(group) : Columns(cases).set_packed(group));
        assert_true(group.getGemmCount() == 3 && group.getProblemTypes().size() == 1);
        run_and_judge(group, cases);
    }
}

TEST(a_group_from_descriptors)
{
    std::vector<Case> cases;

    cases.push_back({5, 6, 7});
    cases.push_back({8, 3, 2});

    Case &x = cases[0], &y = cases[1];
    Described p(x), q(y);
    std::vector<hipblasLtMatmulDesc_t> descs = {p.desc, q.desc};
    std::vector<hipblasLtMatrixLayout_t> of_a = {p.a, q.a}, of_b = {p.b, q.b}, of_d = {p.d, q.d};
    std::vector<void *> alpha = {&x.alpha, &y.alpha}, beta = {&x.beta, &y.beta};
    std::vector<void *> a = {x.a.device.get(), y.a.device.get()},
                        b = {x.b.device.get(), y.b.device.get()};
    std::vector<void *> c = {x.c.device.get(), y.c.device.get()},
                        d = {x.d.device.get(), y.d.device.get()};
    GroupedGemm group(handle, descs, alpha, a, of_a, b, of_b, beta, c, of_d, d, of_d);

    assert_int_equal(group.getProblemTypes().size(), 2);
    run_and_judge(group, cases);
    d[1] = d[0];
    assert_success(group.setProblem(descs, alpha, a, of_a, b, of_b, beta, c, of_d, d, of_d));
    assert_success(group.initialize(DAEMONS_CHOICE, nullptr, false));
    assert_lt(group.run(native), INVALID_VALUE, "overlaps");
    beta.pop_back();
    assert_lt(group.setProblem(descs, alpha, a, of_a, b, of_b, beta, c, of_d, d, of_d),
              INVALID_VALUE, "an entry for each");
}

// The products write parts of one D, and have more sizes than the library keeps plans.
TEST(a_group_of_more_than_one_request)
{
    constexpr int64_t COUNT = 300;
    Case whole = {1, COUNT, COUNT};
    std::vector<GemmInputs> inputs(COUNT, whole.inputs());
    std::vector<GemmEpilogue> epilogues(1);
    Numbers ones(COUNT, 1), k(COUNT);
    GroupedGemm group(handle, PLAIN_F32);

    for (int64_t i = 0; i < COUNT; i++) {
        k[i] = i + 1;
        inputs[i].setB(static_cast<float *>(whole.b.device.get()) + i * COUNT);
        inputs[i].setC(static_cast<float *>(whole.c.device.get()) + i);
        inputs[i].setD(static_cast<float *>(whole.d.device.get()) + i);
    }
    assert_success(group.setProblem(ones, ones, k, ones, epilogues, inputs));
    run(group);

    std::vector<float> d = whole.d.read();
    for (whole.k = 1; whole.k <= COUNT; whole.k++)
        assert_true(d[whole.k - 1] == whole.element(0, 0, whole.k - 1));
}

// As XLA does: the problem has dummy addresses, and the arguments have the real ones.
TEST(user_arguments_replace_the_problems_sizes_pointers_and_epilogue)
{
    std::vector<UserArguments> arguments(3);
    std::vector<Case> cases;
    GroupedGemm group(handle, PLAIN_F32);

    cases.reserve(3);
    for (int i = 0; i < 3; i++)
        cases.push_back({12, 10, 8, 2, 1});

    Columns columns(cases);
    for (GemmInputs &inputs : columns.inputs)
        inputs.setD(reinterpret_cast<void *>(UINTPTR_MAX));
    assert_success(columns.set_pitched(group));
    assert_success(group.getDefaultValueForDeviceUserArguments(arguments.data()));
    assert_true(arguments[1].batch == 2 && arguments[1].strideA1 == 13 && arguments[1].act0 == 0);
    for (int i = 0; i < 3; i++)
        arguments[i].d = cases[i].d.device.get();
    arguments[0].n = cases[0].n = 3;
    arguments[0].k = cases[0].k = 5;
    arguments[1].m = cases[1].m = 0;
    arguments[2].bias = cases[2].bias.device.get();
    arguments[2].activationType = 5;
    cases[2].has_bias = cases[2].has_relu = true;
    cases[2].alpha = 3;
    std::memcpy(arguments[2].alpha, &cases[2].alpha, sizeof(float));
    assert_success(group.initialize(DAEMONS_CHOICE, nullptr));
    assert_lt(group.run(native), NOT_INITIALIZED, "useUserArgs");
    assert_success(group.run(Array<UserArguments>(arguments).device.get(), native));
    for (const Case &x : cases)
        x.judge();
    arguments[2].activationType = 77;
    assert_lt(group.run(Array<UserArguments>(arguments).device.get(), native), NOT_SUPPORTED,
              "product 2: no epilogue has activationType 77");
}

TEST(default_user_arguments_give_the_stored_products)
{
    std::vector<UserArguments> arguments(2);
    std::vector<Case> cases;
    GroupedGemm group(handle, PLAIN_F32);

    for (int i = 0; i < 2; i++) {
        cases.push_back({6, 5 + i, 4, 2});
        cases.back().has_bias = cases.back().has_relu = true;
    }
    cases[1].has_alpha_vector = true;
    assert_success(Columns(cases).set_packed(group));
    assert_success(group.initialize(DAEMONS_CHOICE, nullptr, false));
    assert_success(group.getDefaultValueForDeviceUserArguments(arguments.data()));
    assert_success(group.run(Array<UserArguments>(arguments).device.get(), native));
    for (const Case &x : cases)
        x.judge();

    Columns columns(cases);
    columns.epilogues[0].setBiasDataType(HIP_R_16BF);
    assert_success(columns.set_packed(group));
    assert_success(group.getDefaultValueForDeviceUserArguments(arguments.data()));
    assert_true(arguments[1].biasType == 7 && arguments[1].activationType == 5);
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        LT_TEST(values_have_defaults_and_copy_deeply),
        LT_TEST(a_group_of_int4_weights_divides_its_workspace),
        LT_TEST(a_workspace_has_only_the_size_that_was_set_or_reported),
        LT_TEST(an_algorithm_is_supported_only_within_its_workspace_limit),
        LT_TEST(user_arguments_divide_the_workspace_anew),
        LT_TEST(products_of_packed_and_of_pitched_matrices),
        LT_TEST(scales_a_clamp_and_aux_reach_the_product),
        LT_TEST(an_object_outlives_its_descriptors_and_scalars_and_may_be_moved),
        LT_TEST(nothing_is_written_past_the_object_of_release_1_0),
        LT_TEST(mistakes_and_calls_out_of_order),
        LT_TEST(types_that_are_not_supported_have_no_algorithm),
        LT_TEST(each_algorithm_that_is_supported_runs_its_own_solution),
        LT_TEST(the_list_for_the_types_holds_what_the_heuristic_gives),
        LT_TEST(an_index_finds_its_algorithm_again),
        LT_TEST(a_tuning_asks_for_split_k),
        LT_TEST(a_product_is_tuned_once_the_daemon_has_its_result),
        LT_TEST(a_descriptor_is_copied_whole),
        LT_TEST(groups_of_packed_and_of_pitched_matrices),
        LT_TEST(a_group_from_descriptors),
        LT_TEST(a_group_of_more_than_one_request),
        LT_TEST(user_arguments_replace_the_problems_sizes_pointers_and_epilogue),
        LT_TEST(default_user_arguments_give_the_stored_products),
    };

    return run_on_device_under_test(tests, std::size(tests));
}
