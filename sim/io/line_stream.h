/* Takes an open file a line at a time, in constant memory. A line ends with LF, or with any number
 * of CRs and perhaps an LF, as in io/text.h. */
#pragma once

#include "io/text.h"

typedef struct {
    FILE *file;
    char *buffer;
    char *next, *end;    /* what is read but not yet taken; a zero follows it */
    bool has_returns;    /* the buffer has a CR */
    bool follows_return; /* the last line stopped at a CR, so more of its end may come */
} PdLineStream;

/* Takes ownership of `file`. */
PdLineStream pd_line_stream_new(FILE *file);
void pd_line_stream_clear(PdLineStream *stream);

typedef struct {
    char *text;    /* without its end; it may be changed, and lasts until the stream moves */
    size_t length; /* past PD_LONGEST_LINE, the line is cut and the stream is of no more use */
    bool has_zero_byte;
} PdLine;

/* False at the end of the file, and if reading fails, which ferror tells. */
bool pd_line_stream_next(PdLineStream *stream, PdLine *line);

/* Where the next line starts, in a file that can seek. */
typedef struct {
    long offset;
    bool follows_return;
} PdLineMark;

PdLineMark pd_line_stream_mark(const PdLineStream *stream);
void pd_line_stream_return(PdLineStream *stream, PdLineMark mark);
