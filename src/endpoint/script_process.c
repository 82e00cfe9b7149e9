#include "endpoint/script_process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/ascii.h"
#include "dispatch/deadline.h"
#include "httpd/log.h"
#include "httpd/room.h"
#include "httpd/shared.h"

#define WATCH_INTERVAL_MS 20
/* What the engine takes before any script. */
#define ENGINE_MB 12

typedef struct {
    request_rec *r;
    const char *program;
    _Atomic pid_t *slot;
    pid_t pid; /* 0 unless there is one to reap */
    int socket;
} process;

/* Each holds the child of httpd that has a runner, else 0. */
static _Atomic pid_t *slots;

/* A child that was killed has left its slot, and its runner died with it. */
static _Atomic pid_t *take_slot(void)
{
    for (int i = 0; i < SZ_MAX_SCRIPTS_AT_ONCE; i++) {
        pid_t holder = slots[i];

        if ((!holder || sz_shared_has_died(holder))
            && atomic_compare_exchange_strong(&slots[i], &holder, getpid())) {
            return &slots[i];
        }
    }
    return NULL;
}

/* By exec, since a fork would hold httpd's keys and other callers' requests.
 * Returns 0 or an errno. */
static int spawn(process *runner, int its_socket)
{
    char *arguments[] = {(char *)runner->program, NULL};
    char *environment[] = {NULL};
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t signals;

    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, its_socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null",
                                     O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);

    /* httpd's threads block signals, and its children ignore some. */
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int error = posix_spawn(&runner->pid, runner->program, &files, &attributes,
                            arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

/* Returns 0 or an errno. */
static int start(process *runner)
{
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0) {
        return errno;
    }

    int error = spawn(runner, pair[1]);
    close(pair[1]);
    runner->socket = pair[0];
    if (error) {
        close(pair[0]);
        runner->pid = 0;
    }
    return error;
}

static sz_link_state open_link(void *baton)
{
    process *runner = baton;

    runner->slot = take_slot();
    if (!runner->slot) {
        return SZ_LINK_BUSY;
    }

    int error = start(runner);
    if (error) {
        *runner->slot = 0;
        ap_log_rerror(APLOG_MARK, APLOG_ERR, error, runner->r,
                      SZ_LOGNO(0501) "cannot start %s", runner->program);
    }
    return error ? SZ_LINK_UNAVAILABLE : SZ_LINK_OK;
}

/* Returns the signal that ended it, if any. */
static int reap(process *runner)
{
    int status = 0;

    if (runner->pid) {
        kill(runner->pid, SIGKILL);
        while (waitpid(runner->pid, &status, 0) < 0 && errno == EINTR) {
        }
        close(runner->socket);
        runner->pid = 0;
        *runner->slot = 0;
    }
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static void close_link(void *baton)
{
    reap(baton);
}

static sz_link_state explain_end(process *runner)
{
    switch (reap(runner)) {
    case SIGXCPU:
        return SZ_LINK_OUT_OF_CPU;
    /* The engine crashes on purpose where it cannot throw. */
    case SIGABRT:
    case SIGSEGV:
    case SIGTRAP:
        return SZ_LINK_OUT_OF_MEMORY;
    default:
        return SZ_LINK_ENDED;
    }
}

/* The runner's own RLIMIT_DATA misses the heaps that its engine reserves at the
 * start. */
static bool is_over_memory(const process *runner)
{
    char path[40];
    char text[128];
    apr_uint64_t resident = 0;
    apr_uint64_t of_files = 0;

    snprintf(path, sizeof(path), "/proc/%d/statm", runner->pid);

    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }

    ssize_t len = read(file, text, sizeof(text));
    sz_str fields = {text, len > 0 ? (apr_size_t)len : 0};
    close(file);
    sz_str_cut(&fields, ' ');
    sz_ascii_to_number(sz_str_cut(&fields, ' '), &resident);
    sz_ascii_to_number(sz_str_cut(&fields, ' '), &of_files);
    return resident > of_files
                          + ((SZ_SCRIPT_MEMORY_MB + ENGINE_MB) << 20)
                                / (apr_uint64_t)sysconf(_SC_PAGESIZE);
}

static sz_link_state await(process *runner, short event)
{
    struct pollfd watched = {.fd = runner->socket, .events = event};

    while (sz_deadline_allows_more(runner->r)) {
        if (poll(&watched, 1, WATCH_INTERVAL_MS) > 0) {
            return SZ_LINK_OK;
        }
        if (is_over_memory(runner)) {
            return SZ_LINK_OUT_OF_MEMORY;
        }
    }
    return SZ_LINK_OUT_OF_TIME;
}

/* What follows a send or a receive that moved nothing. */
static sz_link_state recover(process *runner, ssize_t result, short event)
{
    return result < 0 && (errno == EAGAIN || errno == EINTR)
               ? await(runner, event)
               : explain_end(runner);
}

static sz_link_state write_link(void *baton, sz_str head, sz_str body)
{
    process *runner = baton;
    sz_link_state state = SZ_LINK_OK;

    while (state == SZ_LINK_OK && head.len + body.len) {
        struct iovec parts[] = {{(char *)head.ptr, head.len},
                                {(char *)body.ptr, body.len}};
        ssize_t sent = sendmsg(
            runner->socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2},
            MSG_DONTWAIT | MSG_NOSIGNAL);

        if (sent <= 0) {
            state = recover(runner, sent, POLLOUT);
            continue;
        }

        apr_size_t of_head =
            (apr_size_t)sent < head.len ? (apr_size_t)sent : head.len;
        head = sz_str_after(head, of_head);
        body = sz_str_after(body, (apr_size_t)sent - of_head);
    }
    return state;
}

static sz_link_state read_link(void *baton, char *into, apr_size_t len)
{
    process *runner = baton;
    sz_link_state state =
        sz_deadline_allows_more(runner->r) ? SZ_LINK_OK : SZ_LINK_OUT_OF_TIME;

    while (state == SZ_LINK_OK && len) {
        ssize_t got = recv(runner->socket, into, len, MSG_DONTWAIT);

        if (got <= 0) {
            state = recover(runner, got, POLLIN);
            continue;
        }
        into += got;
        len -= (apr_size_t)got;
    }
    return state;
}

static bool make_room(void *baton, apr_size_t len, apr_pool_t *pool)
{
    const process *runner = baton;
    sz_room room = {.owner = runner->r,
                    .pool = pool,
                    .give_up_at = sz_deadline_of(runner->r)};

    return sz_room_take(&room, len);
}

static void report(void *baton, const char *cause)
{
    const process *runner = baton;

    ap_log_rerror(
        APLOG_MARK, APLOG_ERR, 0, runner->r,
        SZ_LOGNO(0502) "%s could not set up its sandbox, and ran nothing: %s",
        runner->program, cause);
}

sz_link sz_script_process_link(request_rec *r, const char *program)
{
    process *runner = apr_palloc(r->pool, sizeof(*runner));

    *runner = (process){.r = r, .program = program};
    return (sz_link){.baton = runner,
                     .open = open_link,
                     .write = write_link,
                     .read = read_link,
                     .make_room = make_room,
                     .close = close_link,
                     .report = report};
}

static int make_slots(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                      server_rec *server)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();

    (void)pconf;
    (void)plog;
    (void)ptemp;
    (void)server;
    for (int i = 0; i < endpoints->nelts; i++) {
        if (APR_ARRAY_IDX(endpoints, i, sz_endpoint *)->service.scripts) {
            slots = sz_shared_map_retained(
                "sezzlee-scripts", SZ_MAX_SCRIPTS_AT_ONCE * sizeof(*slots));
            return slots ? OK : HTTP_INTERNAL_SERVER_ERROR;
        }
    }
    return OK;
}

void sz_script_process_register_hooks(void)
{
    ap_hook_post_config(make_slots, NULL, NULL, APR_HOOK_MIDDLE);
}
