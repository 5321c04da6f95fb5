/* What python_calls.py measures the Python package against: the same request, repeated from C. */
#include <gemmd/gemmd.h>

GEMMD_API gemmd_status run_loop(gemmd_conn conn, const gemmd_problem *problem,
                                const gemmd_arg *args, size_t arg_count, int times);

gemmd_status run_loop(gemmd_conn conn, const gemmd_problem *problem, const gemmd_arg *args,
                      size_t arg_count, int times)
{
    gemmd_status status = GEMMD_OK;

    for (int i = 0; i < times && status == GEMMD_OK; i++)
        status = gemmd_run(conn, problem, args, arg_count);
    return status;
}
