#include "runtime/operators/join_bounds.h"

#include "compiler/plan/walk.h"
#include "expr/walk.h"

/* With fewer rows of one key, trying them all is quicker than sorting them. */
enum {
    SORTED_FROM_CHAIN = 4,
    COMPUTED_FROM_CHAIN = 32,
};

typedef struct limit {
    const cv_expr *comparison;
    bool null_passes[2]; /* By operand. */
} limit;

/* A comparison, or an OR of one with tests of it or of its operands for NULL. */
static bool as_limit(const cv_expr *condition, limit *out) {
    *out = (limit){.comparison = condition};
    size_t choices = condition->kind == CV_EXPR_OR ? condition->arg_count : 0;
    for (size_t i = 0; i < choices; i++)
        if (condition->args[i]->kind == CV_EXPR_COMPARE)
            out->comparison = condition->args[i];
    const cv_expr *comparison = out->comparison;
    if (comparison->kind != CV_EXPR_COMPARE || comparison->is_volatile ||
        comparison->comparison == CV_NOT_EQUAL || comparison->comparison == CV_SAME)
        return false;
    for (size_t i = 0; i < choices; i++) {
        const cv_expr *choice = condition->args[i];
        bool is_understood = choice == comparison;
        for (size_t side = 0; side < 2; side++)
            if (cv_expr_tests_null_of(choice, comparison) ||
                cv_expr_tests_null_of(choice, comparison->args[side]))
                is_understood = out->null_passes[side] = true;
        if (!is_understood)
            return false;
    }
    return true;
}

static bool is_between_columns(const cv_expr *condition) {
    return cv_expr_is_inequality(condition) && condition->args[0]->kind == CV_EXPR_COLUMN &&
           condition->args[1]->kind == CV_EXPR_COLUMN;
}

typedef struct finder {
    cv_run *run;
    const cv_stream *left;
    cv_stream right;
    const cv_vector *gathered;
    cv_band *band;
} finder;

static void add_bound(const finder *self, limit found, size_t right_side, bool reversed) {
    cv_band *band = self->band;
    if (band->bound_count == 2 || (band->bound_count && band->bounds[0].reversed == reversed))
        return;
    const cv_expr *right = found.comparison->args[right_side];
    const cv_expr *left = found.comparison->args[!right_side];
    cv_band_bound *bound = &band->bounds[band->bound_count++];
    *bound = (cv_band_bound){
        {cv_stream_program(self->run, &self->right, right), found.null_passes[right_side]},
        {cv_stream_program(self->run, self->left, left), found.null_passes[!right_side]},
        .reversed = reversed};
    if (right->kind == CV_EXPR_COLUMN && cv_type_rep(right->type) == CV_REP_TEXT)
        bound->common_start = cv_band_common_start(
            self->gathered[cv_columns_find(self->right.columns, right->column)], self->right.rows);
}

static void add_bounds(const finder *self, limit found) {
    cv_comparison comparison = found.comparison->comparison;
    bool less = comparison == CV_LESS || comparison == CV_LESS_OR_EQUAL;
    size_t left_side;
    if (!cv_expr_compares_sides(found.comparison, self->left->columns, self->right.columns,
                                &left_side))
        return;
    if (comparison != CV_EQUAL) {
        add_bound(self, found, !left_side, less != left_side);
    } else if (self->band->bound_count < 2) {
        self->band->bound_count = 0;
        add_bound(self, found, !left_side, false);
        add_bound(self, found, !left_side, true);
    }
}

void cv_join_find_bounds(cv_run *run, cv_exprs conditions, const cv_stream *left,
                         cv_columns gathered, const cv_relation *right, const cv_join_table *table,
                         cv_band *band) {
    if (table->longest_chain < SORTED_FROM_CHAIN || left->rows < SORTED_FROM_CHAIN ||
        run->options.general_only)
        return;
    bool are_many = CV_MIN(table->mean_chain, left->rows) >= COMPUTED_FROM_CHAIN;
    finder self = {run,
                   left,
                   {gathered, right->shapes, right->rows, .rows = right->rows},
                   right->vectors,
                   band};
    CV_EACH (condition, conditions) {
        limit found;
        if ((are_many || is_between_columns(*condition)) && as_limit(*condition, &found))
            add_bounds(&self, found);
    }
}
