/* JavaScriptCore, for the one script of this process. */

#ifndef SZ_ENGINE_H
#define SZ_ENGINE_H

/* All that needs files or threads, and so comes before the sandbox. */
void sz_engine_start(void);

/* Run the body of an async function, and send the module its ending. */
void sz_engine_run(const char *code);

#endif
