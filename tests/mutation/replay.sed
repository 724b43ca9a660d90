s/frl_window_check(&session->window, frame->pn)/FRL_ACCEPT/
