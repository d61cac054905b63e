"""A picture's place on Earth, from its GPS or GeoTIFF tags."""

from collections.abc import Mapping
from contextlib import suppress
from math import atan, degrees, isnan, sinh
from typing import Any, TypeAlias

import utm
from PIL import ExifTags, TiffImagePlugin

from connector.content.metadata import Metadata
from connector.parsers.base import Input
from connector.parsers.picture.opening import open_picture

_Point: TypeAlias = tuple[float, float]

_PIXEL_SCALE, _TIE_POINTS, _TRANSFORMATION, _GEO_KEYS = 33550, 33922, 34264, 34735
_MODEL_KEY, _PROJECTION_KEY = 1024, 3072
_BIG_TIFF = 43
_GEOGRAPHIC_MODEL = 2
_WEB_MERCATOR = 3857
_EARTH_RADIUS = 6_378_137
# EPSG codes of UTM zones on WGS 84, and on NAD83 and ETRS89, which lie within two metres of it.
_UTM_NORTH = {*range(32601, 32661), *range(26901, 26924), *range(25828, 25839)}
_UTM_SOUTH = range(32701, 32761)
# Cameras without a fix write empty or zero fractions, and programs write tags with too few values.
_FAULTY_TAGS = (KeyError, IndexError, TypeError, ValueError, ZeroDivisionError, OverflowError)


def add_position(source: Input, metadata: Metadata) -> None:
    tags, gps = _read_tags(source)
    point = None
    with suppress(*_FAULTY_TAGS):
        point = _from_gps(gps) if ExifTags.GPS.GPSLatitude in gps else _from_geotiff(tags, metadata)
    if point and abs(point[0]) <= 90 and abs(point[1]) <= 180 and point != (0, 0):
        metadata.add("location", f"{point[0]:.6f},{point[1]:.6f}")


def _read_tags(source: Input) -> tuple[dict[int, Any], dict[int, Any]]:
    """A GeoTIFF's tags are read directly: maps often have more bands or pixels than Pillow would open."""
    with source.path.open("rb") as stream:
        header = stream.read(16)
        if header[:4] in TiffImagePlugin.PREFIXES:
            directory = TiffImagePlugin.ImageFileDirectory_v2(header if header[2] == _BIG_TIFF else header[:8])
            stream.seek(directory.next)
            directory.load(stream)
            if _GEO_KEYS in directory:
                return dict(directory), {}
    with open_picture(source) as picture:
        return {}, picture.getexif().get_ifd(ExifTags.IFD.GPSInfo)


def _from_gps(gps: Mapping[int, Any]) -> _Point:
    def angle(value: int, side: int, negative: str) -> float:
        parts = gps[value] if isinstance(gps[value], tuple) else (gps[value],)
        size = float(parts[0]) + sum(float(part) / 60**at for at, part in enumerate(parts) if at and not isnan(part))
        return -size if str(gps.get(side, "")).upper().startswith(negative) else size

    tag = ExifTags.GPS
    return angle(tag.GPSLatitude, tag.GPSLatitudeRef, "S"), angle(tag.GPSLongitude, tag.GPSLongitudeRef, "W")


def _from_geotiff(tags: Mapping[int, Any], metadata: Metadata) -> _Point | None:
    directory = tags[_GEO_KEYS]  # a header and then entries, each of four numbers: key, place, count, value
    keys = dict(zip(directory[4::4], directory[7::4], strict=False))
    x, y = _middle(tags)
    if keys.get(_MODEL_KEY) == _GEOGRAPHIC_MODEL:
        return y, x - 360 if x > 180 else x
    code = keys[_PROJECTION_KEY]
    metadata.add("geo:projection", f"EPSG:{code}")
    if code == _WEB_MERCATOR:
        return degrees(atan(sinh(y / _EARTH_RADIUS))), degrees(x / _EARTH_RADIUS)
    if code in _UTM_NORTH or code in _UTM_SOUTH:
        latitude, longitude = utm.to_latlon(x, y, code % 100, northern=code in _UTM_NORTH, strict=False)
        return float(latitude), float(longitude)
    return None


def _middle(tags: Mapping[int, Any]) -> _Point:
    """The middle of the picture in the map's own coordinates."""
    column, row = tags[ExifTags.Base.ImageWidth] / 2, tags[ExifTags.Base.ImageLength] / 2
    if matrix := tags.get(_TRANSFORMATION):
        return matrix[0] * column + matrix[1] * row + matrix[3], matrix[4] * column + matrix[5] * row + matrix[7]
    tied_column, tied_row, _, x, y = tags[_TIE_POINTS][:5]
    across, down = tags.get(_PIXEL_SCALE, (0, 0))[:2]
    return x + (column - tied_column) * across, y - (row - tied_row) * down
