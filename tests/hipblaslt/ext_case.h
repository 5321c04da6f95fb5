// A product in f32 of small whole numbers, for the C++ API, and the plain loop that judges it.
#ifndef TESTS_HIPBLASLT_EXT_CASE_H
#define TESTS_HIPBLASLT_EXT_CASE_H

#include <csetjmp>
#include <cstdarg>

#include <hipblaslt/hipblaslt-ext-op.h>
#include <hipblaslt/hipblaslt-ext.hpp>

extern "C" {
#include <cmocka.h>

#include "tests/hipblaslt/ext_support.h"
#include "tests/hipblaslt/program.h"
#include "tests/support/own_graphs.h"
}

// NOLINTBEGIN(misc-non-private-member-variables-in-classes)

// A host array and its copy in the program's memory.
template <typename Element> struct Array {
    std::vector<Element> host;
    std::unique_ptr<void, void (*)(void *)> device;

    explicit Array(std::vector<Element> values)
        : host(std::move(values)),
          device(program_copy_of(host.data(), host.size() * sizeof(Element)), program_free)
    {
    }

    std::vector<Element> read() const
    {
        std::vector<Element> values(host.size());

        program_read(values.data(), device.get(), values.size() * sizeof(Element));
        return values;
    }
};

inline Array<float> ramp(int64_t count, int period)
{
    std::vector<float> values;

    for (int64_t i = 0; i < std::max<int64_t>(count, 1); i++)
        values.push_back(static_cast<float>(i % period - 2));
    return Array<float>(values);
}

// Each leading dimension exceeds its least by `gap`.
struct Case {
    int64_t m, n, k, batch = 1, gap = 0;
    bool trans_a = false, trans_b = false;
    float alpha = 2, beta = -1;
    bool has_bias = false, has_relu = false, has_alpha_vector = false;

    int64_t lda = (trans_a ? k : m) + gap, ldb = (trans_b ? n : k) + gap, ldd = m + gap;
    int64_t stride_a = lda * (trans_a ? m : k), stride_b = ldb * (trans_b ? k : n);
    int64_t stride_d = ldd * n;
    Array<float> a = ramp(stride_a * batch, 5), b = ramp(stride_b * batch, 7);
    Array<float> c = ramp(stride_d * batch, 3), d = ramp(stride_d * batch, 11);
    Array<float> bias = ramp(m, 4), alpha_vector = ramp(m, 6);

    hipblaslt_ext::GemmInputs inputs() const
    {
        hipblaslt_ext::GemmInputs given;

        given.setA(a.device.get());
        given.setB(b.device.get());
        given.setC(c.device.get());
        given.setD(d.device.get());
        given.setAlpha(&alpha);
        given.setBeta(&beta);
        given.setBias(has_bias ? bias.device.get() : nullptr);
        given.setScaleAlphaVec(has_alpha_vector ? alpha_vector.device.get() : nullptr);
        return given;
    }

    hipblaslt_ext::GemmEpilogue epilogue() const
    {
        hipblaslt_ext::GemmEpilogue given;

        if (has_bias)
            given.setMode(has_relu ? HIPBLASLT_EPILOGUE_RELU_BIAS : HIPBLASLT_EPILOGUE_BIAS);
        else if (has_relu)
            given.setMode(HIPBLASLT_EPILOGUE_RELU);
        return given;
    }

    float element(int64_t matrix, int64_t row, int64_t col) const
    {
        float sum = 0;

        for (int64_t i = 0; i < k; i++)
            sum += a.host[matrix * stride_a + (trans_a ? row * lda + i : i * lda + row)] *
                   b.host[matrix * stride_b + (trans_b ? i * ldb + col : col * ldb + i)];
        sum *= has_alpha_vector ? alpha_vector.host[row] : alpha;
        sum += beta * c.host[matrix * stride_d + col * ldd + row] + (has_bias ? bias.host[row] : 0);
        return has_relu ? std::max(sum, 0.0F) : sum;
    }

    // All of D that lies outside the product must be as it was.
    void judge() const
    {
        std::vector<float> wanted = d.host;

        for (int64_t matrix = 0; matrix < batch; matrix++)
            for (int64_t col = 0; col < n; col++)
                for (int64_t row = 0; row < m; row++)
                    wanted[matrix * stride_d + col * ldd + row] = element(matrix, row, col);
        assert_true(d.read() == wanted);
    }
};

// The same product in the C API's terms, for a batch of 1 with no transposes.
struct Described {
    hipblasLtMatmulDesc_t desc = nullptr;
    hipblasLtMatrixLayout_t a = nullptr, b = nullptr, d = nullptr;

    explicit Described(const Case &of, hipDataType inputs = HIP_R_32F)
    {
        assert_success(hipblasLtMatmulDescCreate(&desc, HIPBLAS_COMPUTE_32F, HIP_R_32F));
        assert_success(hipblasLtMatrixLayoutCreate(&a, inputs, of.m, of.k, of.lda));
        assert_success(hipblasLtMatrixLayoutCreate(&b, inputs, of.k, of.n, of.ldb));
        assert_success(hipblasLtMatrixLayoutCreate(&d, HIP_R_32F, of.m, of.n, of.ldd));
    }
    Described(const Described &) = delete;
    Described &operator=(const Described &) = delete;

    ~Described()
    {
        hipblasLtMatmulDescDestroy(desc);
        for (hipblasLtMatrixLayout_t layout : {a, b, d})
            hipblasLtMatrixLayoutDestroy(layout);
    }
};

// NOLINTEND(misc-non-private-member-variables-in-classes)

#endif
