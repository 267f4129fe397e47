from dataclasses import dataclass


@dataclass(frozen=True)
class Choices:
    """What a person allowed when they connected a host."""

    #: Write each repository's items inside it, in files that are Signoff's alone.
    repositories: bool = True
    search: bool = False
    study: bool = False
    #: With ``study``: every project, and not only the one that the agent is working in.
    study_all: bool = False
    #: Bring what the host writes in its own memory to the inbox.
    memories: bool = False

    @property
    def scopes(self) -> list[str]:
        wanted = {
            "search": self.search,
            "study": self.study,
            "study-all": self.study and self.study_all,
        }
        return [scope for scope, granted in wanted.items() if granted]
