/* An MPI program with a fault to find: the last rank gets twice as many particles as the others, which
 * wait for it in every step. Usage: imbalance [STEPS] */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define PARTICLES 1500

__attribute__((noinline)) static void compute_forces(const double *position, double *force, int count)
{
    for (int i = 0; i < count; i++) {
        force[i] = 0;
        for (int j = 0; j < PARTICLES; j++) {
            double distance = position[j] - position[i];
            force[i] += distance / pow(distance * distance + 0.01, 1.5);
        }
    }
}

__attribute__((noinline)) static double move_particles(double *position, const double *force, int count)
{
    double energy = 0;
    for (int i = 0; i < count; i++) {
        for (int substep = 0; substep < 200; substep++)
            position[i] += 1e-8 * force[i] * cos(position[i]);
        energy += force[i] * force[i];
    }
    return energy;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank, size, steps = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 15;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    static double position[2 * PARTICLES], force[2 * PARTICLES];
    int count = rank == size - 1 ? 2 * PARTICLES : PARTICLES;
    for (int i = 0; i < count; i++)
        position[i] = sin(i + rank);

    double total = 0;
    for (int step = 0; step < steps; step++) {
        compute_forces(position, force, count);
        double energy = move_particles(position, force, count);
        MPI_Allreduce(&energy, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%d steps on %d ranks, energy %.6g\n", steps, size, total);
    MPI_Finalize();
    return 0;
}
