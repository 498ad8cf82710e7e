/* Memory for a search, which frees as it goes. Running out of it ends the process. */
#pragma once

#include <stddef.h>

void *zeroed(size_t count, size_t size);
#define NEW(type, count) ((type *)zeroed((size_t)(count), sizeof(type)))

int *ints_filled(int count, int value);

/* Makes room for item number `count` of an array that has only ever grown by this function. */
void *with_room(void *items, int count, size_t size);
#define APPEND(items, count, ...)                                                                  \
    ((items) = with_room(items, count, sizeof *(items)), (items)[(count)++] = (__VA_ARGS__))

void free_pointer(void *address);
/* For a pointer that is freed at the end of its scope. */
#define SCOPED __attribute__((cleanup(free_pointer)))

static inline int max_int(int a, int b)
{
    return a > b ? a : b;
}

static inline int min_int(int a, int b)
{
    return a < b ? a : b;
}
