#include <gemmd/gemmd.h>
#include <stdio.h>

int main(void)
{
    float v[12] = {1, 2, 3, 4, 5, 6, 7, 8}; /* A, B and room for D, each 2 x 2 */
    gemmd_problem p = {.struct_size = sizeof p, .op = GEMMD_OP_MATMUL, .type = GEMMD_F32};
    gemmd_conn conn;
    gemmd_buffer buf;

    p.order = GEMMD_ROW_MAJOR;
    p.m = p.n = p.k = 2;
    if (gemmd_connect(NULL, &conn) || gemmd_buffer_create(conn, GEMMD_HOST_BUFFER, sizeof v, &buf))
        return puts(gemmd_last_error()), 1;

    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_A, buf, 0),
                        gemmd_operand_arg(GEMMD_ROLE_B, buf, 4 * sizeof(float)),
                        gemmd_operand_arg(GEMMD_ROLE_D, buf, 8 * sizeof(float))};
    if (gemmd_buffer_write(buf, 0, v, sizeof v) || gemmd_run(conn, &p, args, 3) ||
        gemmd_buffer_read(buf, 0, v, sizeof v))
        return puts(gemmd_last_error()), 1;
    printf("%g %g\n%g %g\n", v[8], v[9], v[10], v[11]); /* 19 22, 43 50 */
    return gemmd_disconnect(conn);
}
