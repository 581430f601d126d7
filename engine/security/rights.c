#include "engine/security/rights.h"

#include "syntax/security.h"

const char *cv_rights_schema_of(const cv_entry *object) {
    return object->schema          ? object->schema
           : object->stated_schema ? object->stated_schema
                                   : CV_DEFAULT_SCHEMA;
}

const cv_entry *cv_principal_find(const cv_state *state, const char *name) {
    return cv_state_find(state, CV_ENTRY_PRINCIPAL, CV_SYSTEM_SCHEMA, name);
}

bool cv_user_exists(const cv_state *state, const char *name) {
    const cv_entry *principal = cv_principal_find(state, name);
    return principal && principal->definition[0];
}

static const char *name_of(cv_arena *arena, cv_right right) {
    return cv_sprintf(arena, "%s %zu %s.%s", right.action, strlen(right.schema), right.schema,
                      right.name);
}

cv_right cv_grant_right(const cv_entry *grant) {
    const char **parts = grant->column_names.items;
    return (cv_right){parts[0], parts[1], parts[2]};
}

cv_entry *cv_grant_new(cv_arena *holder, cv_budget *budget, const char *grantee, cv_right right) {
    cv_entry *grant = cv_entry_new(holder, budget, CV_ENTRY_GRANT, grantee, name_of(holder, right));
    const char *parts[] = {right.action, right.schema, right.name};
    for (size_t i = 0; i < CV_COUNT_OF(parts); i++)
        CV_PUSH(grant->home->arena, grant->column_names, cv_strdup(grant->home->arena, parts[i]));
    grant->definition = "";
    return grant;
}

const cv_entry *cv_grant_find(cv_arena *arena, const cv_state *state, const char *grantee,
                              cv_right right) {
    return cv_state_find(state, CV_ENTRY_GRANT, grantee, name_of(arena, right));
}

/* The user, everyone, and the roles that these reach, each once. */
static cv_names guises_of(cv_arena *arena, const cv_state *state, const char *user) {
    cv_names guises = {0};
    cv_map seen = {0};
    CV_PUSH(arena, guises, user);
    CV_PUSH(arena, guises, CV_EVERYONE);
    for (size_t i = 0; i < guises.count; i++) {
        CV_EACH (entry, state->entries) {
            if ((*entry)->kind != CV_ENTRY_GRANT || strcmp((*entry)->schema, guises.items[i]) != 0)
                continue;
            cv_right right = cv_grant_right(*entry);
            if (strcmp(right.action, CV_RIGHT_OF_ROLE) == 0 && !cv_map_get(&seen, right.name)) {
                cv_map_put(arena, &seen, right.name, *entry);
                CV_PUSH(arena, guises, right.name);
            }
        }
    }
    return guises;
}

bool cv_holds_right(cv_arena *arena, const cv_state *state, const char *user, cv_right right) {
    cv_names guises = guises_of(arena, state, user);
    CV_EACH (guise, guises)
        if (cv_grant_find(arena, state, *guise, right) ||
            cv_grant_find(arena, state, *guise, (cv_right){right.action, right.schema, ""}))
            return true;
    return false;
}

static bool lacks_any(const cv_state *state, const cv_state *other, cv_entry_kind kind) {
    CV_EACH (entry, other->entries)
        if ((*entry)->kind == kind &&
            cv_state_find(state, kind, (*entry)->schema, (*entry)->name) != *entry)
            return true;
    return false;
}

/* A new privilege may be a filter. */
bool cv_rights_have_shrunk(const cv_state *earlier, const cv_state *later) {
    return earlier->catalog != later->catalog && (lacks_any(later, earlier, CV_ENTRY_GRANT) ||
                                                  lacks_any(later, earlier, CV_ENTRY_PRIVILEGE) ||
                                                  lacks_any(earlier, later, CV_ENTRY_PRIVILEGE));
}

static bool depends_on(const cv_entry *grant, const cv_entry *gone) {
    cv_right right = cv_grant_right(grant);
    bool names_it = strcmp(right.name, gone->name) == 0;
    if (gone->kind == CV_ENTRY_PRINCIPAL)
        return strcmp(grant->schema, gone->name) == 0 || strcmp(right.schema, gone->name) == 0 ||
               (names_it && strcmp(right.action, CV_RIGHT_OF_ROLE) == 0);
    if (gone->kind == CV_ENTRY_SCHEMA)
        return !right.name[0] && strcmp(right.schema, gone->name) == 0;
    if (gone->kind == CV_ENTRY_PRIVILEGE)
        return names_it && strcmp(right.action, CV_RIGHT_OF_PRIVILEGE) == 0;
    return cv_entry_namespace(gone->kind) == CV_ENTRY_TABLE && names_it &&
           strcmp(right.schema, cv_rights_schema_of(gone)) == 0;
}

static bool loses_name(const cv_object_change *change) {
    return change->before &&
           (!change->after || strcmp(change->before->name, change->after->name) != 0 ||
            strcmp(change->before->schema, change->after->schema) != 0);
}

/* A grant on a renamed object goes with it to the new name. */
static const cv_entry *grant_after(cv_arena *arena, const cv_entry *grant, const cv_entry *object) {
    if (!object)
        return NULL;
    cv_right right = {cv_grant_right(grant).action, cv_rights_schema_of(object), object->name};
    return cv_grant_new(arena, NULL, grant->schema, right);
}

void cv_revoke_with_drops(const cv_state *state, cv_commit *commit) {
    size_t count = commit->objects.count;
    cv_entries grants = cv_state_entries_like(state, CV_ENTRY_GRANT);
    CV_EACH (grant, grants) {
        for (size_t i = 0; i < count; i++) {
            const cv_object_change *change = &commit->objects.items[i];
            if (change->before == *grant)
                break;
            if (loses_name(change) && depends_on(*grant, change->before)) {
                cv_commit_replace(commit, *grant,
                                  grant_after(commit->arena, *grant, change->after));
                break;
            }
        }
    }
}

static const char *name_for_rights(cv_arena *arena, const cv_entry *object) {
    return object->kind == CV_ENTRY_PRIVILEGE
               ? object->name
               : cv_sprintf(arena, "%s\n%s", cv_rights_schema_of(object), object->name);
}

static cv_entries grantable_in(cv_arena *arena, cv_mount *mount) {
    cv_entries objects = {0};
    cv_mount_list(mount, arena, &objects);
    cv_analytic_privileges privileges = cv_mount_privileges(mount);
    CV_EACH (privilege, privileges) {
        cv_entry named = {.kind = CV_ENTRY_PRIVILEGE, .name = privilege->name};
        CV_PUSH(arena, objects, cv_copy_bytes(arena, &named, sizeof named));
    }
    return objects;
}

void cv_revoke_with_project(const cv_state *state, cv_mount *earlier, cv_commit *commit) {
    cv_arena *arena = commit->arena;
    const cv_entries staying[] = {grantable_in(arena, state->mount),
                                  cv_state_entries_like(state, CV_ENTRY_TABLE),
                                  cv_state_entries_like(state, CV_ENTRY_PRIVILEGE)};
    cv_map stays = {0};
    for (size_t i = 0; i < CV_COUNT_OF(staying); i++)
        CV_EACH (object, staying[i])
            cv_map_put(arena, &stays, name_for_rights(arena, *object), *object);
    cv_commit drops = {.arena = arena};
    cv_entries objects = grantable_in(arena, earlier);
    CV_EACH (object, objects)
        if (!cv_map_get(&stays, name_for_rights(arena, *object)))
            CV_PUSH(arena, drops.objects, {.before = *object});
    size_t count = drops.objects.count;
    cv_revoke_with_drops(state, &drops);
    for (size_t i = count; i < drops.objects.count; i++)
        cv_commit_replace(commit, drops.objects.items[i].before, NULL);
}
