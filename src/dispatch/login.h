/* A call takes over the login of its endpoint where its route would check the
 * same credential in the same way. Kerberos, Digest and one-time passwords
 * would refuse a second check, and bcrypt would be paid twice. The route's
 * access checks and authorization still run in full. */
#ifndef SZ_LOGIN_H
#define SZ_LOGIN_H

void sz_login_register_hooks(void);

#endif
