/* A 3-D FFT over several GPUs or machines, by slabs:
 *
 *     DEVICE_SELECTOR=gpu:rank mpirun -n 4 mpi_fft N INPUT OUTPUT
 *
 * INPUT holds a cube of N**3 complex64 numbers, with axes (x, y, z). Each rank transforms a slab of
 * x along y and z, trades it for a slab of y, and transforms that along x. OUTPUT gets the spectrum
 * with axes (y, x, z), which saves a second trade. */
#include "example.h"

#include <mpi.h>

/* Part r of the result goes to rank r. */
static const char along_y_and_z[] = "fft2(a).reshape(slab, ranks, slab, n).transpose(1, 0, 2, 3)";
/* The parts that arrive are in the order of x. */
static const char along_x[] = "fft(a.reshape(n, slab, n), axis=0).transpose(1, 0, 2)";

/* Replaces the rank's data, of shape (slab, n, n), with the value of an expression. */
static void transform(ag_queue *queue, const char *text, int n, int ranks, void *data, size_t bytes)
{
    ag_array *a = NULL, *result = NULL;
    must(ag_upload_async(queue, data, bytes, AG_C64, AG_SHAPE(n / ranks, n, n), &a));
    must(ag_eval(queue, text,
                 AG_ARGS(AG_ARRAY("a", a), AG_INT("n", n), AG_INT("ranks", ranks),
                         AG_INT("slab", n / ranks)),
                 &result));
    must(ag_download(result, data, bytes));
    ag_array_release(result);
    ag_array_release(a);
}

int main(int argc, char **argv)
{
    int rank, ranks, threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long side = argc == 4 ? strtol(argv[1], NULL, 10) : 0;
    if (side < 1 || side > 1 << 15 || side % ranks != 0) {
        if (rank == 0)
            fprintf(stderr, "usage: mpi_fft N INPUT OUTPUT, with N a multiple of the ranks\n");
        MPI_Finalize();
        return 2;
    }
    int n = (int)side, rows = n / ranks * n;
    size_t bytes = (size_t)rows * n * ag_dtype_size(AG_C64);
    MPI_Offset own_start = (MPI_Offset)bytes * rank;
    MPI_Datatype row;
    MPI_Type_contiguous(n, MPI_C_FLOAT_COMPLEX, &row);
    MPI_Type_commit(&row);

    ag_queue *queue = NULL;
    void *sent = NULL, *received = NULL;
    must(ag_queue_open(NULL, &queue));
    must(ag_pinned_alloc(queue, bytes, &sent));
    must(ag_pinned_alloc(queue, bytes, &received));
    printf("rank %d of %d uses %s\n", rank, ranks, ag_queue_device(queue)->id);

    MPI_File file;
    MPI_Offset file_bytes;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, argv[2], MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_File_get_size(file, &file_bytes);
    if (file_bytes != (MPI_Offset)bytes * ranks) {
        fprintf(stderr, "%s does not hold %d**3 complex64 numbers\n", argv[2], n);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    MPI_File_read_at(file, own_start, sent, rows, row, MPI_STATUS_IGNORE);
    MPI_File_close(&file);

    transform(queue, along_y_and_z, n, ranks, sent, bytes);
    MPI_Alltoall(sent, rows / ranks, row, received, rows / ranks, row, MPI_COMM_WORLD);
    transform(queue, along_x, n, ranks, received, bytes);

    MPI_File_open(MPI_COMM_WORLD, argv[3], MPI_MODE_WRONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
    MPI_File_set_size(file, file_bytes);
    MPI_File_write_at(file, own_start, received, rows, row, MPI_STATUS_IGNORE);
    MPI_File_close(&file);

    ag_pinned_free(received);
    ag_pinned_free(sent);
    ag_queue_release(queue);
    MPI_Type_free(&row);
    MPI_Finalize();
}
