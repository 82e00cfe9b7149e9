/* The authentication settings in force for a request, so that two requests can
 * be compared. Each module keeps its own in private, so this goes by the text
 * of the sections. Immutable, and safe from any thread. */
#ifndef SZ_LOGIN_SETTINGS_H
#define SZ_LOGIN_SETTINGS_H

#include <stdbool.h>

#include "httpd.h"
#include "http_config.h"

/* NULL stands for none. */
typedef struct sz_login_settings sz_login_settings;

/* Of the lines from `first` on, without those of nested sections. */
const sz_login_settings *sz_login_settings_read(const ap_directive_t *first,
                                                apr_pool_t *pool);

const sz_login_settings *sz_login_settings_merge(const sz_login_settings *base,
                                                 const sz_login_settings *add,
                                                 apr_pool_t *pool);

/* Whether a program that sees the URL authenticates outside any section. */
bool sz_login_settings_vary_everywhere(const ap_directive_t *first,
                                       apr_pool_t *pool);

/* Whether a credential that the one accepts is sure to give the same login
 * under the other. */
bool sz_login_settings_match(const sz_login_settings *one,
                             const sz_login_settings *other);

/* Whether they have an AuthLDAPURL, which does not count for a match. */
bool sz_login_settings_name_ldap(const sz_login_settings *settings);

/* Whether any directive of this module bears on authentication. */
bool sz_module_bears_on_login(const module *owner);

#endif
