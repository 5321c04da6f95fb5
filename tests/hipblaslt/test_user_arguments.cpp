// The epilogue in a group's user arguments, and what a group's descriptors ask of it.
#include <cmath>

#include "tests/hipblaslt/ext_case.h"

using namespace hipblaslt_ext;

#define TEST(name) void name(void **)

namespace
{

GroupedGemm group_of(const Case &x, const GemmEpilogue &epilogue, const GemmInputs &inputs,
                     hipDataType type = HIP_R_32F)
{
    GroupedGemm group(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, type, type, type, type,
                      HIPBLAS_COMPUTE_32F);
    std::vector<int64_t> m = {x.m}, n = {x.n}, k = {x.k}, batch = {x.batch};
    std::vector<GemmEpilogue> epilogues = {epilogue};
    std::vector<GemmInputs> all_inputs = {inputs};

    assert_success(group.setProblem(m, n, k, batch, epilogues, all_inputs));
    assert_success(group.initialize({}, nullptr));
    return group;
}

UserArguments defaults_of(GroupedGemm &group)
{
    UserArguments arguments;

    assert_success(group.getDefaultValueForDeviceUserArguments(&arguments));
    return arguments;
}

void run(GroupedGemm &group, const UserArguments &arguments)
{
    assert_success(group.run(Array<UserArguments>({arguments}).device.get(), native));
}

TEST(activations_have_the_numbers_of_old_and_new_releases)
{
    using Function = float (*)(float sum, float aux);
    Function drelu = [](float sum, float aux) { return aux > 0 ? sum : 0; };
    Function swish = [](float sum, float) { return sum / (1 + std::exp(-sum)); };
    Function clamp = [](float sum, float) { return std::clamp(sum, -3.0F, 5.0F); };
    const struct {
        hipblasLtEpilogue_t mode;
        int by_default, given;
        Function function;
    } cases[] = {{HIPBLASLT_EPILOGUE_DRELU, 9, 9, drelu},
                 {HIPBLASLT_EPILOGUE_SWISH_EXT, 11, 11, swish},
                 {HIPBLASLT_EPILOGUE_SWISH_EXT, 11, 10, swish},
                 {HIPBLASLT_EPILOGUE_CLAMP_EXT, 13, 13, clamp},
                 {HIPBLASLT_EPILOGUE_CLAMP_EXT, 13, 12, clamp}};

    for (const auto &row : cases) {
        Case x = {6, 5, 4};
        Array<float> aux = ramp(x.m * x.n, 7);
        GemmInputs inputs = x.inputs();
        GemmEpilogue epilogue;

        inputs.setAux(aux.device.get());
        epilogue.setMode(row.mode);
        epilogue.setAct0(-3);
        epilogue.setAct1(5);

        GroupedGemm group = group_of(x, epilogue, inputs);
        UserArguments arguments = defaults_of(group);
        assert_int_equal(arguments.activationType, row.by_default);
        arguments.activationType = row.given;
        run(group, arguments);

        std::vector<float> d = x.d.read();
        for (int64_t i = 0; i < x.m * x.n; i++)
            assert_float_equal(d[i], row.function(x.element(0, i % x.m, i / x.m), aux.host[i]),
                               1e-4);
    }
}

// Block scales restrict the sizes, which must not hide the bias's type.
TEST(the_default_bias_type_is_found_with_block_scales)
{
    Case x = {32, 32, 32};

    x.has_bias = true;

    GemmEpilogue epilogue = x.epilogue();
    GemmInputs inputs = x.inputs();
    epilogue.setScalingAType(HIPBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0);
    inputs.setScaleA(x.alpha_vector.device.get());

    GroupedGemm group = group_of(x, epilogue, inputs, HIP_R_8F_E4M3);
    assert_int_equal(defaults_of(group).biasType, 4);
}

TEST(a_bias_type_that_has_no_number_is_refused)
{
    Case x = {6, 5, 4};
    UserArguments arguments;

    x.has_bias = true;

    GemmEpilogue epilogue = x.epilogue();
    epilogue.setBiasDataType(HIP_R_8F_E4M3);
    assert_lt(group_of(x, epilogue, x.inputs()).getDefaultValueForDeviceUserArguments(&arguments),
              NOT_SUPPORTED, "biasType");
}

// Programs set an n of 1 and raise it later, but leave the batch strides as they were.
TEST(a_single_product_with_aux_may_grow)
{
    Case x = {6, 5, 4};
    Array<float> aux = ramp(x.m * x.n, 2);
    GemmInputs inputs = x.inputs();
    GemmEpilogue epilogue;

    inputs.setAux(aux.device.get());
    epilogue.setMode(HIPBLASLT_EPILOGUE_RELU_AUX);

    GroupedGemm group = group_of({6, 1, 4}, epilogue, inputs);
    UserArguments arguments = defaults_of(group);
    arguments.n = 5;
    run(group, arguments);

    std::vector<float> before = aux.read();
    for (int64_t i = 0; i < x.m * x.n; i++)
        assert_true(before[i] == x.element(0, i % x.m, i / x.m));
    x.has_relu = true;
    x.judge();
}

// The graph itself puts the arguments in place, as a kernel of the program's would.
TEST(a_graph_reads_the_arguments_each_time_that_it_runs)
{
    if (is_on_cpu())
        skip();

    Case planned{8, 8, 8}, first{70, 9, 33}, second{5, 130, 7, 2}, untouched{6, 6, 6};
    second.has_bias = second.has_relu = true;

    auto arguments_of = [](const Case &x) {
        GroupedGemm group = group_of(x, x.epilogue(), x.inputs());
        return defaults_of(group);
    };
    UserArguments empty = arguments_of(untouched), wrong = empty;
    empty.m = 0;
    wrong.strideD1 = 1;

    Array<UserArguments> source({empty}), read({empty});
    own_begin_capture();
    own_queue_copy(read.device.get(), source.device.get(), sizeof empty);
    assert_success(
        group_of(planned, planned.epilogue(), planned.inputs()).run(read.device.get(), native));

    void *graph = own_finish_capture();
    for (const UserArguments &arguments :
         {arguments_of(first), empty, wrong, arguments_of(second)}) {
        Array<UserArguments> next({arguments});

        own_queue_copy(source.device.get(), next.device.get(), sizeof arguments);
        own_launch_graph(graph);
        read.read();
    }
    own_destroy_graph(graph);
    first.judge();
    second.judge();
    assert_true(untouched.d.read() == untouched.d.host && planned.d.read() == planned.d.host);
}

// The second product is empty, so the first runs alone, and could have its long sums split. Only
// kernels for matrix cores split sums, and every GPU has those for f16.
std::vector<float> sums_in_group(bool is_first_uniform, bool is_second_uniform)
{
    Case deep{16, 16, 4096}, empty{0, 16, 16};
    std::vector<hipblasLtHalf> values(deep.a.host.size());
    Described first(deep, HIP_R_16F), second(empty, HIP_R_16F);
    const int32_t flags[] = {is_first_uniform, is_second_uniform};

    for (size_t i = 0; i < values.size(); i++)
        values[i] = static_cast<hipblasLtHalf>(std::sin(static_cast<float>(i)));

    Array<hipblasLtHalf> inputs(values);
    std::vector<hipblasLtMatmulDesc_t> descs = {first.desc, second.desc};
    std::vector<hipblasLtMatrixLayout_t> a_layouts = {first.a, second.a},
                                         b_layouts = {first.b, second.b},
                                         d_layouts = {first.d, second.d};
    std::vector<void *> alpha(2, &deep.alpha), beta(2, &deep.beta), a(2, inputs.device.get()),
        b(2, inputs.device.get()), c(2, deep.c.device.get()), d(2, deep.d.device.get());
    for (size_t i = 0; i < descs.size(); i++)
        assert_success(hipblasLtMatmulDescSetAttribute(
            descs[i], HIPBLASLT_MATMUL_DESC_UNIFORM_SUMMATION_ORDER_EXT, &flags[i],
            sizeof flags[i]));

    GroupedGemm group(handle, descs, alpha, a, a_layouts, b, b_layouts, beta, c, d_layouts, d,
                      d_layouts);
    assert_success(group.initialize({}, nullptr, false));
    assert_success(group.run(native));
    return deep.d.read();
}

TEST(any_descriptors_summation_order_holds_for_its_group)
{
    if (is_on_cpu())
        skip(); // it never splits a sum

    std::vector<float> uniform = sums_in_group(true, true);
    assert_true(sums_in_group(false, false) != uniform);
    assert_true(sums_in_group(true, false) == uniform);
    assert_true(sums_in_group(false, true) == uniform);
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        LT_TEST(activations_have_the_numbers_of_old_and_new_releases),
        LT_TEST(the_default_bias_type_is_found_with_block_scales),
        LT_TEST(a_bias_type_that_has_no_number_is_refused),
        LT_TEST(a_single_product_with_aux_may_grow),
        LT_TEST(a_graph_reads_the_arguments_each_time_that_it_runs),
        LT_TEST(any_descriptors_summation_order_holds_for_its_group),
    };

    return run_on_device_under_test(tests, std::size(tests));
}
