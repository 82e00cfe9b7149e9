/* The access configuration that one request would meet: an access check's
 * sections, merged as httpd merges them. Safe from any thread, for a
 * configuration that is the thread's own. */
#ifndef SZ_MERGED_CONFIG_H
#define SZ_MERGED_CONFIG_H

#include "document/text.h"
#include "visibility/routes/gate.h"

/* The most configurations that one access check is followed through. A byte
 * must be able to number them. */
#define SZ_MAX_MERGED_CONFIGS 256

/* A list of sections, the last first. */
typedef struct sz_trail {
    const sz_section *section;
    const struct sz_trail *before;
    apr_uint64_t digest; /* equal for equal lists */
} sz_trail;

/* mod_authz_core's per-directory configuration. */
typedef struct {
    const sz_require_tree *rules;
    apr_uint64_t digest; /* equal for rules that are made of the same lines */
    sz_merging merging;
    bool exists;
} sz_authz;

/* Starts all zero. */
typedef struct {
    sz_authz authz;
    sz_authz group; /* of the sections that have yet to be merged into it */
    const sz_section *compat;
    const sz_section *methods;
    const sz_trail *guarded; /* the sections with a SezzleeHandlerGuard */
    const sz_trail *pending; /* those whose <If>s have yet to be tried */
    const char *tls_user;
    const char *doubt; /* explains a sticky flag */
    unsigned flags;    /* SZ_ACCESS_STICKY_FLAGS and SZ_ACCESS_FAKES_LOGIN */
    apr_uint64_t taken_ifs; /* a digest of the <If>s that it took */

    const char *auth_type;      /* as written */
    const sz_auth_traits *auth; /* NULL when it does not authenticate */
    apr_uint64_t realm;
    apr_uint64_t settings[SZ_SETTING_COUNT];

    /* These follow from `settings`. */
    const sz_trail *configured; /* the sections with settings */
    const char *providers;
    const char *user_file;
    const char *group_file;
    apr_uint64_t last_added[2]; /* to each of the settings that add up */
} sz_merged_config;

/* The digests here are of addresses and of secret digests, which nobody can
 * choose, so they need not be strong. */
static inline apr_uint64_t sz_mix_address(apr_uint64_t digest,
                                          const void *address)
{
    return sz_mix(digest, (apr_uintptr_t)address);
}

void sz_merged_config_add(sz_merged_config *merged, const sz_section *section,
                          apr_pool_t *pool);

/* Only its settings, as for a policy or an <AuthzProviderAlias>. */
void sz_merged_config_add_settings(sz_merged_config *merged,
                                   const sz_section *section, apr_pool_t *pool);

/* After the last section of a kind: see SZ_STEP_STARTS_GROUP. */
void sz_merged_config_end_group(sz_merged_config *merged, apr_pool_t *pool);

/* Equal for configurations that take a caller for the same user. */
apr_uint64_t sz_merged_config_login_digest(const sz_merged_config *merged);

/* Equal for configurations in which a provider reads the same. */
apr_uint64_t sz_merged_config_settings_digest(const sz_merged_config *merged);

/* Equal for configurations that decide the same, for the same reasons. */
apr_uint64_t sz_merged_config_digest(const sz_merged_config *merged);

/* Whether merging `later` leaves nothing of `earlier`, in the same group. */
bool sz_section_replaces(const sz_section *later, const sz_section *earlier);

#endif
