from django.utils.translation import gettext_lazy

from bridge.targets.files.documents import Document
from bridge.targets.files.textfile import TextFile
from bridge.targets.types.base import Files
from foundation.text.limits import Limit


class Markdown(Files):
    name = "markdown"
    label = gettext_lazy("Markdown file")
    takes_as_location = "the path of one file"
    accepts = frozenset({"limit"})
    is_folder = False

    def prepare(self) -> None:
        super().prepare()
        TextFile.read(self.path)

    def documents(self) -> list[Document]:
        size = self.options.get("limit")
        return [Document(self.path, Limit(size) if size else None)]
