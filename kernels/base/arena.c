#include <stdlib.h>

#include "base/host.h"

struct pk_arena_block {
    void *memory;
    struct pk_arena_block *next;
};

static void *add_block(pk_arena *arena, size_t bytes, pk_error *error)
{
    struct pk_arena_block *block = pk_host_array(1, sizeof *block, error);
    if (!block) {
        return NULL;
    }
    block->memory = arena->runtime->allocate(bytes, error);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->memory;
}

void *pk_arena_add(pk_arena *arena, const void *contents, size_t bytes, pk_error *error)
{
    if (arena->failed) {
        return NULL;
    }
    void *memory = add_block(arena, bytes, error);
    arena->failed = !memory || (contents && !arena->runtime->copy(memory, contents, bytes, error));
    return arena->failed ? NULL : memory;
}

void pk_arena_clear(pk_arena *arena)
{
    while (arena->blocks) {
        struct pk_arena_block *block = arena->blocks;
        arena->blocks = block->next;
        if (block->memory) {
            arena->runtime->release(block->memory);
        }
        free(block);
    }
    arena->failed = false;
}
