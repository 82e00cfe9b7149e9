/* The runner's sandbox, tried from inside, and its reading of integers. */
#include "support.h"

#include <fcntl.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner/integers.h"
#include "runner/sandbox.h"
#include "script/wire.h"

#define NUMBER(value) ((long)(value))
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)

typedef struct {
    long number;
    long arguments[6];
} system_call;

/* The errno with which it fails in the sandbox, else 0. */
static int try_confined(system_call call)
{
    const long *with = call.arguments;
    pid_t child = fork();
    int status;

    if (child == 0) {
        if (sz_sandbox_enter()) {
            syscall(SYS_exit_group, UINT8_MAX);
        }

        long result = syscall(call.number, with[0], with[1], with[2], with[3],
                              with[4], with[5]);
        syscall(SYS_exit_group, result == -1 ? errno : 0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

TEST(the_sandbox_refuses_files_sockets_and_programs)
{
    char *const arguments[] = {"true", NULL};
    const struct rlimit none = {RLIM_INFINITY, RLIM_INFINITY};
    const system_call refused[] = {
        {SYS_openat, {AT_FDCWD, NUMBER("/dev/null"), O_RDONLY}},
        {SYS_unlinkat, {AT_FDCWD, NUMBER("/nonexistent")}},
        {SYS_socket, {AF_INET, SOCK_STREAM}},
        {SYS_socket, {AF_UNIX, SOCK_STREAM}},
        {SYS_execve, {NUMBER("/bin/true"), NUMBER(arguments)}},
        {SYS_clone, {SIGCHLD}},
        {SYS_kill, {getpid(), 0}},
        {SYS_tgkill, {getpid(), getpid(), 0}},
        {SYS_ptrace, {PTRACE_TRACEME}},
        {SYS_prlimit64, {0, RLIMIT_CPU, NUMBER(&none)}},
        {SYS_writev, {STDOUT_FILENO}},
        {SYS_mmap, {0, 4096, PROT_EXEC, ANONYMOUS, -1}},
        {SYS_mmap, {0, 4096, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1}},
    };

    for (apr_size_t i = 0; i < SZ_COUNT_OF(refused); i++) {
        assert_int_equal(try_confined(refused[i]), EPERM);
    }
}

TEST(the_sandbox_gives_memory_up_to_its_limit)
{
    system_call map = {
        SYS_mmap,
        {0, (SZ_SCRIPT_MEMORY_MB - 8) << 20, PROT_WRITE, ANONYMOUS, -1}};

    assert_int_equal(try_confined(map), 0);
    map.arguments[1] = (SZ_SCRIPT_MEMORY_MB + 8) << 20;
    assert_int_equal(try_confined(map), ENOMEM);
}

/* As in a container that forbids seccomp. */
static void start_runner_without_seccomp(int socket)
{
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread */
    const char *out = getenv("SEZZLEE_OUT");
    const char *runner = apr_pstrcat(pool, out, "/sezzlee-script", NULL);
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(seccomp), 0);
    seccomp_load(filter);
    dup2(socket, STDIN_FILENO);
    execl(runner, runner, NULL);
    _exit(EXIT_FAILURE);
}

TEST(no_script_runs_without_the_sandbox)
{
    sz_frame_head head = {SZ_FRAME_CODE, 0};
    int pair[2];

    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, pair), 0);
    assert_int_equal(write(pair[0], &head, sizeof(head)), sizeof(head));

    pid_t child = fork();
    if (child == 0) {
        start_runner_without_seccomp(pair[1]);
    }
    close(pair[1]);
    assert_int_equal(read(pair[0], &head, sizeof(head)), sizeof(head));
    assert_int_equal(head.kind, SZ_FRAME_NO_SANDBOX);
    assert_int_equal(waitpid(child, NULL, 0), child);
    close(pair[0]);
}

TEST(only_integers_that_a_double_would_change_are_marked)
{
    static const char *const values[][2] = {
        {"9007199254740991", NULL},
        {"-9007199254740991", NULL},
        {"9007199254740992", "\"#9007199254740992\""},
        {"-18446744073709551616", "\"#-18446744073709551616\""},
        {"12345678901234567890.5", NULL},
        {"0.12345678901234567890", NULL},
        {"12345678901234567890e-5", NULL},
        {"\"12345678901234567890\"", NULL},
        {"\"\\\"12345678901234567890\\\\\"", NULL},
        {"true", NULL},
    };

    for (int round = 0; round < 500; round++) {
        const char *json = "[0";
        const char *expected = json;

        for (apr_size_t left = random_below(6); left; left--) {
            const char *const *value = RANDOM_OF(values);

            json = apr_pstrcat(pool, json, ",", value[0], NULL);
            expected = apr_pstrcat(pool, expected, ",",
                                   value[1] ? value[1] : value[0], NULL);
        }
        json = apr_pstrcat(pool, json, "]", NULL);

        char *marked = sz_integers_mark(json, "#");
        assert_string_equal(marked ? marked : json,
                            apr_pstrcat(pool, expected, "]", NULL));
        free(marked);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sandbox_refuses_files_sockets_and_programs),
        cmocka_unit_test(the_sandbox_gives_memory_up_to_its_limit),
        cmocka_unit_test(no_script_runs_without_the_sandbox),
        cmocka_unit_test(only_integers_that_a_double_would_change_are_marked),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
