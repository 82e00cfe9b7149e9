/* The access configuration that one request would meet: an access check's
 * sections, merged as httpd merges them. An access check has several merged
 * configurations when the arguments decide which sections apply. One thread at
 * a time. */
#ifndef SZ_MERGED_CONFIG_H
#define SZ_MERGED_CONFIG_H

#include "visibility/routes/gate.h"

/* Multiplying by it spreads the bits of a number. */
#define SZ_GOLDEN_RATIO APR_UINT64_C(0x9E3779B97F4A7C15)

typedef struct sz_viewer sz_viewer;

/* A list of sections, the last first. */
typedef struct sz_trail {
    const sz_section *section;
    const struct sz_trail *before;
} sz_trail;

/* mod_authz_core's per-directory configuration. */
typedef struct {
    const sz_require_tree *rules;
    sz_merging merging;
    bool exists;
} sz_authz;

typedef struct {
    sz_authz authz;
    sz_authz group; /* of the sections that have yet to be merged into it */
    const sz_section *compat;
    const sz_section *methods;
    const sz_trail *guarded; /* the sections with a SezzleeHandlerGuard */
    const sz_trail *pending; /* those whose <If>s have yet to be tried */
    const char *tls_user;
    const char *auth_type_text;
    apr_uint64_t realm;
    apr_uint64_t settings[SZ_SETTING_COUNT];
    unsigned flags; /* SZ_ACCESS_STICKY_FLAGS and SZ_ACCESS_FAKES_LOGIN */
    sz_auth_type auth_type;

    /* Merged configurations that differ only from here on are the same. */
    const sz_trail *configured; /* the sections with settings */
    apr_uint64_t taken_ifs;     /* a digest of the <If>s that it took */
    const char *group_file;
    const char *doubt;
    apr_uint64_t last_added[2];
} sz_merged_config;

typedef struct {
    sz_merged_config *items;
    int count; /* 0 when there would be too many */
    int capacity;
    const sz_section *cause; /* one that applies in only some */
    sz_merged_config first;
} sz_merged_configs;

/* `configs` must stay where it is. */
void sz_merged_configs_find(sz_merged_configs *configs, sz_viewer *viewer,
                            const sz_access_check *check);

void sz_merged_config_add_settings(sz_merged_config *merged,
                                   const sz_section *section, apr_pool_t *pool);

/* Equal for merged configurations whose first `count` settings are. */
apr_uint64_t sz_merged_config_digest(const sz_merged_config *merged, int count);

static inline bool
sz_merged_config_authenticates(const sz_merged_config *merged)
{
    return merged->auth_type > SZ_AUTH_NONE;
}

#endif
