/* The README's product through hipBLASLt's API, on host pointers. Its matrices lie by columns, so
 * the factors change places. */
#include <hipblaslt/hipblaslt.h>
#include <stdio.h>

int main(void)
{
    const float a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8}, one = 1, zero = 0;
    float d[4] = {0};
    hipblasLtHandle_t handle;
    hipblasLtMatmulDesc_t product;
    hipblasLtMatrixLayout_t square;

    if (hipblasLtCreate(&handle) ||
        hipblasLtMatmulDescCreate(&product, HIPBLAS_COMPUTE_32F, HIP_R_32F) ||
        hipblasLtMatrixLayoutCreate(&square, HIP_R_32F, 2, 2, 2) ||
        hipblasLtMatmul(handle, product, &one, b, square, a, square, &zero, d, square, d, square,
                        NULL, NULL, 0, NULL))
        return 1;
    printf("%g %g\n%g %g\n", d[0], d[1], d[2], d[3]);
    return hipblasLtDestroy(handle);
}
