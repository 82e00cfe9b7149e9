/* The ways in which httpd matches a path, applied to a template. A pattern is
 * immutable; a matcher is for one thread at a time. */
#ifndef SZ_PATTERN_H
#define SZ_PATTERN_H

#include "httpd.h"

#include "visibility/match/automaton.h"
#include "visibility/match/path_template.h"

typedef enum {
    SZ_PATTERN_EXACT,
    SZ_PATTERN_PREFIX,
    SZ_PATTERN_PATH, /* a prefix of whole segments */
    SZ_PATTERN_GLOB,
    SZ_PATTERN_PATH_GLOB, /* no wildcard matches a slash */
    SZ_PATTERN_REGEX,
    SZ_PATTERN_CASELESS_REGEX
} sz_pattern_kind;

typedef struct {
    sz_pattern_kind kind;
    const char *text;
    sz_str prefix;     /* every match starts with it */
    ap_regex_t *regex; /* NULL also when it does not compile */
} sz_pattern;

const sz_pattern *sz_pattern_make(apr_pool_t *pool, sz_pattern_kind kind,
                                  const char *text);

/* A regular expression that matches `text` and nothing else. */
const char *sz_pattern_quote(apr_pool_t *pool, const char *text);

/* Whether it matches this very text. */
bool sz_pattern_test(const sz_pattern *pattern, const char *text);

/* False when it matches no text that starts with `head`. */
static inline bool sz_pattern_may_follow(const sz_pattern *pattern, sz_str head)
{
    apr_size_t len =
        head.len < pattern->prefix.len ? head.len : pattern->prefix.len;

    return memcmp(head.ptr, pattern->prefix.ptr, len) == 0;
}

typedef struct {
    apr_pool_t *pool;
    apr_hash_t *automata; /* by pattern */
    apr_hash_t *subjects; /* each template that has been matched, by its text */
    const struct sz_subject *last_subject;
} sz_matcher;

sz_matcher sz_matcher_make(apr_pool_t *pool);

/* The pattern must outlive the matcher. */
sz_coverage sz_pattern_match(sz_matcher *matcher, const sz_pattern *pattern,
                             const char *template);

/* Whether SZ_MAYBE from these two proves that one value matches and that
 * another does not. */
bool sz_pattern_is_exact(sz_matcher *matcher, const sz_pattern *pattern,
                         const char *template);

static inline sz_coverage sz_coverage_negate(sz_coverage match, bool negated)
{
    return negated ? (sz_coverage)(SZ_ALWAYS - match) : match;
}

/* What $0 to $9 stand for, as templates. */
typedef struct {
    const char *items[AP_MAX_REG_MATCH];
} sz_captures;

void sz_captures_fill(sz_captures *captures, const char *text);

/* For a template that matches. What its sample does not show is any text. */
void sz_pattern_capture(const sz_pattern *pattern, const char *template,
                        sz_captures *captures, apr_pool_t *pool);

#endif
