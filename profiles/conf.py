from foundation.conf import Setting

FILE = Setting(
    "TAGS_FILE", "", "A TOML file that replaces the built-in tag dimensions. Read once, at start."
)
