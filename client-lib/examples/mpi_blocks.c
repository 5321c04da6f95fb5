/* MPI ranks multiply two N x N matrices, each through the daemon of its own node:
 *
 *     mpirun -n 4 mpi_blocks [N]
 *
 * A rank computes a block of rows of C = A B. All need the whole of B, so it is published: one rank
 * of each node loads it, and each device holds one copy. No rank has a GPU context. */
#include <gemmd/gemmd.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_N 32768

static void must(gemmd_status status)
{
    if (status == GEMMD_OK)
        return;
    fprintf(stderr, "mpi_blocks: %s\n", gemmd_last_error());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static double *allocate(uint64_t count)
{
    double *values = calloc(count, sizeof *values);

    if (values)
        return values;
    perror("mpi_blocks");
    exit(EXIT_FAILURE);
}

/* Small integers, so that the product is exact. A real program would read a file. */
static double element_of_a(uint64_t row, uint64_t column)
{
    return (double)((3 * row + column * column) % 11) - 5;
}

static double element_of_b(uint64_t row, uint64_t column)
{
    return (double)((row * column + 2 * row) % 13) - 6;
}

struct loading {
    uint64_t n;
    int count;
};

static gemmd_status load_b(gemmd_buffer buffer, void *context)
{
    struct loading *loading = context;
    uint64_t n = loading->n;
    double *b = allocate(n * n);

    for (uint64_t i = 0; i < n * n; i++)
        b[i] = element_of_b(i / n, i % n);
    loading->count++;

    gemmd_status status = gemmd_buffer_write(buffer, 0, b, n * n * sizeof *b);
    free(b);
    return status;
}

/* Returns the block, which lasts as long as the connection. */
static const double *multiply_rows(gemmd_conn conn, gemmd_buffer b, uint64_t n, uint64_t first,
                                   uint64_t rows)
{
    gemmd_problem problem = {.struct_size = sizeof problem,
                             .op = GEMMD_OP_MATMUL,
                             .type = GEMMD_F64,
                             .order = GEMMD_ROW_MAJOR,
                             .m = rows,
                             .n = n,
                             .k = n};
    uint64_t bytes = rows * n * sizeof(double);
    gemmd_buffer own;
    void *data;

    must(gemmd_buffer_create(conn, GEMMD_HOST_BUFFER, 2 * bytes, &own));
    must(gemmd_buffer_data(own, &data));

    double *a = data;
    for (uint64_t i = 0; i < rows * n; i++)
        a[i] = element_of_a(first + i / n, i % n);

    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_A, own, 0),
                        gemmd_operand_arg(GEMMD_ROLE_B, b, 0),
                        gemmd_operand_arg(GEMMD_ROLE_D, own, bytes)};
    must(gemmd_run(conn, &problem, args, 3));
    return a + rows * n;
}

/* Compares C x with A (B x), which takes no matrix product. */
static int count_wrong_rows(const double *c, uint64_t n, uint64_t first, uint64_t rows)
{
    double *bx = allocate(n);
    int wrong = 0;

    for (uint64_t i = 0; i < n * n; i++)
        bx[i / n] += element_of_b(i / n, i % n) * (double)(1 + i % n);
    for (uint64_t row = 0; row < rows; row++) {
        double cx = 0, abx = 0;

        for (uint64_t j = 0; j < n; j++) {
            cx += c[row * n + j] * (double)(1 + j);
            abx += element_of_a(first + row, j) * bx[j];
        }
        wrong += cx != abx;
    }
    free(bx);
    return wrong;
}

int main(int argc, char **argv)
{
    struct loading loading = {4096, 0};
    char name[64], *end = "";
    int rank, ranks;
    gemmd_conn conn;
    gemmd_buffer b;

    if (argc > 1)
        loading.n = strtoull(argv[1], &end, 10);
    if (argc > 2 || *end || loading.n < 1 || loading.n > MAX_N)
        return fprintf(stderr, "Usage: mpi_blocks [N], with N from 1 to %d\n", MAX_N), 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    uint64_t n = loading.n, first = n * (uint64_t)rank / (uint64_t)ranks;
    uint64_t rows = n * (uint64_t)(rank + 1) / (uint64_t)ranks - first;
    snprintf(name, sizeof name, "mpi_blocks/b%d", (int)n);
    must(gemmd_connect(NULL, &conn));
    must(gemmd_buffer_open_or_load(conn, name, n * n * sizeof(double), load_b, &loading, NULL, &b));

    const double *c = multiply_rows(conn, b, n, first, rows);
    int own[] = {count_wrong_rows(c, n, first, rows), loading.count}, all[2];

    /* B ends with its last handle, so none is closed before every rank has come this far. */
    MPI_Allreduce(own, all, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d ranks, %d x %d: B loaded by %d, %d rows wrong\n", ranks, (int)n, (int)n, all[1],
               all[0]);
    must(gemmd_disconnect(conn));
    MPI_Finalize();
    return all[0] ? EXIT_FAILURE : EXIT_SUCCESS;
}
