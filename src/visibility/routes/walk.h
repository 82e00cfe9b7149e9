/* Follows a tool's route through a virtual host as httpd would, but on a
 * template and with no request. Wherever the arguments or the caller decide, it
 * makes a choice, and is run again for each other one. Private to the gate
 * builder; one thread at a time. */
#ifndef SZ_WALK_H
#define SZ_WALK_H

#include "visibility/routes/gate.h"

#define SZ_MAX_CHOICES 256

/* What the walks for one set of gates share. */
typedef struct {
    const sz_gate_plan *plan;
    const sz_vhost *vhost;
    sz_gates *gates;
    sz_reader reader; /* its pool is that of the gates */
    sz_expr_binder binder;
    apr_hash_t *checks;
    apr_hash_t *htaccess;   /* by directory and overrides */
    apr_hash_t *candidates; /* lists cut down for a family of templates */
    /* Changed before the first access check's checks, and before a later one's.
     */
    apr_table_t *edited_headers[2];
} sz_builder;

typedef struct {
    struct {
        int taken;
        int count;
    } items[SZ_MAX_CHOICES];
    int count;
    int next;
} sz_choices;

/* A branch that leaves the walk's own, which goes on without being run again.
 */
typedef struct {
    int premise_count; /* of the walk's */
    int check_count;
    const sz_expr *met; /* one more premise, or NULL */
    sz_ending ending;
    const char *reason;
} sz_exit;

/* One pass through httpd's phases. */
typedef struct {
    const char *method;
    const char *uri;
    const char *query;
    bool is_subrequest;

    const char *filename;
    const char *path_info;
    const char *walked_file;  /* `filename` before a section rewrote it */
    apr_filetype_e file_type; /* of that */
    bool is_proxied;
    const char *unknown_file; /* why `filename` is not known */
    const sz_mapping *alias;  /* that gave `filename` */
    allow_options_t options;
    const char *variant_of; /* a missing file that MultiViews may replace */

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
    apr_pool_t *pool;    /* of this one walk */
    bool has_odd_values; /* among the others: see sz_gate */
    bool takes_text;     /* in its path, so that some values are odd */
    const char *request_line;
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
    bool has_ended;
    sz_ending ending;
    const char *reason; /* lives as long as the gates */
} sz_walk;

/* walk.c */

/* `walk` needs its builder, tool, choices and pool. */
void sz_walk_run(sz_walk *walk);

/* The access check of the plan's own path, which no file or proxy stands
 * behind. */
const sz_access_check *sz_walk_own_path(sz_walk *walk);

/* Step to the next combination of choices; 0 after the last. */
bool sz_choices_advance(sz_choices *choices);

/* A number below `count`. */
int sz_walk_choose(sz_walk *walk, int count);

sz_coverage sz_walk_match(sz_walk *walk, const sz_pattern *pattern,
                          const char *template);

/* The same, with a choice where it is SZ_MAYBE. */
int sz_walk_matches(sz_walk *walk, const sz_pattern *pattern,
                    const char *template);

/* Whether the request meets a condition. */
int sz_walk_meets(sz_walk *walk, const sz_expr *condition);

/* End here for the requests that match and, unless it is NULL, meet a condition
 * that reads only the caller. The walk goes on for the others. */
void sz_walk_exit(sz_walk *walk, sz_coverage match, const sz_expr *condition,
                  sz_ending ending, const char *reason);

/* What it means that httpd answers with this status itself. */
sz_ending sz_walk_ending_of(const sz_walk *walk, int status);

/* The first ending stands. */
void sz_walk_end(sz_walk *walk, sz_ending ending, const char *reason);

/* Add a section to the pass: for certain, or if it covers `template`. Returns
 * whether it was added for certain. */
bool sz_walk_enter(sz_walk *walk, const sz_section *section);
bool sz_walk_try(sz_walk *walk, const sz_section *section,
                 const char *template);

typedef const sz_pattern *sz_pattern_getter(const void *item);

/* Those of a virtual host's long list that might match. */
const apr_array_header_t *sz_walk_narrow(sz_walk *walk,
                                         const apr_array_header_t *all,
                                         sz_pattern_getter *pattern_of,
                                         const char *template);

/* What the routing sections of a pass come to, and the state of RewriteEngine.
 * Lists are not merged. */
sz_routing sz_pass_routing(const sz_pass *pass, int *engine);

void sz_walk_start_pass(sz_walk *walk, const char *method, const char *uri,
                        bool is_subrequest);

/* walk_tool.c */

/* Start the first pass, with the tool's own request. */
void sz_walk_start_request(sz_walk *walk);

/* walk_translate.c */

void sz_walk_translate(sz_walk *walk);

/* The first that matches pass.uri, else NULL. */
const sz_mapping *sz_walk_find_mapping(sz_walk *walk,
                                       const apr_array_header_t *mappings);

/* End the walk at a Redirect, unless that is NULL. */
void sz_walk_redirect(sz_walk *walk, const sz_mapping *redirect);

const char *sz_walk_document_root(const sz_walk *walk);

/* walk_fixup.c */

/* Either starts the next pass or ends the walk. */
void sz_walk_fix_up(sz_walk *walk);

/* walk_files.c */

/* The <Directory>, .htaccess and <Files> sections of pass.filename. */
void sz_walk_files(sz_walk *walk);

/* What a path is; one with holes may be anything in its directory. */
sz_file_entry sz_walk_entry(sz_walk *walk, const char *path);

void sz_walk_merge_options(allow_options_t *options, const sz_section *section);

/* walk_rewrite.c */

typedef enum {
    SZ_REWROTE_NOTHING,
    SZ_REWROTE_PATH,
    SZ_REWROTE_URI, /* [PT] */
    SZ_REWROTE_PROXY
} sz_rewrote;

/* Apply rules to pass.filename. `last` is the one that changed it last. */
sz_rewrote sz_walk_rewrite(sz_walk *walk, const sz_rewrites *rewrites,
                           const sz_rewrite_rule **last);

/* access check.c */

/* The one access check that equals the pass. */
const sz_access_check *sz_access_check_of_pass(sz_walk *walk);

/* Note what a condition reads of the caller. */
void sz_builder_note_condition(sz_builder *builder, const sz_expr *condition);

void sz_builder_note_edits(sz_builder *builder, const sz_section *section);

sz_request_shape sz_walk_shape(const sz_walk *walk);

#endif
