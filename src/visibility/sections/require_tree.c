#include "visibility/sections/require_tree.h"

#include "http_protocol.h"

#include "visibility/sections/section.h"

/* mod_authz_core withholds this bit inside its containers. */
#define LAST_METHOD ((apr_uint64_t)1 << (METHODS - 1))

typedef struct {
    sz_reader *reader;
    sz_section *section;
} reading;

static void append(sz_require_tree *container, sz_require_tree *rules)
{
    sz_require_tree **end = &container->first;

    while (*end) {
        end = &(*end)->next;
    }
    *end = rules;
}

static apr_uint64_t methods_of(const ap_directive_t *limit, apr_pool_t *pool)
{
    const char *names = sz_container_args(limit, pool);
    apr_uint64_t methods = 0;

    while (*names) {
        methods |= (apr_uint64_t)1
                   << ap_method_number_of(ap_getword_conf(pool, &names));
    }
    return sz_directive_is(limit, "<Limit") ? methods : ~methods;
}

/* As add_authz_provider() of mod_authz_core. */
static void read_line(const reading *in, const ap_directive_t *directive,
                      sz_require_tree *container, apr_uint64_t methods)
{
    sz_require_tree *rule = apr_pcalloc(in->reader->pool, sizeof(*rule));
    const char *rest = directive->args;

    rule->negated =
        ap_cstr_casecmp(ap_getword_conf(in->reader->scratch_pool, &rest), "not")
        == 0;
    rule->leaf = sz_require_line_read(in->reader, in->section, directive,
                                      rule->negated ? rest : directive->args);
    rule->methods = methods;
    container->methods |= methods;
    append(container, rule);
}

static void read_body(const reading *in, const ap_directive_t *first,
                      sz_require_tree *container, apr_uint64_t methods);

/* As add_authz_section(), which lifts the members of a container into an outer
 * one of the same kind. */
static void read_container(const reading *in, const ap_directive_t *directive,
                           sz_require_tree *outer, apr_uint64_t methods)
{
    sz_require_tree *rule = apr_pcalloc(in->reader->pool, sizeof(*rule));

    rule->needs_all = sz_directive_is(directive, "<RequireAll");
    rule->negated = sz_directive_is(directive, "<RequireNone");
    read_body(in, directive->first_child, rule, methods & ~LAST_METHOD);
    outer->methods |= rule->methods;
    append(outer, !rule->negated && rule->needs_all == outer->needs_all
                      ? rule->first
                      : rule);
}

static void read_body(const reading *in, const ap_directive_t *first,
                      sz_require_tree *container, apr_uint64_t methods)
{
    for (const ap_directive_t *at = first; at; at = at->next) {
        if (!sz_section_obeys(in->section, at)) {
            continue;
        }
        if (sz_directive_is(at, "Require")) {
            read_line(in, at, container, methods);
        }
        else if (sz_directive_starts(at, "<Require")) {
            read_container(in, at, container, methods);
        }
        else if (sz_directive_starts(at, "<Limit")) {
            read_body(in, at->first_child, container,
                      methods & methods_of(at, in->reader->scratch_pool));
        }
    }
}

/* As authz_core_check_section(), which at start-up replaces a <RequireNone> by
 * its members, each negated. That changes the result where a <Limit> leaves a
 * member out. */
static void dissolve_negations(sz_require_tree *container)
{
    for (sz_require_tree **link = &container->first; *link;
         link = &(*link)->next) {
        sz_require_tree *rule = *link;

        dissolve_negations(rule);
        if (!rule->first || !rule->negated
            || rule->needs_all == container->needs_all) {
            continue;
        }
        *link = rule->first;
        for (;; link = &(*link)->next) {
            (*link)->negated = !(*link)->negated;
            (*link)->is_from_none = true;
            if (!(*link)->next) {
                break;
            }
        }
        (*link)->next = rule->next;
    }
}

sz_require_tree *sz_require_tree_of(const sz_require_line *leaf,
                                    apr_pool_t *pool)
{
    sz_require_tree *rule = apr_palloc(pool, sizeof(*rule));

    *rule = (sz_require_tree){.leaf = leaf, .methods = ~(apr_uint64_t)0};
    return rule;
}

sz_require_tree *sz_require_tree_read(sz_reader *reader, sz_section *section)
{
    sz_require_tree any = {0};

    read_body(&(reading){reader, section}, section->body, &any,
              ~(apr_uint64_t)0);
    if (!any.first) {
        return NULL;
    }
    if (!section->in_htaccess) {
        dissolve_negations(&any);
    }
    return apr_pmemdup(reader->pool, &any, sizeof(any));
}
