from foundation.conf import Setting

LINK_MINUTES = Setting("SIGN_IN_LINK_MINUTES", 60, "Minutes for which a sign-in link works.", 1)
INVITATION_DAYS = Setting("INVITATION_DAYS", 7, "Days for which an invitation works.", 1)
LOGIN_FAILURES = Setting("LOGIN_FAILURES", 5, "Wrong passwords after which a login is paused.", 1)
LOGIN_PAUSE_MINUTES = Setting("LOGIN_PAUSE_MINUTES", 15, "How long that pause lasts.", 1)
OIDC_ISSUER = Setting(
    "OIDC_ISSUER", "", "An OpenID Connect provider's URL. Unset: no single sign-on."
)
OIDC_CLIENT_ID = Setting("OIDC_CLIENT_ID", "", "Signoff's client id at that provider.")
OIDC_CLIENT_SECRET = Setting("OIDC_CLIENT_SECRET", "", "Its client secret.")
OIDC_OPEN = Setting(
    "OIDC_OPEN", False, "Let anyone whom the provider vouches for in as a member, uninvited."
)
