/* A serial stand-in for MPI with handles and arguments of its own, as solvers ship; or with USER, its user.
 */
int MPI_Init(void);
int MPI_Allreduce(const int *out, int *in, int count);
int MPI_Wait(int request);
int solve(void);

#ifdef USER
int solve(void)
{
    int out = 40, in = 0;
    MPI_Init();
    MPI_Allreduce(&out, &in, 1);
    return in + MPI_Wait(1);
}

int main(void)
{
    return solve() != 42;
}
#else
int MPI_Init(void)
{
    return 0;
}

int MPI_Allreduce(const int *out, int *in, int count)
{
    while (count--)
        in[count] = out[count];
    return 0;
}

int MPI_Wait(int request)
{
    return request + 1;
}
#endif
