#include "load/workload/shape_block.h"

#include "io/options.h"
#include "load/keys.h"

#include <kernels/mf_model.h>

/* GPT-2's and BERT's. */
enum {
    USUAL_HEAD_WIDTH = 64
};

typedef struct {
    int kind;
    PdNode *layers;
} ShapeKeys;

const PdOption pd_shape_keys[] = {
    PD_KEY_CHOICE(ShapeKeys, kind, "kind", PD_REQUIRED, "mlp|factorisation|transformer",
                  "mlp, factorisation or transformer"),
    {0},
};

const PdOption pd_mlp_keys[] = {
    PD_KEY_BLOCK(ShapeKeys, layers, "layers", PD_REQUIRED,
                 "Widths from inputs to classes, such as [784, 128, 10]"),
    {0},
};

const PdOption pd_factorisation_keys[] = {
    PD_KEY(PdShape, users, "users", COUNT, PD_UNSET, 1, 1e9, "The matrix's rows"),
    PD_KEY(PdShape, items, "items", COUNT, PD_UNSET, 1, 1e9, "Its columns"),
    PD_KEY(PdShape, rank, "rank", COUNT, PD_REQUIRED, 1, PK_MF_MAX_RANK, "Factors for each"),
    {0},
};

const PdOption pd_transformer_keys[] = {
    PD_KEY(PdTransformer, layers, "layers", COUNT, PD_REQUIRED, 1, 1e4, "The number of blocks"),
    PD_KEY(PdTransformer, hidden, "hidden", COUNT, PD_REQUIRED, 1, 1e6, "The model's width"),
    PD_KEY(PdTransformer, feed_forward, "feed_forward", COUNT, PD_UNSET, 1, 1e7,
           "The inner width of a block's MLP; by default 4 times `hidden`"),
    PD_KEY(PdTransformer, sequence, "sequence", COUNT, PD_REQUIRED, 1, 1e8, "Tokens in a sample"),
    PD_KEY(PdTransformer, vocabulary, "vocabulary", COUNT, PD_REQUIRED, 1, 1e8, "Distinct tokens"),
    PD_KEY_CHOICE(PdTransformer, precision, "precision", "mixed", "mixed|fp32|tf32|fp8",
                  "`mixed` has 16-bit products and activations; `fp8` has 8-bit weights' products"),
    PD_KEY(PdTransformer, heads, "heads", COUNT, PD_UNSET, 1, 1e6,
           "Of attention; by default one for every 64 of `hidden`"),
    PD_KEY_CHOICE(PdTransformer, attention, "attention", "fused", "fused|unfused",
                  "`unfused` writes every score to memory, and keeps it for the backward pass"),
    PD_KEY_FLAG(PdTransformer, causal, "causal", "true", "Whether a token sees only earlier ones"),
    {0},
};

static bool read_widths(const PdNode *list, pk_mlp_shape *mlp, GError **error)
{
    int count = pd_node_count(list);
    if (list->kind != PD_NODE_LIST || count < 2 || count > PK_MLP_MAX_LAYERS + 1) {
        return pd_refuse_at(error, list->place,
                            "'layers' must list 2 to %d widths from inputs to classes, like "
                            "[784, 128, 10]",
                            PK_MLP_MAX_LAYERS + 1);
    }
    mlp->layers = (uint32_t)count - 1;
    for (int i = 0; i < count; i++) {
        int width = 0;
        if (!pd_node_count_value(pd_node_at(list, i), "layers", 1, PK_MLP_MAX_WIDTH, &width,
                                 error)) {
            return false;
        }
        mlp->widths[i] = (uint32_t)width;
    }
    pk_error fault;
    return pk_mlp_check_shape(mlp, &fault) || pd_refuse_at(error, list->place, "%s", fault.message);
}

bool pd_shape_read(PdNode *map, PdShape *shape, GError **error)
{
    ShapeKeys keys = {0};
    if (!pd_node_expect(map, PD_NODE_MAP, "'shape'", error)) {
        return false;
    }
    PdNode *kind = pd_node_get(map, "kind");
    if (kind == NULL) {
        return pd_refuse_at(error, map->place, "'shape' needs a 'kind': %s", pd_shape_keys->help);
    }
    if (!pd_option_read(kind, pd_shape_keys, &keys.kind, error)) {
        return false;
    }
    shape->kind = (PdShapeKind)(PD_SHAPE_MLP + keys.kind);
    if (shape->kind == PD_SHAPE_MLP) {
        return pd_options_read_both(map, "an MLP", pd_shape_keys, &keys, pd_mlp_keys, &keys,
                                    error) &&
               read_widths(keys.layers, &shape->mlp, error);
    }
    if (shape->kind == PD_SHAPE_FACTORISATION) {
        return pd_options_read_both(map, "a factorisation", pd_shape_keys, &keys,
                                    pd_factorisation_keys, shape, error);
    }
    PdTransformer *model = &shape->transformer;
    if (!pd_options_read_both(map, "a transformer", pd_shape_keys, &keys, pd_transformer_keys,
                              model, error)) {
        return false;
    }
    model->feed_forward = model->feed_forward > 0 ? model->feed_forward : 4 * model->hidden;
    if (model->heads == 0) {
        model->heads = MAX(model->hidden / USUAL_HEAD_WIDTH, 1);
    } else if (model->hidden % model->heads != 0) {
        return pd_refuse_at(error, pd_node_get(map, "heads")->place,
                            "%d heads do not divide 'hidden', which is %d", model->heads,
                            model->hidden);
    }
    return true;
}
