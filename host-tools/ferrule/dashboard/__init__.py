"""`ferrule dashboard`: one live page for a site. It only reads."""
