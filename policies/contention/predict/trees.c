#include "contention/predict/trees.h"

#include <stdio.h>
#include <string.h>

/* XGBoost writes its parameters as strings. */
static bool spells(const char *text, size_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", number);
    return strcmp(text, digits) == 0;
}

/* Anything that is absent or negative reads as more than any count. */
static size_t index_at(const json_t *list, size_t place)
{
    const json_t *item = json_array_get(list, place);
    return json_is_integer(item) ? (size_t)json_integer_value(item) : (size_t)-2;
}

typedef struct {
    json_t *left, *right, *parent, *input, *type;
} Nodes;

static bool is_node(const Nodes *nodes, size_t node, size_t width)
{
    if (node > 0 && index_at(nodes->parent, node) >= node) {
        return false;
    }
    size_t left = index_at(nodes->left, node);
    bool is_leaf = left == (size_t)-1;
    return is_leaf ||
           (left > node && left < json_array_size(nodes->left) - 1 &&
            index_at(nodes->right, node) == left + 1 && index_at(nodes->parent, left) == node &&
            index_at(nodes->parent, left + 1) == node && index_at(nodes->input, node) < width);
}

static bool is_tree(json_t *tree, size_t id, size_t width)
{
    Nodes nodes;
    json_int_t own_id = 0;
    const char *count = NULL;
    const char *leaf_size = NULL;
    bool is_sound =
        json_unpack(tree, "{sI so so so so so s[!] s{ss ss}}", "id", &own_id, "left_children",
                    &nodes.left, "right_children", &nodes.right, "parents", &nodes.parent,
                    "split_indices", &nodes.input, "split_type", &nodes.type, "categories_nodes",
                    "tree_param", "num_nodes", &count, "size_leaf_vector", &leaf_size) == 0 &&
        (size_t)own_id == id && spells(count, json_array_size(nodes.left)) &&
        (spells(leaf_size, 0) || spells(leaf_size, 1));
    for (size_t node = 0; is_sound && node < json_array_size(nodes.left); node++) {
        is_sound = index_at(nodes.type, node) == 0 && is_node(&nodes, node, width);
    }
    return is_sound;
}

static bool is_one_round(json_t *booster, size_t width)
{
    const char *name = NULL;
    const char *count = NULL;
    const char *parallel = NULL;
    json_t *trees = NULL;
    json_t *outputs = NULL;
    bool is_sound = json_unpack(booster, "{ss s{s{ss ss} so so}}", "name", &name, "model",
                                "gbtree_model_param", "num_trees", &count, "num_parallel_tree",
                                &parallel, "trees", &trees, "tree_info", &outputs) == 0 &&
                    strcmp(name, "gbtree") == 0 && spells(count, json_array_size(trees)) &&
                    strcmp(parallel, count) == 0;
    for (size_t i = 0; is_sound && i < json_array_size(trees); i++) {
        is_sound = index_at(outputs, i) == 0 && is_tree(json_array_get(trees, i), i, width);
    }
    return is_sound;
}

bool trees_are_sound(const json_t *text, size_t width)
{
    /* XGBoost takes any other start for one of its binary formats. */
    if (!json_is_string(text) || strncmp(json_string_value(text), "{\"", 2) != 0) {
        return false;
    }
    json_auto_t *model =
        json_loadb(json_string_value(text), json_string_length(text), JSON_REJECT_DUPLICATES, NULL);
    json_t *booster = NULL;
    const char *objective = NULL;
    const char *inputs = NULL;
    const char *classes = NULL;
    const char *targets = NULL;
    return json_unpack(model, "{s{so s[!] s{ss} s{ss ss ss}}}", "learner", "gradient_booster",
                       &booster, "feature_names", "objective", "name", &objective,
                       "learner_model_param", "num_feature", &inputs, "num_class", &classes,
                       "num_target", &targets) == 0 &&
           strcmp(objective, "reg:squarederror") == 0 && spells(inputs, width) &&
           spells(classes, 0) && spells(targets, 1) && is_one_round(booster, width);
}
