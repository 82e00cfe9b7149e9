/* What the directives of an endpoint's <Location> share. Each stands in the
 * table of the file that it configures. For start-up: one thread. */

#ifndef SZ_SETTING_H
#define SZ_SETTING_H

#include <limits.h>

#include "httpd/config.h"

#define SZ_ANY_NUMBER INT_MAX
#define SZ_DAY_SECONDS 86400

/* The cmd->info of each such directive. */
typedef struct {
    int least_words;
    int most_words;
    /* Returns NULL, or what is wrong with the words, which end with NULL. */
    const char *(*apply)(sz_endpoint *endpoint, cmd_parms *cmd,
                         char *const words[]);
} sz_setting_syntax;

/* A command_rec. `usage` completes "NAME takes ...". */
#define SZ_ENDPOINT_DIRECTIVE(name, least_words, most_words, apply, usage)     \
    AP_INIT_TAKE_ARGV(name, sz_setting_apply,                                  \
                      (&(sz_setting_syntax){least_words, most_words, apply}),  \
                      ACCESS_CONF, usage)

const char *sz_setting_apply(cmd_parms *cmd, void *dir_config, int count,
                             char *const words[]);

/* "file:line" of the directive in hand. */
const char *sz_setting_origin(const cmd_parms *cmd);

/* Each of these four returns NULL, or what is wrong with the word. */
const char *sz_setting_number(int *number, const cmd_parms *cmd,
                              const char *word, int least, int most);
const char *sz_setting_bytes(apr_size_t *bytes, const cmd_parms *cmd,
                             const char *word);
const char *sz_setting_choice(bool *is_second, const cmd_parms *cmd,
                              const char *word, const char *first,
                              const char *second);
const char *sz_setting_time(apr_interval_time_t *time, const cmd_parms *cmd,
                            const char *word, apr_interval_time_t least);

void sz_setting_push_words(apr_array_header_t *list, char *const words[]);

/* What follows `key` in `word`, else NULL. httpd removes quotes only around a
 * whole word, but key="value" is as natural to type. */
const char *sz_setting_value_after(const char *key, const char *word,
                                   apr_pool_t *pool);

/* Borrows them: the words of a directive last as long as the configuration. */
sz_names sz_setting_words(char *const words[]);

#endif
