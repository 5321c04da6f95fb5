#include <stdbool.h>
#include <stdio.h>

#include <gemmd/gemmd.h>

#include "tests/bench/latency/first_result.h"

void compute_first_result(const gemmd_problem *problem, uint16_t *data)
{
    gemmd_buffer buffer = {0};
    gemmd_conn conn;
    bool failed = gemmd_connect(NULL, &conn) ||
                  gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, 3 * MATRIX_BYTES, &buffer);
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_A, buffer, 0),
                        gemmd_operand_arg(GEMMD_ROLE_B, buffer, MATRIX_BYTES),
                        gemmd_operand_arg(GEMMD_ROLE_D, buffer, 2 * MATRIX_BYTES)};

    if (failed || gemmd_buffer_write(buffer, 0, data, 2 * MATRIX_BYTES) ||
        gemmd_run(conn, problem, args, 3) ||
        gemmd_buffer_read(buffer, 2 * MATRIX_BYTES, (char *)data + 2 * MATRIX_BYTES, MATRIX_BYTES))
        fprintf(stderr, "%s\n", gemmd_last_error());
}
