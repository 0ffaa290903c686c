"""The files that a judge is told of and never shown: images, sounds, videos and fonts."""

import re

_MEDIA = re.compile(
    r"\.(png|jpe?g|gif|webp|avif|heic|bmp|tiff?|ico|icns"
    r"|mp3|wav|ogg|flac|m4a|mp4|mov|webm|woff2?|ttf|otf|eot)$",
    re.IGNORECASE,
)


def is_media_name(name: str) -> bool:
    return _MEDIA.search(name) is not None
