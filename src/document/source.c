#include "document/source.h"

#include "apr_file_io.h"
#include "apr_fnmatch.h"

#include "base/ascii.h"
#include "base/utf8.h"
#include "document/sniff.h"
#include "document/yaml.h"

#define LONGEST_QUOTED_LINE 120
#define NO_BREAK_SPACE "\xC2\xA0"

static apr_status_t read_bytes(sz_str *bytes, const char *path,
                               apr_size_t most_bytes, apr_pool_t *pool)
{
    apr_finfo_t info;
    apr_file_t *file;
    apr_status_t status =
        apr_stat(&info, path, APR_FINFO_TYPE | APR_FINFO_SIZE, pool);

    if (status) {
        return status;
    }
    if (info.filetype != APR_REG) {
        return info.filetype == APR_DIR ? EISDIR : APR_EINVAL;
    }
    if (info.size > (apr_off_t)most_bytes) {
        return EFBIG;
    }
    if ((status = apr_file_open(&file, path, APR_FOPEN_READ, 0, pool))) {
        return status;
    }
    char *data = apr_palloc(pool, (apr_size_t)info.size + 1);
    *bytes = (sz_str){data, (apr_size_t)info.size};
    status = bytes->len ? apr_file_read_full(file, data, bytes->len, NULL)
                        : APR_SUCCESS;
    apr_file_close(file);
    return status;
}

/* YAML would read most broken JSON as something else. It also reads UTF-16. */
static bool is_meant_as_json(const char *path, sz_str text)
{
    return (sz_json_trusted(text).type == SZ_JSON_OBJECT
            || sz_ascii_starts(text, "/"))
           && !sz_str_has(text, '\0')
           && apr_fnmatch("*.y*ml*", path, APR_FNM_CASE_BLIND) != APR_SUCCESS;
}

static bool is_indented_by_tab(sz_str line)
{
    return line.len
           && sz_str_has((sz_str){line.ptr, (apr_size_t)(sz_str_trim(line).ptr
                                                         - line.ptr)},
                         '\t');
}

/* The line with a fault, for a message, or what an editor would not show. */
static const char *quote_line(sz_str text, apr_size_t number, bool is_yaml,
                              apr_pool_t *pool)
{
    sz_str before = {0};
    sz_str line = {0};

    if (sz_str_has(text, '\0')) {
        return "";
    }
    for (; number; number--) {
        before = line;
        line = sz_str_cut(&text, '\n');
    }
    if (!sz_utf8_is_valid(line)) {
        return "; this line is in a legacy encoding such as Windows-1252, so "
               "save the file as UTF-8";
    }
    if (sz_ascii_contains(before, sz_str_of(NO_BREAK_SPACE))
        || sz_ascii_contains(line, sz_str_of(NO_BREAK_SPACE))) {
        return "; is a no-break space here or on the line before meant as a "
               "space?";
    }
    if (is_yaml && is_indented_by_tab(line)) {
        return "; a tab indents this line";
    }
    line = sz_str_trim(line);
    if (!line.len || line.len > LONGEST_QUOTED_LINE
        || sz_ascii_has_control(line)) {
        return "";
    }
    return apr_pstrcat(pool, ", in: ", sz_str_dup(pool, line), NULL);
}

/* When it returns an absent value, `fault` follows the file's name. */
static sz_json parse(const char *path, sz_str text, const char **fault,
                     apr_pool_t *pool)
{
    sz_json_error error;
    sz_json json = sz_json_parse(pool, text, &error);

    if (json.type) {
        return json;
    }
    apr_size_t line = sz_line_at(text, error.offset);
    bool is_yaml = !is_meant_as_json(path, text);

    if (is_yaml) {
        sz_buf *converted = sz_buf_make(pool, text.len);

        error.cause = sz_yaml_to_json(converted, text, &line, pool);
        if (!error.cause) {
            /* Only nesting through aliases can fail here, on no one line. */
            json = sz_json_parse(pool, sz_buf_str(converted), &error);
        }
    }
    if (!json.type) {
        *fault = apr_psprintf(
            pool, "%s: %s%s",
            line ? apr_psprintf(pool, ":%" APR_SIZE_T_FMT, line) : "",
            error.cause, quote_line(text, line, is_yaml, pool));
    }
    return json;
}

sz_json sz_source_read(sz_loader *loader, const char *origin, const char *path,
                       apr_size_t *size)
{
    apr_pool_t *pool = loader->scratch_pool;
    sz_str bytes = {0};
    apr_status_t status =
        read_bytes(&bytes, path, SZ_LARGEST_DOCUMENT - *size, pool);

    if (status == EFBIG) {
        sz_loader_stop(loader, "%s: %s: the document is larger than %d MiB",
                       origin, path, SZ_LARGEST_DOCUMENT_MIB);
        return (sz_json){0};
    }
    if (status) {
        char cause[128];

        sz_loader_stop(loader, "%s: cannot read %s: %s", origin, path,
                       apr_strerror(status, cause, sizeof(cause)));
        return (sz_json){0};
    }
    *size += bytes.len;
    bytes = sz_utf8_without_bom(bytes);

    const char *fault = NULL;
    sz_json json = parse(path, bytes, &fault, pool);
    /* YAML reads most other text as one long string. */
    const char *kind =
        json.type & SZ_JSON_CONTAINER ? NULL : sz_sniff_bytes(path, bytes);

    if (kind) {
        sz_loader_stop(loader, "%s: %s is not JSON or YAML: %s", origin, path,
                       kind);
        return (sz_json){0};
    }
    if (fault) {
        sz_loader_stop(loader, "%s: %s%s", origin, path, fault);
    }
    return json;
}
