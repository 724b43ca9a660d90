s/p->now > p->label.time + session->keys.before_sealing\[pace_of(p)\]/false/
