#include "httpd/setting.h"

#include "apr_lib.h"

#include "base/list.h"
#include "httpd/directive.h"

#define LEAST_BYTES 4096
#define MOST_BYTES (1 << 30)

const char *sz_setting_apply(cmd_parms *cmd, void *dir_config, int count,
                             char *const words[])
{
    const sz_setting_syntax *directive = cmd->info;
    sz_endpoint *endpoint;
    const char *error = sz_config_endpoint_of(cmd, &endpoint);

    (void)dir_config;
    if (error) {
        return error;
    }
    if (count < directive->least_words || count > directive->most_words) {
        return apr_psprintf(cmd->pool, "%s takes %s", cmd->cmd->name,
                            cmd->cmd->errmsg);
    }

    sz_list_add(&endpoint->lines, cmd->directive, cmd->pool);

    char **list = apr_pcalloc(cmd->pool, sizeof(*list) * (count + 1U));
    memcpy(list, words, sizeof(*list) * (apr_size_t)count);
    error = directive->apply(endpoint, cmd, list);
    return error ? apr_psprintf(cmd->pool, "%s: %s", cmd->cmd->name, error)
                 : NULL;
}

sz_names sz_setting_words(char *const words[])
{
    sz_names names = {(const char *const *)words, 0};

    while (words[names.count]) {
        names.count++;
    }
    return names;
}

const char *sz_setting_origin(const cmd_parms *cmd)
{
    return sz_config_origin(cmd->directive, cmd->pool);
}

const char *sz_setting_number(int *number, const cmd_parms *cmd,
                              const char *word, int least, int most)
{
    apr_off_t value;

    if (!ap_parse_strict_length(&value, word) || value < least
        || value > most) {
        return apr_psprintf(cmd->pool,
                            "'%s' is not a whole number from %d to %d", word,
                            least, most);
    }
    *number = (int)value;
    return NULL;
}

const char *sz_setting_bytes(apr_size_t *bytes, const cmd_parms *cmd,
                             const char *word)
{
    int number = 0;
    const char *error =
        sz_setting_number(&number, cmd, word, LEAST_BYTES, MOST_BYTES);

    *bytes = (apr_size_t)number;
    return error;
}

const char *sz_setting_choice(bool *is_second, const cmd_parms *cmd,
                              const char *word, const char *first,
                              const char *second)
{
    *is_second = !ap_cstr_casecmp(word, second);
    return *is_second || !ap_cstr_casecmp(word, first)
               ? NULL
               : apr_psprintf(cmd->pool, "'%s' is neither %s nor %s", word,
                              first, second);
}

const char *sz_setting_time(apr_interval_time_t *time, const cmd_parms *cmd,
                            const char *word, apr_interval_time_t least)
{
    if (!apr_isdigit(*word) || ap_timeout_parameter_parse(word, time, "s")
        || *time < least || *time > apr_time_from_sec(SZ_DAY_SECONDS)) {
        return apr_psprintf(cmd->pool,
                            "'%s' is not a time %s a day, such as 30 "
                            "(seconds), 500ms or 2mi",
                            word, least ? "from 1ms to" : "of at most");
    }
    return NULL;
}

void sz_setting_push_words(apr_array_header_t *list, char *const words[])
{
    for (; *words; words++) {
        APR_ARRAY_PUSH(list, const char *) = *words;
    }
}

const char *sz_setting_value_after(const char *key, const char *word,
                                   apr_pool_t *pool)
{
    if (!sz_starts_with(word, key)) {
        return NULL;
    }
    word += strlen(key);
    return *word == '"' || *word == '\'' ? ap_getword_conf(pool, &word) : word;
}
