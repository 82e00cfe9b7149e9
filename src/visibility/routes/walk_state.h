/* A walk follows a tool's route through a virtual host as httpd would, but on a
 * template and with no request. Wherever the arguments or the caller decide, it
 * makes a choice, and is run again for each other one. This is what the phases
 * of a walk share. One thread at a time. */
#ifndef SZ_WALK_STATE_H
#define SZ_WALK_STATE_H

#include "visibility/routes/gate.h"

#define SZ_MAX_CHOICES 256
#define SZ_SAMPLE_COUNT 2

/* What the walks for one set of gates share. */
typedef struct {
    const sz_gate_plan *plan;
    const sz_vhost *vhost;
    sz_gates *gates;
    sz_reader reader; /* its pool is that of the gates */
    sz_expr_binder binder;
    apr_hash_t *checks;
    apr_hash_t *htaccess;     /* by directory and overrides */
    apr_hash_t *candidates;   /* lists cut down for a family of templates */
    apr_hash_t *caller_tests; /* joined RewriteConds, by their clauses */
    /* Those changed before the first access check, and before a later one. */
    apr_table_t *edited_headers[2];
    apr_int64_t steps_left; /* of the budget; a step is about one match */
} sz_builder;

typedef struct {
    struct {
        int taken;
        int count;
    } items[SZ_MAX_CHOICES];
    int count;
    int next;
} sz_choices;

/* One pass through httpd's phases. */
typedef struct {
    const char *method;
    const char *uri;
    const char *query;
    const char *request_line;
    bool is_subrequest;

    const char *document_root;
    const char *filename;
    const char *path_info;
    const char *walked_file;  /* `filename` before a section rewrote it */
    apr_filetype_e file_type; /* of that */
    bool is_proxied;
    const char *unknown_file; /* why `filename` is not known */
    const sz_mapping *alias;  /* that gave `filename` */
    bool may_have_handler;    /* from that, or from a RewriteRule */
    bool has_forced_handler;  /* by an [H=] that applied */
    allow_options_t options;
    const char *variant; /* the name that MultiViews takes for a missing file */
    bool is_variant;     /* the look-up of that name */

    apr_array_header_t *steps;   /* of sz_step */
    apr_array_header_t *routers; /* of sz_section *: those that route */
    bool starts_group;
} sz_pass;

/* httpd's last walk through the directories. A later pass that stays in
 * `directory` keeps its sections, although they were chosen for `filename`. */
typedef struct {
    const char *directory;
    const char *filename;
    bool enters_file; /* as though it were a directory */
} sz_directory_walk;

typedef struct {
    sz_builder *builder;
    const sz_tool *tool;
    sz_choices *choices;
    apr_pool_t *pool;      /* of this one walk */
    bool takes_odd_values; /* among the others: see sz_gate */
    bool skipped_odd_values;
    /* Of const char *: real values for its holes, by their index. */
    apr_array_header_t *samples[SZ_SAMPLE_COUNT];
    const char *encoded_path;  /* of the request line */
    const char *encoded_query; /* the same, with its "?" */
    apr_array_header_t *uris;  /* of const char *: all that it has had */
    apr_table_t *env;
    bool rewriting_ended;
    bool edits_authorization;
    int pass_count; /* before this one */
    sz_pass pass;
    sz_directory_walk directory_walk;

    /* The branch so far. */
    apr_array_header_t *premises; /* of sz_premise */
    apr_array_header_t *checks;   /* of sz_access_check * */
    apr_array_header_t *exits;    /* of sz_exit */
    bool has_guessed;             /* so that no request may take this branch */
    bool is_stopped; /* by a RewriteRule or Redirect, for every caller */
    bool has_ended;
    sz_ending ending;
    const char *reason; /* lives as long as the gates */
} sz_walk;

#endif
