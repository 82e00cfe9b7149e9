/* A route's configuration as it is for one caller: with its <If>s tried, and in
 * the form that httpd's modules read. One thread at a time for each viewer. */
#ifndef SZ_ROUTE_CONFIG_H
#define SZ_ROUTE_CONFIG_H

#include "visibility/decide/viewer.h"

/* There are several where an <If> depends on the arguments. */
typedef struct {
    const sz_merged_config *items;
    int count;                 /* 0 when there would be too many */
    const sz_section *partial; /* an <If> that holds in only some; or NULL */
} sz_route_configs;

sz_route_configs sz_route_configs_of(sz_viewer *viewer,
                                     const sz_access_check *check,
                                     const sz_merged_config *before_ifs);

/* The one configuration of the endpoint itself, else NULL. */
const sz_merged_config *sz_route_config_of_endpoint(sz_viewer *viewer);

/* httpd's own configuration, as far as providers read it. The realm is right
 * only for `reads_realm`. */
ap_conf_vector_t *sz_route_config_vector(sz_viewer *viewer,
                                         const sz_merged_config *merged,
                                         bool reads_realm);

/* A stand-in request with the variables that SetEnvIf would set. */
request_rec *sz_route_config_env_request(sz_viewer *viewer,
                                         const sz_access_check *check,
                                         const sz_merged_config *merged);

/* Whether one of these variables may be set where listing cannot see it. */
bool sz_route_config_misses_env(const sz_viewer *viewer,
                                const sz_access_check *check,
                                const char *names);

#endif
