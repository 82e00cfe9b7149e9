/* sezzlee-script runs one script for mod_sezzlee, which starts it with a socket
 * for its standard input. script/wire.h has the protocol. */

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "runner/channel.h"
#include "runner/engine.h"
#include "runner/sandbox.h"

static void report_no_sandbox(const char *step)
{
    char json[200];

    snprintf(json, sizeof(json), "{\"message\":\"%s: %m\"}", step);
    sz_channel_send(SZ_FRAME_NO_SANDBOX, json, strlen(json));
}

int main(void)
{
    sz_frame_kind kind;

    /* Other modules may leave descriptors open across exec. */
    closefrom(STDERR_FILENO + 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sz_engine_start();

    const char *failed_step = sz_sandbox_enter();
    char *code = NULL;
    if (failed_step) {
        report_no_sandbox(failed_step);
    }
    else {
        code = sz_channel_receive(&kind);
        sz_engine_run(code);
    }
    _exit(EXIT_FAILURE);
}
