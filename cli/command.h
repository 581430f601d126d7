/* A command's row, and the options that several commands share. */
#pragma once

#include "cli/arguments.h"

enum {
    CLI_EXIT_OK = 0,
    CLI_EXIT_FAILED = 1,
    CLI_EXIT_USAGE = 2,
};

typedef struct cli_command {
    const char *name, *usage;
    const char *summary;     /* One line. */
    const char *description; /* A paragraph. */
    const char *example;     /* Its arguments, in the folder above `samples`. */
    const char *page;        /* Of the manual. */

    const cli_option *own_options;        /* Up to one without a name. May be NULL. */
    const char *shared_options;           /* Their names, with blanks between. */
    bool takes_folder;                    /* As its first operand, in place of --project. */
    size_t least_operands, most_operands; /* Besides that. */

    /* Refuses options that do not go together. May be NULL. */
    cv_status (*check)(const cli_arguments *arguments, cv_error *err);
    int (*run)(cv_arena *arena, const cli_arguments *arguments); /* Returns the exit status. */
} cli_command;

typedef CV_LIST(const cli_option *) cli_options;

/* All that it takes: its own, then the shared ones, then --help and --version. */
cli_options cli_command_options(cv_arena *arena, const cli_command *command);

/* Checks of the shared options: those that go with --connect, and a server's certificate. */
cv_status cli_check_connection(const calcview_options *given, cv_error *err);
cv_status cli_check_certificate(const cli_arguments *arguments, cv_error *err);

/* For a command that only reads --db, and so should not create it. */
cv_status cli_check_stored(const cli_arguments *arguments, cv_error *err);

/* A mistyped --db beside --project would otherwise answer from the wrong rows, unnoticed. */
void cli_warn_of_new_database(const calcview_options *given);
