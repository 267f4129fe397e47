from foundation.conf import Setting

LINK_MINUTES = Setting("PERSON_LINK_MINUTES", 15, "Minutes for which a person's own link works.", 1)
