# The key does not stop at its last packet number, but uses that again.
s/session->sent_pn == FRL_PN_MAX ||/(session->sent_pn -= session->sent_pn == FRL_PN_MAX, false) ||/
