#include "train/pauses.h"

#include <math.h>

void pd_pauses_add(PdPauses *pauses, PdAccount kind, double from_s, double length_s)
{
    int index = (int)kind - PD_FIRST_PAUSE;
    pauses->of_kind[index].earlier_s = pd_pauses_total_s(pauses, kind, INFINITY);
    pauses->of_kind[index].from_s = from_s;
    pauses->of_kind[index].to_s = from_s + length_s;
}

void pd_pauses_end(PdPauses *pauses, double now_s)
{
    for (int index = 0; index < PD_PAUSE_KINDS; index++) {
        pauses->of_kind[index].to_s = fmin(pauses->of_kind[index].to_s, now_s);
    }
}
