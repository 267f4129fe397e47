from foundation.conf import Setting

TRUSTED_INSTALLERS = Setting(
    "SAFETY_TRUSTED_INSTALLERS",
    "",
    "Comma-separated hosts, each with an optional path, whose install scripts only warn.",
)
