/* What a node is made of. Only cluster/ includes this. */
#pragma once

#include "cluster/cluster.h"
#include "cluster/links.h"
#include "cluster/outlook.h"

struct cv_cluster {
    cv_nodes nodes; /* First, so that its functions find the rest. */
    cv_cluster_options options;
    cv_node_record self;
    cv_database *database;
    cv_outlook *outlook;
    cv_node_links *links;
    struct cv_coordinator *coordinator;

    /* For the thread that leads or follows. */
    pthread_t thread;
    cv_ledger ledger;
    cv_log_position position; /* Up to which it has followed. */
    int64_t shedding_due_ns;
    bool needs_renewal; /* See cv_database_follow. */
};

static inline cv_cluster *cv_cluster_of(cv_nodes *nodes) {
    return (cv_cluster *)nodes;
}

CV_PRINTF(3)
void cv_cluster_log(const cv_cluster *cluster, bool is_warning, const char *format, ...);

/* Brings the database to the position. */
cv_status cv_cluster_advance(cv_cluster *cluster, cv_log_position position, cv_arena *scratch,
                             cv_error *err);
cv_status cv_cluster_read_configuration(cv_cluster *cluster, bool reconfigure, cv_arena *scratch,
                                        cv_error *err);

/* Frees memory that is no longer needed. It is quick. */
void cv_cluster_tidy(cv_cluster *cluster);

/* follower.c: follows the node for as long as it grants leases, or until this one stops. */
cv_status cv_cluster_follow(cv_cluster *cluster, const cv_node_record *coordinator, cv_arena *arena,
                            cv_error *err);
