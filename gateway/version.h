/* The release. A test holds it to pyproject.toml. */
#ifndef FRL_VERSION_H
#define FRL_VERSION_H

#define FRL_VERSION "0.2.0"

#endif
