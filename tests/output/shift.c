/* The shared library of linked.c. */
int samples_to_shift(void);

int samples_to_shift(void)
{
    return SHIFT;
}
