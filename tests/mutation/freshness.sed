s/!frl_session_fresh(session, frame->pn, now)/false/
