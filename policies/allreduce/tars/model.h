/* A model over 0/1 variables, which can be solved or written out. Variables count from 1, and a
 * negative literal is a variable's complement. */
#pragma once

#include <paddock/allreduce.h>

enum {
    ALWAYS = 1, /* the first variable is fixed at 1 */
    NEVER = -1,
    ANY_OF = -1 /* as a row's limit: at least one of its literals is 1 */
};

/* Its name is the letter and those indices that are not -1. */
typedef struct {
    char letter;
    int index[4];
} Variable;

typedef struct {
    int first, count; /* among the model's literals */
    int most;         /* of them may be 1; or ANY_OF */
} Row;

typedef struct {
    Variable *variable;
    Row *row;
    int *literal;
    int variables, rows, literals;
    int row_start; /* of the row being made */
} Model;

Model model_new(void);
void model_clear(Model *model);

int model_variable(Model *model, char letter, int a, int b, int c, int d);

/* Add literals to a row, and then end it in one of three ways. */
void model_term(Model *model, int literal);
void model_any(Model *model);
void model_at_most(Model *model, int most);
void model_exactly_one(Model *model);

void model_clause(Model *model, const int *literals, size_t count);
#define CLAUSE(model, ...)                                                                         \
    model_clause(model, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int))

/* The product of two literals. It is a new variable called `name`, unless one is a constant. */
int model_product(Model *model, int a, int b, Variable name);

/* Writes it in CPLEX's LP format, to minimise the variables whose letter is in `counted`. */
void model_write_lp(const Model *model, const char *counted, const PdSynthesisRequest *request);
