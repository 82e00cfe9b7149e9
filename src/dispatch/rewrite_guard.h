/* A RewriteRule with no B flag copies a decoded path value into the query,
 * where its '&' starts a parameter and its '#' cuts off the rest. This ends
 * such a call before its handler runs. Safe from any thread. */
#ifndef SZ_REWRITE_GUARD_H
#define SZ_REWRITE_GUARD_H

void sz_rewrite_guard_register_hooks(void);

#endif
