/* Who holds which right. Users, roles and grants are entries of the catalog, so they are published
 * and stored as tables are.
 *
 * A principal is in schema SYS, and its definition is its password's verifier, or empty for a role.
 * A grant's schema is its grantee, and its column_names are the three parts of its cv_right. */
#pragma once

#include "engine/commit/commit.h"

#define CV_EVERYONE "PUBLIC"

/* `name` is empty for a whole schema, and `schema` for a role or structured privilege. */
typedef struct cv_right {
    const char *action, *schema, *name;
} cv_right;

/* The schema under which rights on the object are granted. */
const char *cv_rights_schema_of(const cv_entry *object);

/* NULL if there is none. */
const cv_entry *cv_principal_find(const cv_state *state, const char *name);
bool cv_user_exists(const cv_state *state, const char *name);

cv_entry *cv_grant_new(cv_arena *holder, cv_budget *budget, const char *grantee, cv_right right);
cv_right cv_grant_right(const cv_entry *grant);
const cv_entry *cv_grant_find(cv_arena *arena, const cv_state *state, const char *grantee,
                              cv_right right);

/* Directly, through roles, or as everyone does. A right on a schema covers its objects. */
bool cv_holds_right(cv_arena *arena, const cv_state *state, const char *user, cv_right right);

/* Whether the later state's grants and privileges may allow anyone less than the earlier one's. */
bool cv_rights_have_shrunk(const cv_state *earlier, const cv_state *later);

/* Adds to a commit the end of all grants on, or to, what it drops, and moves those on what it
 * renames. Otherwise they would pass to the next object of that name. */
void cv_revoke_with_drops(const cv_state *state, cv_commit *commit);

/* The same for the objects of an earlier project that the state no longer has. */
void cv_revoke_with_project(const cv_state *state, cv_mount *earlier, cv_commit *commit);
