/* What the formats of ratings share: their comments, and the rating in a row. */
#pragma once

#include "io/rows.h"
#include "io/totals.h"
#include "load/data/rating_lines.h"

enum {
    PD_COLUMN_USER,
    PD_COLUMN_ITEM,
    PD_COLUMN_RATING,
    PD_RATING_COLUMNS
};

typedef struct {
    PdRows *rows;
    int column[PD_RATING_COLUMNS];
    int width; /* the cells of the header, or else of the first rating */
    bool has_header;
    int ratings;
    int comma_line, point_line; /* the first with a rating like 1,234, and like 1.234 */
    bool has_decimal_comma;
    PdColumnSum sum;       /* of the ratings so far */
    unsigned totals_words; /* those that the lines so far have had */
    const char *total;     /* interned: the cell that makes the latest rating look like a total */
    int total_line;
    PdRatingSink *sink;
    void *context;
} PdRatingReader;

/* Whether the line in hand is a comment. Among ratings, "#12" starts an id. */
bool pd_rating_is_comment(const PdRatingReader *reader);

/* Moves to the next row that is neither empty nor a comment. */
bool pd_rating_advance(PdRatingReader *reader);

/* Gives the sink the rating in the row in hand. */
bool pd_rating_hand_over(PdRatingReader *reader, float *value, GError **error);

/* At the end: refuses a mark before three digits, unless it is the file's decimal mark. */
bool pd_rating_check_marks(const PdRatingReader *reader, GError **error);

/* At the end: refuses a last line that is a total of the others. */
bool pd_rating_check_total(const PdRatingReader *reader, GError **error);
