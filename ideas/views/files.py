"""Files as a browser or a client sends and receives them."""

from collections.abc import Iterable
from mimetypes import guess_type

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.utils.http import content_disposition_header

from governance.core.text import MEGABYTE
from governance.views.base import upload
from ideas.core.folder import MAX_ARCHIVE, unzipped


def download(data: bytes, name: str) -> HttpResponse:
    kind = guess_type(name)[0] or "text/markdown"
    headers = {"Content-Disposition": content_disposition_header(True, name) or "attachment"}
    return HttpResponse(data, content_type=kind, headers=headers)


def folder_of(files: Iterable["UploadedFile[bytes]"]) -> dict[str, bytes]:
    folder: dict[str, bytes] = {}
    for file in files:
        zipped = (file.name or "").lower().endswith(".zip")
        name, data = upload(file, limit=MAX_ARCHIVE if zipped else MEGABYTE)
        folder |= unzipped(data, name=name) if zipped else {name: data}
    return folder
