// An ordinary HIP program that knows nothing of gemmd. It exits with 0 if its products are right.
#include <hip/hip_runtime.h>
#include <hipblaslt/hipblaslt.h>

#define CHECK(call) check(call, #call)

namespace
{

constexpr int M = 24, N = 8, K = 16, STREAMS = 40;

void check(int status, const char *call)
{
    if (status == 0)
        return;
    std::printf("%s gave %d\n", call, status);
    std::exit(1);
}

template <typename Element> Element *upload_ramp(int count, hipStream_t stream)
{
    std::vector<Element> ramp;
    Element *device = nullptr;

    for (int i = 0; i < count; i++)
        ramp.push_back(static_cast<Element>(i % 7 - 3));
    CHECK(hipMalloc(&device, count * sizeof *device));
    CHECK(
        hipMemcpyAsync(device, ramp.data(), count * sizeof *device, hipMemcpyHostToDevice, stream));
    return device;
}

int count_wrong(const float *d)
{
    int wrong = 0;

    for (int at = 0; at < M * N; at++) {
        int sum = 0;

        for (int i = 0; i < K; i++)
            sum += ((at % M + i * M) % 7 - 3) * ((i + at / M * K) % 7 - 3);
        wrong += d[at] != 2 * sum;
    }
    return wrong;
}

void queue_product(hipblasLtHandle_t handle, const void *a, const void *b, float *d,
                   hipStream_t stream)
{
    const float alpha = 2, beta = 1;
    hipblasLtMatrixLayout_t layouts[3];
    hipblasLtMatmulDesc_t desc;

    CHECK(hipblasLtMatrixLayoutCreate(&layouts[0], HIP_R_8F_E4M3_FNUZ, M, K, M));
    CHECK(hipblasLtMatrixLayoutCreate(&layouts[1], HIP_R_16F, K, N, K));
    CHECK(hipblasLtMatrixLayoutCreate(&layouts[2], HIP_R_32F, M, N, max(M, size_t{1})));
    CHECK(hipblasLtMatmulDescCreate(&desc, HIPBLAS_COMPUTE_32F, HIP_R_32F));
    CHECK(hipblasLtMatmul(handle, desc, &alpha, a, layouts[0], b, layouts[1], &beta, d, layouts[2],
                          d, layouts[2], nullptr, nullptr, 0, stream));
    CHECK(hipblasLtMatmulDescDestroy(desc));
    for (hipblasLtMatrixLayout_t layout : layouts)
        CHECK(hipblasLtMatrixLayoutDestroy(layout));
}

// The null stream's clearing and copying take their turns with the other stream's product.
void multiply(hipblasLtHandle_t handle, hipStream_t stream)
{
    hipblaslt_f8_fnuz *a = upload_ramp<hipblaslt_f8_fnuz>(M * K, stream);
    hipblasLtHalf *b = upload_ramp<hipblasLtHalf>(K * N, stream);
    float *d = upload_ramp<float>(M * N, stream), *pinned = nullptr, ms = -1;
    hipEvent_t events[2];

    CHECK(hipHostMalloc(&pinned, sizeof(float[M * N])));
    CHECK(hipMemset(d, 0, sizeof(float[M * N])));
    for (hipEvent_t &event : events) {
        CHECK(hipEventCreate(&event));
        if (&event != events)
            queue_product(handle, a, b, d, stream);
        CHECK(hipEventRecord(event, stream));
    }
    CHECK(hipMemcpy(pinned, d, sizeof(float[M * N]), hipMemcpyDeviceToHost));
    CHECK(count_wrong(pinned));
    CHECK(hipEventSynchronize(events[1]));
    CHECK(hipEventElapsedTime(&ms, events[0], events[1]));
    CHECK(ms < 0);
    for (hipEvent_t event : events)
        CHECK(hipEventDestroy(event));
    for (void *memory : std::initializer_list<void *>{a, b, d, nullptr})
        CHECK(hipFree(memory));
    CHECK(hipHostFree(pinned));
}

} // namespace

int main(int argc, char **)
{
    hipDeviceProp_t properties;
    hipblasLtHandle_t handle;

    CHECK(hipGetDeviceProperties(&properties, 0));
    CHECK(std::strncmp(properties.gcnArchName, "gfx", 3));
    CHECK(hipblasLtCreate(&handle));
    multiply(handle, nullptr);
    for (int i = 0; argc > 1 && i < STREAMS; i++) {
        hipStream_t stream;

        CHECK(hipStreamCreate(&stream));
        multiply(handle, stream);
        CHECK(hipStreamDestroy(stream));
    }
    CHECK(hipblasLtDestroy(handle));
    CHECK(hipDeviceSynchronize());
    return hipGetLastError();
}
