/* One configuration section, as far as it bears on who may use a route. Those
 * of the server's files are read in check_config, those of a .htaccess file
 * with the gates that need it. Immutable once read.
 *
 * Registering other modules' directives would make them legal without their
 * owners, and change <IfDirective>. Instead each section gets a mark as its
 * last line, which pairs its text with the configuration that httpd made of it.
 */
#ifndef SZ_SECTION_H
#define SZ_SECTION_H

#include "httpd.h"
#include "http_config.h"
#include "http_core.h"

#include "visibility/sections/access.h"
#include "visibility/sections/routing.h"

struct sz_section {
    const ap_directive_t *head; /* NULL for the main server or a .htaccess */
    const ap_directive_t *body;
    ap_conf_vector_t *vector;
    cmd_parms cmd; /* as it was inside the section */
    bool is_root;  /* the lines of a server that are outside any section */
    bool in_htaccess;
    bool is_read;

    const char *line;          /* "file:line: <Location /x>" */
    const sz_pattern *pattern; /* of the paths that it covers */
    const sz_expr *condition;  /* of an <If> or <ElseIf> */
    bool is_else;

    /* Of sz_section *; NULL when none bears on access or routing. */
    apr_array_header_t *files;
    apr_array_header_t *ifs;
    /* Of const sz_expr *: its own, its policies' and its <If>s'. */
    apr_array_header_t *conditions;
    apr_array_header_t *used; /* of sz_section *: policies and aliases */

    sz_access access;
    sz_routing routing;
};

struct sz_reader {
    apr_pool_t *pool;
    apr_pool_t *scratch_pool;
    apr_hash_t *owners; /* of directives, by name */
};

sz_reader sz_reader_make(apr_pool_t *pool, apr_pool_t *scratch_pool);

/* Before httpd processes ap_conftree. It leaves alone a tree in which no
 * SetHandler names this module. */
void sz_sections_mark(apr_pool_t *pconf);

/* The next five give a section that sz_section_read() has yet to read. */

sz_section *sz_section_of(sz_reader *reader, ap_conf_vector_t *vector);

/* The one that `head` opens; NULL if httpd skipped it. */
sz_section *sz_section_at(sz_reader *reader, const ap_directive_t *head);

/* The lines outside every section of the main server. */
sz_section *sz_section_of_main_server(sz_reader *reader, server_rec *server);

/* Stands for a virtual host that is in no configuration file. */
sz_section *sz_section_of_textless_host(sz_reader *reader, server_rec *server);

/* Parses a .htaccess file under the limits in `cmd`, into reader->pool, as
 * ap_parse_htaccess() does. NULL when httpd would refuse it. */
sz_section *sz_section_of_htaccess(sz_reader *reader, cmd_parms *cmd);

/* The policy that a guard names at `index`. */
const sz_section *sz_section_of_policy(const sz_guard *guard, int index);

/* Whether it can change who gets in, and whether where a request goes. */
bool sz_section_guards(const sz_section *section);
bool sz_section_routes(const sz_section *section);

/* The rest is for the readers of a section's parts. */

/* <If>, <ElseIf> or <Else>. */
bool sz_opens_if(const ap_directive_t *directive);

/* <Location>, <Directory>, <Files>, <Proxy>, or a Match form. */
bool sz_opens_path_section(const ap_directive_t *directive);

/* What a section of the core covers; `plain` is for a path without wildcards.
 */
const sz_pattern *sz_section_core_pattern(const core_dir_config *core,
                                          sz_pattern_kind plain,
                                          apr_pool_t *pool);

const sz_section *sz_section_of_alias(const char *name);

/* False for a line of a .htaccess that httpd skips. */
bool sz_section_obeys(const sz_section *section,
                      const ap_directive_t *directive);

void sz_section_add_condition(sz_section *section, const sz_expr *condition);

/* Notes that `section` relies on a policy or an alias, and returns that. It may
 * not be read yet. */
const sz_section *sz_section_use(sz_reader *reader, sz_section *section,
                                 ap_conf_vector_t *vector);
void sz_section_use_guard(sz_reader *reader, sz_section *section,
                          const sz_guard *guard);

/* The source name of the module that owns a directive: "mod_alias.c". */
const char *sz_reader_owner(sz_reader *reader, const ap_directive_t *directive);

extern const command_rec sz_section_directives[];

#endif
