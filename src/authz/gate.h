/* An endpoint's tools on one site, grouped by the rules that guard them.
 *
 * A tool's route may take several courses, by its arguments and its caller. A
 * course passes the access checks once for each hop: the request itself, then
 * each internal redirect. A gate is a set of courses.
 *
 * Immutable once built, but for `disk`. */
#ifndef SZ_AUTHZ_GATE_H
#define SZ_AUTHZ_GATE_H

#include "authz/disk.h"
#include "authz/site.h"
#include "authz/variable.h"
#include "catalog/catalog.h"

/* The structs that are compared by their bytes have no padding. */

#define SZ_STEP_MAYBE 1U /* the section covers only some argument values */
/* httpd merges the sections of one kind among themselves first. */
#define SZ_STEP_STARTS_GROUP 2U

typedef struct {
    const sz_section *section;
    apr_size_t flags;
} sz_step;

typedef struct {
    const sz_condition *written;
    const sz_condition *pinned;
} sz_pin;

typedef struct {
    const char *method;
    int method_number;
    int edits_authorization; /* a module has changed that header */
    int is_subrequest;       /* told apart only where mod_oauth2 is loaded */
    int step_count;
    int pin_count;
    const sz_step *steps;
    const sz_pin *pins;
    /* Those that SetEnvIf reads and a tool or module changes; or NULL. */
    const apr_table_t *changed_headers;
    const char *uri; /* of one request that makes this hop */
} sz_hop;

/* The course is taken only when the caller meets the condition, or fails it. */
typedef struct {
    const sz_condition *condition;
    apr_size_t is_met;
} sz_premise;

typedef enum {
    SZ_ENDS_SERVED,
    SZ_ENDS_REFUSED,
    SZ_ENDS_UNKNOWN,
    SZ_ENDS_UNREAD /* at a .htaccess file that was not to be read */
} sz_ending;

typedef struct {
    int premise_count;
    int hop_count;
    const sz_premise *premises;
    const sz_hop *const *hops;
    sz_ending ending;   /* once every hop has admitted the request */
    const char *reason; /* unless it is served */
} sz_course;

/* A path value is odd if it starts a segment with a dot, or leaves one empty.
 * Nearly every site refuses some of those to everyone, which says nothing about
 * a caller. So they count only where they may pass and no other value does. */
typedef struct {
    const sz_course *const *courses;
    int course_count;
    int odd_count;         /* of further courses, which only odd values take */
    int needs_credentials; /* says the document */
    apr_size_t tool_count;
} sz_gate;

typedef struct {
    const sz_site *site;
    const sz_gate *items;
    apr_size_t count;
    const apr_uint32_t *gate_of; /* by tool id */
    const sz_hop *own_hop;       /* of the endpoint itself */

    /* All that the gates read of a caller, beside the address. */
    unsigned needs; /* SZ_NEEDS_OF_SECTION */
    int has_handler_guard;
    apr_table_t *headers;
    apr_table_t *tls_variables;

    int has_action; /* a handler may redirect, which a probe does not see */
    sz_variables variables;

    sz_disk disk;
} sz_gates;

typedef struct {
    const sz_site *site;
    const char *own_method;
    const char *own_path;
    const sz_catalog *catalog; /* NULL for none */
    int reads_htaccess;
} sz_gate_plan;

/* Reads the file system as the current user. */
sz_gates *sz_gates_build(const sz_gate_plan *plan, apr_pool_t *pool);

/* `methods` are AP_METHOD_BITs. */
static inline int sz_hop_is_among(const sz_hop *hop, apr_uint64_t methods)
{
    return (int)((methods >> hop->method_number) & 1);
}

/* The condition as it stands in this hop. */
static inline const sz_condition *sz_hop_pin(const sz_hop *hop,
                                             const sz_condition *condition)
{
    for (int i = 0; i < hop->pin_count; i++) {
        if (hop->pins[i].written == condition) {
            return hop->pins[i].pinned;
        }
    }
    return condition;
}

#endif
