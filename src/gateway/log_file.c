#include "gateway/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "apr_portable.h"

#include "base/ascii.h"
#include "httpd/log.h"
#include "httpd/shared.h"

/* How long a line waits for a full pipe, and a pipe for its reader. */
#define PATIENCE apr_time_from_sec(1)

/* In shared memory, under SZ_LOCK_AUDIT. */
typedef struct {
    bool is_failing; /* so that only the first line waits in vain */
    bool ends_mid_line;
    int unread;         /* bytes in the pipe after the last line */
    apr_time_t read_at; /* when it was last seen to have a reader */
} log_health;

struct sz_log_file {
    const char *name;
    int descriptor;
    log_health *health;
};

/* As ap_default_log_writer_init() in mod_log_config.c, but not for all to read.
 */
static apr_status_t open_target(apr_file_t **file, const char *name,
                                apr_pool_t *pool)
{
    if (*name == '|') {
        piped_log *program = ap_open_piped_log(pool, name + 1);

        if (!program) {
            return APR_EGENERAL;
        }
        *file = ap_piped_log_write_fd(program);
        return APR_SUCCESS;
    }

    const char *path = ap_server_root_relative(pool, name);
    return path ? apr_file_open(
               file, path,
               APR_FOPEN_WRITE | APR_FOPEN_APPEND | APR_FOPEN_CREATE,
               APR_FPROT_UREAD | APR_FPROT_UWRITE | APR_FPROT_GREAD, pool)
                : APR_EBADPATH;
}

sz_log_file *sz_log_file_open(const char *name, server_rec *server,
                              apr_pool_t *pool)
{
    sz_log_file *log = apr_pcalloc(pool, sizeof(*log));
    apr_file_t *file;
    apr_status_t status = open_target(&file, name, pool);

    if (status != APR_SUCCESS) {
        ap_log_error(APLOG_MARK, APLOG_CRIT, status, server,
                     SZ_LOGNO(0430) "cannot open the audit log %s", name);
        return NULL;
    }
    apr_os_file_get(&log->descriptor, file);
    fcntl(log->descriptor, F_SETFL,
          fcntl(log->descriptor, F_GETFL) | O_NONBLOCK);
    log->name = name;
    log->health = sz_shared_map(sizeof(*log->health), pool);
    return log->health ? log : NULL;
}

static apr_status_t wait_for_room(const sz_log_file *log, apr_time_t *due)
{
    apr_time_t now = apr_time_now();
    struct pollfd wanted = {.fd = log->descriptor, .events = POLLOUT};

    if (!*due) {
        *due = now + PATIENCE;
    }
    if (log->health->is_failing || now >= *due) {
        return APR_TIMEUP;
    }
    poll(&wanted, 1, (int)apr_time_as_msec(*due - now) + 1);
    return APR_SUCCESS;
}

static apr_status_t write_all(const sz_log_file *log, sz_str bytes)
{
    apr_status_t status = APR_SUCCESS;
    apr_time_t due = 0;

    while (bytes.len && status == APR_SUCCESS) {
        ssize_t written = write(log->descriptor, bytes.ptr, bytes.len);

        if (written > 0) {
            log->health->ends_mid_line = bytes.ptr[written - 1] != '\n';
            bytes = sz_str_after(bytes, (apr_size_t)written);
        }
        else {
            status = errno == EAGAIN || errno == EINTR
                         ? wait_for_room(log, &due)
                         : apr_get_os_error();
        }
    }
    return status;
}

static int unread_bytes(const sz_log_file *log)
{
    int bytes = 0;

    if (*log->name == '|') {
        ioctl(log->descriptor, FIONREAD, &bytes);
    }
    return bytes;
}

/* httpd holds the pipe open for the next program, so a write succeeds even when
 * the program is dead. */
static bool has_reader(const sz_log_file *log)
{
    int unread = unread_bytes(log);
    apr_time_t now = apr_time_now();

    if (!unread || unread < log->health->unread) {
        log->health->read_at = now;
    }
    return now - log->health->read_at < PATIENCE;
}

/* A pipe keeps only writes of up to PIPE_BUF bytes whole, hence the lock. */
apr_status_t sz_log_file_write(sz_log_file *file, request_rec *r, sz_str line)
{
    log_health *health = file->health;

    if (!sz_shared_lock(SZ_LOCK_AUDIT, r)) {
        return APR_EGENERAL;
    }

    bool was_failing = health->is_failing;
    bool is_read = has_reader(file);
    apr_status_t status =
        write_all(file, sz_str_of(health->ends_mid_line ? "\n" : ""));
    if (status == APR_SUCCESS) {
        status = write_all(file, line);
    }
    if (status == APR_SUCCESS && !is_read) {
        status = APR_EPIPE;
    }
    health->unread = unread_bytes(file);
    health->is_failing = status != APR_SUCCESS;
    sz_shared_unlock(SZ_LOCK_AUDIT);

    if (status != APR_SUCCESS && !was_failing) {
        ap_log_rerror(APLOG_MARK, APLOG_ERR, status, r,
                      SZ_LOGNO(0431) "cannot write the audit log %s; its "
                                     "records may be lost until it recovers",
                      file->name);
    }
    return status;
}
