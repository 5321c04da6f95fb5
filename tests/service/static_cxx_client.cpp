// The header as strict C++, and the static library beside a program that uses its inner names.
#include <cstdio>

#include <gemmd/gemmd.h>

extern "C" int last_error()
{
    return std::puts(gemmd_last_error()) >= 0;
}

int main()
{
    float values[] = {0, 3, -7};
    gemmd_problem problem = {};
    gemmd_conn conn;
    gemmd_buffer buffer;

    problem.struct_size = sizeof problem;
    problem.op = GEMMD_OP_AMAX;
    problem.type = GEMMD_F32;
    problem.m = 1;
    problem.n = 2;
    if (gemmd_connect(nullptr, &conn) ||
        gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, sizeof values, &buffer))
        return last_error();

    const gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, buffer, sizeof(float)),
                              gemmd_operand_arg(GEMMD_ROLE_Y, buffer, 0)};
    if (gemmd_buffer_write(buffer, 0, values, sizeof values) ||
        gemmd_run(conn, &problem, args, 2) || gemmd_buffer_read(buffer, 0, values, sizeof values))
        return last_error();
    std::printf("%g\n", static_cast<double>(values[0]));
    return gemmd_disconnect(conn);
}
