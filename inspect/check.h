/* Finds what is wrong in the files of a project. */
#pragma once

#include "engine/connection.h"
#include "inspect/findings.h"

typedef CV_LIST(cv_findings *) cv_findings_list;

typedef struct cv_check_report {
    cv_findings_list views;  /* All of them, in the order of their paths. */
    cv_findings_list others; /* The other objects and files that have a problem. */
    size_t object_count;
} cv_check_report;

/* The database must have a project, whose CSV files are read unless it is mounted without rows.
 * The report borrows from it. Call it inside cv_guard. */
cv_check_report cv_check_project(cv_arena *arena, cv_connection *connection);
