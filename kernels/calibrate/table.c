/* Writes a calibration's timings as CSV, one row a kernel and size. */
#include <errno.h>
#include <string.h>

#include "kernels/calibrate.h"

static bool is_letter_or_digit(char symbol)
{
    return (symbol >= 'a' && symbol <= 'z') || (symbol >= 'A' && symbol <= 'Z') ||
           (symbol >= '0' && symbol <= '9');
}

/* A name comes from a driver, and may hold anything. What could end a cell is dropped, and so is a
 * leading sign, which a spreadsheet would take for a formula. */
static void write_name(FILE *stream, const char *name)
{
    while (*name && !is_letter_or_digit(*name)) {
        name++;
    }
    if (*name == '\0') {
        fputs("unnamed", stream);
    }
    for (; *name; name++) {
        if (is_letter_or_digit(*name) || strchr(" ()-./@_", *name)) {
            fputc(*name, stream);
        }
    }
}

/* The cell is empty unless the number has a meaning. */
static void write_count(FILE *stream, bool has_meaning, double count)
{
    fputc(',', stream);
    if (has_meaning) {
        fprintf(stream, "%.0f", count);
    }
}

static void write_widths(FILE *stream, const pk_mlp_shape *shape)
{
    fprintf(stream, "%u", shape->widths[0]);
    for (uint32_t layer = 0; layer < shape->layers; layer++) {
        fprintf(stream, "-%u", shape->widths[layer + 1]);
    }
}

static void write_row(FILE *stream, const pk_device *device, const pk_measurement *timing)
{
    const pk_operation *operation = &timing->operation;
    pk_operation_kind kind = operation->kind;
    bool is_attention = kind == PK_OP_ATTENTION_FWD || kind == PK_OP_ATTENTION_BWD;
    bool is_mlp = kind == PK_OP_MLP_STEP;
    write_name(stream, device->name);
    fprintf(stream, ",%s,%s", pk_operation_name(kind), pk_precision_name(operation->precision));
    write_count(stream, true, operation->batch);
    write_count(stream, !is_mlp, operation->m);
    write_count(stream, !is_mlp, operation->n);
    write_count(stream, operation->k > 0, operation->k);
    fprintf(stream, ",%.6e", timing->time_s);
    write_count(stream, is_attention, operation->heads);
    write_count(stream, is_attention, operation->kv_heads);
    write_count(stream, is_attention, operation->causal ? 1 : 0);
    write_count(stream, is_attention, operation->value_dim);
    fputc(',', stream);
    if (is_mlp) {
        write_widths(stream, &operation->mlp);
    }
    write_count(stream, kind == PK_OP_FACTORISATION, operation->barriers);
    write_count(stream, kind == PK_OP_FACTORISATION, operation->chain);
    fprintf(stream, ",%.4f,%s\n", timing->spread, device->is_gpu ? "gpu" : "cpu");
}

bool pk_calibration_write_table(const pk_calibration *calibration, FILE *stream, pk_error *error)
{
    fputs("gpu,kernel,dtype,batch,m,n,k,time_s,heads,kv_heads,causal,value_dim,widths,barriers,"
          "chain,spread,processor\n",
          stream);
    for (size_t index = 0; index < calibration->timing_count; index++) {
        write_row(stream, &calibration->device, &calibration->timings[index]);
    }
    return (fflush(stream) == 0 && !ferror(stream)) ||
           PK_FAIL(error, PK_ERROR_OUTPUT, "cannot write the table: %s", strerror(errno));
}
