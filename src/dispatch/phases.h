/* What the module does and learns as a call passes httpd's phases. */
#ifndef SZ_PHASES_H
#define SZ_PHASES_H

void sz_phases_register_hooks(void);

#endif
