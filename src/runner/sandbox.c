#include "runner/sandbox.h"

#include <errno.h>
#include <seccomp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "script/wire.h"

#define DATA_FIELD "VmData:"

static const int always_allowed[] = {
    SCMP_SYS(brk),
    SCMP_SYS(munmap),
    SCMP_SYS(mremap),
    SCMP_SYS(madvise),
    SCMP_SYS(futex),
    SCMP_SYS(sched_yield),
    SCMP_SYS(clock_gettime),
    SCMP_SYS(gettimeofday),
    SCMP_SYS(getrandom),
    SCMP_SYS(getpid),
    SCMP_SYS(gettid),
    SCMP_SYS(rt_sigprocmask),
    SCMP_SYS(rt_sigreturn),
    SCMP_SYS(restart_syscall),
    SCMP_SYS(exit),
    SCMP_SYS(exit_group),
    /* The collector rereads /proc/self/statm, the one file that stays open. */
    SCMP_SYS(pread64),
};

/* A call that is allowed when these bits of one argument have this value. */
typedef struct {
    int call;
    unsigned argument;
    scmp_datum_t mask;
    scmp_datum_t value;
} condition;

/* What RLIMIT_DATA counts. Returns 0 on failure. */
static rlim_t data_bytes(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    char line[128];
    rlim_t kilobytes = 0;

    if (!status) {
        return 0;
    }
    while (!kilobytes && fgets(line, sizeof(line), status)) {
        if (strncmp(line, DATA_FIELD, strlen(DATA_FIELD)) == 0) {
            kilobytes = strtoull(line + strlen(DATA_FIELD), NULL, 10);
        }
    }
    fclose(status);
    return kilobytes << 10;
}

static bool limit(int resource, rlim_t soft, rlim_t hard)
{
    return setrlimit(resource, &(struct rlimit){soft, hard}) == 0;
}

static bool set_limits(rlim_t data)
{
    data += (rlim_t)SZ_SCRIPT_MEMORY_MB << 20;

    /* The soft limit's SIGXCPU tells the module why the process ended. */
    return limit(RLIMIT_CPU, SZ_SCRIPT_CPU_SECONDS, SZ_SCRIPT_CPU_SECONDS + 1)
           && limit(RLIMIT_DATA, data, data) && limit(RLIMIT_CORE, 0, 0)
           && prctl(PR_SET_DUMPABLE, 0) == 0;
}

/* These return 0 or a negative errno, as libseccomp does. */
static int add_rules(scmp_filter_ctx filter)
{
    const condition conditions[] = {
        {SCMP_SYS(read), 0, UINT32_MAX, STDIN_FILENO},
        {SCMP_SYS(writev), 0, UINT32_MAX, STDIN_FILENO},
        {SCMP_SYS(mprotect), 2, PROT_EXEC, 0},
        /* abort() signals its own process. */
        {SCMP_SYS(tgkill), 0, UINT32_MAX, (scmp_datum_t)getpid()},
    };
    /* RLIMIT_DATA counts neither shared memory nor stacks. */
    int status = seccomp_rule_add(
        filter, SCMP_ACT_ALLOW, SCMP_SYS(mmap), 2,
        SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0),
        SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_SHARED | MAP_GROWSDOWN | MAP_ANONYMOUS,
                MAP_ANONYMOUS));

    for (size_t i = 0; !status && i < sizeof(always_allowed) / sizeof(int);
         i++) {
        status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, always_allowed[i], 0);
    }
    for (size_t i = 0; !status && i < sizeof(conditions) / sizeof(condition);
         i++) {
        const condition *rule = &conditions[i];

        status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, rule->call, 1,
                                  SCMP_CMP(rule->argument, SCMP_CMP_MASKED_EQ,
                                           rule->mask, rule->value));
    }
    return status;
}

/* Any other call fails and does not kill, since the engine and libc look for
 * files that they can do without, such as the time zone's. */
static int load_filter(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));

    if (!filter) {
        return -ENOMEM;
    }

    /* The engine may have started threads. */
    int status = seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1);
    status = status ? status : add_rules(filter);
    status = status ? status : seccomp_load(filter);
    seccomp_release(filter);
    return status;
}

const char *sz_sandbox_enter(void)
{
    rlim_t data = data_bytes();

    if (!data) {
        return "reading /proc/self/status";
    }
    if (!set_limits(data)) {
        return "setting its limits";
    }
    errno = -load_filter();
    return errno ? "loading its seccomp filter" : NULL;
}
