/* The task that boots the gateway, and then does all that forwarding leaves: key agreement,
 * management and IP. Since these take turns, a new configuration never finds a job half done. */
#ifndef FRL_SERVICE_H
#define FRL_SERVICE_H

void frl_service_start(void);

#endif
