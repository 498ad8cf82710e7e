#include "mf/round_set.h"

#include <stdlib.h>

#include "base/host.h"

static uint64_t word_of(const pk_round_set *set, uint32_t word)
{
    return word < set->word_count ? set->words[word] : 0;
}

bool pk_round_set_add(pk_round_set *set, uint32_t round, pk_error *error)
{
    if (!set->words || round / 64 >= set->word_count) {
        uint32_t word_count = round / 64 + 1 + set->word_count / 2;
        uint64_t *words = pk_host_array(word_count, sizeof *words, error);
        if (!words) {
            return false;
        }
        for (uint32_t word = 0; set->words && word < set->word_count; word++) {
            words[word] = set->words[word];
        }
        free(set->words);
        set->words = words;
        set->word_count = word_count;
    }
    set->words[round / 64] |= UINT64_C(1) << round % 64;
    while (word_of(set, set->full_words) == UINT64_MAX) {
        set->full_words++;
    }
    return true;
}

void pk_round_set_clear(pk_round_set *set)
{
    free(set->words);
    *set = (pk_round_set){0};
}

uint32_t pk_first_round_outside(const pk_round_set *const *sets, size_t set_count)
{
    uint32_t first_word = 0;
    for (size_t set = 0; set < set_count; set++) {
        first_word = PK_MAX(first_word, sets[set]->full_words);
    }
    for (uint32_t word = first_word;; word++) {
        uint64_t taken = 0;
        for (size_t set = 0; set < set_count; set++) {
            taken |= word_of(sets[set], word);
        }
        if (taken != UINT64_MAX) {
            return word * 64 + (uint32_t)__builtin_ctzll(~taken);
        }
    }
}
