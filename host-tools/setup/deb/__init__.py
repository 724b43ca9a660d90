"""`make deb`: the Debian package of a Linux gateway."""
