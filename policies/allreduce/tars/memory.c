#include "memory.h"

#include <stdlib.h>

static void *checked(void *memory)
{
    if (memory == NULL) {
        abort();
    }
    return memory;
}

void *zeroed(size_t count, size_t size)
{
    return checked(calloc(count + 1, size));
}

int *ints_filled(int count, int value)
{
    int *ints = NEW(int, count);
    for (int i = 0; i < count; i++) {
        ints[i] = value;
    }
    return ints;
}

void *with_room(void *items, int count, size_t size)
{
    return (count & (count - 1)) != 0 ? items
                                      : checked(realloc(items, (2 * (size_t)count + 1) * size));
}

void free_pointer(void *address)
{
    free(*(void **)address);
}
