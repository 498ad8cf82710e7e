#include "formats/trace_reader.h"

#include <csv.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_COLUMNS = 64,
    LONGEST_LINE = 1 << 14
};

typedef enum {
    NUMBER,
    NUMBER_OR_EMPTY,
    COUNT,
    COUNT_OR_EMPTY,
    STEP,
    TEXT
} Type;

typedef struct {
    const char *name;
    Type type;
    size_t offset;
} Column;

typedef union {
    PdStepRecord step;
    PdEventRecord event;
    PdWorkerRecord worker;
    PdCollectiveRecord collective;
} Record;

#define COLUMN(record, field, type)                                                                \
    {                                                                                              \
#field, type, offsetof(Record, record.field)                                               \
    }

static const Column step_columns[] = {COLUMN(step, job, COUNT),
                                      COLUMN(step, step, STEP),
                                      COLUMN(step, start_s, NUMBER),
                                      COLUMN(step, end_s, NUMBER),
                                      {"global_batch", COUNT, offsetof(PdStepRecord, global)},
                                      COLUMN(step, samples, NUMBER),
                                      COLUMN(step, metric, NUMBER_OR_EMPTY),
                                      COLUMN(step, loss, NUMBER_OR_EMPTY),
                                      {0}};
static const Column event_columns[] = {
    COLUMN(event, job, COUNT_OR_EMPTY),    COLUMN(event, time_s, NUMBER),
    COLUMN(event, source, TEXT),           COLUMN(event, kind, TEXT),
    COLUMN(event, worker, COUNT_OR_EMPTY), COLUMN(event, value, NUMBER_OR_EMPTY),
    COLUMN(event, subject, TEXT),          {0}};
static const Column worker_columns[] = {COLUMN(worker, job, COUNT),
                                        COLUMN(worker, step, STEP),
                                        COLUMN(worker, worker, COUNT),
                                        COLUMN(worker, batch, COUNT),
                                        COLUMN(worker, start_s, NUMBER),
                                        COLUMN(worker, compute_s, NUMBER),
                                        COLUMN(worker, push_s, NUMBER),
                                        COLUMN(worker, wait_s, NUMBER),
                                        COLUMN(worker, comm_s, NUMBER),
                                        COLUMN(worker, staleness, COUNT),
                                        {0}};
static const Column collective_columns[] = {COLUMN(collective, job, COUNT),
                                            COLUMN(collective, step, STEP),
                                            COLUMN(collective, bucket, COUNT),
                                            COLUMN(collective, bytes, NUMBER),
                                            COLUMN(collective, start_s, NUMBER),
                                            COLUMN(collective, end_s, NUMBER),
                                            {0}};

typedef struct {
    const Column *columns;
    const PdSink *sink;
    PdPlace place;
    const Column *column_at[MOST_COLUMNS];
    int width;     /* of the header; 0 until it is read */
    int cells;     /* in this row so far */
    bool has_text; /* in any of them */
    GStringChunk *texts;
    Record record;
    GError *fault;
} Reader;

static void read_name(Reader *reader, const char *text)
{
    text += g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0;
    for (const Column *column = reader->columns; column->name != NULL; column++) {
        if (g_ascii_strcasecmp(column->name, text) == 0) {
            reader->column_at[reader->cells] = column;
        }
    }
}

static void read_value(Reader *reader, const Column *column, const char *text)
{
    void *field = (char *)&reader->record + column->offset;
    if (column->type == TEXT) {
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        *(const char **)field = g_string_chunk_insert(reader->texts, valid);
        return;
    }
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    bool is_sound = *end == '\0' && end != text;
    if (column->type == NUMBER_OR_EMPTY) {
        *(double *)field = is_sound && isfinite(value) ? value : NAN;
        is_sound |= *text == '\0';
    } else if (column->type == NUMBER) {
        *(double *)field = value;
        is_sound &= fabs(value) < 1e18;
    } else if (column->type == STEP) {
        is_sound &= value >= 0 && value < 1e18;
        *(int64_t *)field = is_sound ? (int64_t)value : 0;
    } else {
        is_sound &= value >= 0 && value <= G_MAXINT && value == floor(value);
        *(int *)field = is_sound ? (int)value : -1;
        is_sound |= *text == '\0' && column->type == COUNT_OR_EMPTY;
    }
    if (!is_sound) {
        pd_refuse_at(&reader->fault, reader->place, "%s: '%.40s' is not a %s", column->name, text,
                     column->type <= NUMBER_OR_EMPTY ? "number" : "whole number of 0 or more");
    }
}

static void on_cell(void *text, size_t length, void *data)
{
    Reader *reader = data;
    const char *cell = length > 0 ? text : "";
    if (reader->fault == NULL && reader->cells < MOST_COLUMNS) {
        if (reader->width == 0) {
            read_name(reader, cell);
        } else if (reader->column_at[reader->cells] != NULL) {
            read_value(reader, reader->column_at[reader->cells], cell);
        }
    }
    reader->cells++;
    reader->has_text |= length > 0;
}

static void check_header(Reader *reader)
{
    for (const Column *column = reader->columns; column->name != NULL; column++) {
        bool is_there = false;
        for (int i = 0; i < MOST_COLUMNS; i++) {
            is_there |= reader->column_at[i] == column;
        }
        if (!is_there) {
            pd_refuse_at(&reader->fault, reader->place,
                         "there is no column '%s'; a trace starts with its header, and commas "
                         "separate its cells",
                         column->name);
            return;
        }
    }
    reader->width = reader->cells;
}

static void deliver(Reader *reader)
{
    const PdSink *sink = reader->sink;
    if (reader->columns == step_columns) {
        sink->step(sink->data, &reader->record.step);
    } else if (reader->columns == worker_columns) {
        sink->worker(sink->data, &reader->record.worker);
    } else if (reader->columns == collective_columns) {
        sink->collective(sink->data, &reader->record.collective);
    } else {
        sink->event(sink->data, &reader->record.event);
        g_string_chunk_clear(reader->texts);
    }
}

static void on_row(int terminator, void *data)
{
    (void)terminator;
    Reader *reader = data;
    if (!reader->has_text) {
        g_clear_error(&reader->fault); /* a spreadsheet's empty row */
    } else if (reader->fault != NULL) {
        return;
    } else if (reader->width == 0) {
        check_header(reader);
    } else if (reader->cells != reader->width) {
        pd_refuse_at(&reader->fault, reader->place,
                     "this row has %d cells and the header %d; was the file cut short?",
                     reader->cells, reader->width);
    } else {
        deliver(reader);
    }
    reader->cells = 0;
    reader->has_text = reader->fault != NULL; /* so that no later row clears it */
}

static void parse(Reader *reader, FILE *file)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    char line[LONGEST_LINE];
    while (reader->fault == NULL && fgets(line, sizeof line, file) != NULL) {
        size_t length = strlen(line);
        reader->place.line += reader->place.line < G_MAXINT;
        csv_parse(&parser, line, length, on_cell, on_row, reader);
        if (reader->fault == NULL && (length == 0 || parser.entry_pos >= LONGEST_LINE)) {
            pd_refuse_at(&reader->fault, reader->place,
                         "this is no row of a trace; is a quote left open?");
        }
    }
    csv_fini(&parser, on_cell, on_row, reader);
    csv_free(&parser);
    if (reader->fault == NULL && (ferror(file) || reader->width == 0)) {
        pd_refuse_at(&reader->fault, reader->place, "cannot read it: %s",
                     ferror(file) ? g_strerror(errno) : "it is empty");
    }
}

static bool replay(const char *folder, const char *name, const Column *columns, const PdSink *sink,
                   GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return errno == ENOENT ||
               pd_refuse_at(error, (PdPlace){path, 0}, "cannot read it: %s", g_strerror(errno));
    }
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    Reader reader = {.columns = columns, .sink = sink, .place = {path, 0}, .texts = texts};
    parse(&reader, file);
    fclose(file);
    if (reader.fault != NULL) {
        g_propagate_error(error, reader.fault);
    }
    return reader.fault == NULL;
}

bool pd_traces_replay(const char *folder, const PdSink *sink, GError **error)
{
    return (sink->step == NULL || replay(folder, "steps.csv", step_columns, sink, error)) &&
           (sink->event == NULL || replay(folder, "events.csv", event_columns, sink, error)) &&
           (sink->worker == NULL || replay(folder, "workers.csv", worker_columns, sink, error)) &&
           (sink->collective == NULL ||
            replay(folder, "collectives.csv", collective_columns, sink, error));
}
