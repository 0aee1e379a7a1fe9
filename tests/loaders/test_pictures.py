import hashlib
import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
import pyvips
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from emile.loaders import pictures
from emile.loaders.pictures import decode, picture_id
from emile.ontology.errors import InputError

pillow_heif.register_heif_opener()
FORMATS = ["JPEG", "PNG", "TIFF", "WEBP", "JPEG2000", "HEIF", "AVIF", "GIF", "BMP"]


def plain(width=120, height=80):
    """Four different corners, so that any turn or mirroring shows."""
    corners = np.array([[(190, 70, 60), (70, 160, 90)], [(70, 90, 170), (230, 220, 200)]], np.uint8)
    return Image.fromarray(corners).resize((width, height), Image.Resampling.NEAREST)


def difference(one, other):
    assert (one.mode, one.size) == ("RGB", other.size)
    return np.abs(np.asarray(one, float) - np.asarray(other.convert("RGB"), float)).mean()


@pytest.fixture
def saved(tmp_path):
    def saved(image, format_, **options):
        # The name is wrong for most formats, and awkward for all.
        path = tmp_path / "l'e\u0301tude 100% [1].JPG[shrink=2]"
        image.save(path, format_, **options)
        return path

    return saved


@pytest.mark.parametrize("format_", FORMATS)
def test_every_format_is_read_by_its_content_and_never_enlarged(saved, format_):
    path = saved(plain(), format_)
    assert difference(decode(path).image, plain()) < 4
    small = decode(path, 30)
    assert (small.image.size, small.size_wh) == ((30, 20), (120, 80))
    assert difference(small.image, plain(30, 20)) < 8


@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize("options", [{}, {"subsampling": 0}, {"subsampling": 1}, {"progressive": True}])
def test_a_plain_jpeg_has_pillows_very_bytes(saved, mode, options):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (77, 101, 3), np.uint8))
    path = saved(noise.convert(mode), "JPEG", **options)
    with Image.open(path) as expected:
        assert decode(path, 101).image.tobytes() == expected.convert("RGB").tobytes()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("format_", "mode"), [*((f, "RGB") for f in ["JPEG", "TIFF", "PNG", "WEBP", "HEIF", "AVIF"]), ("JPEG", "CMYK")]
)
def test_exif_orientation(saved, format_, mode, orientation):
    stored = plain().convert(mode)
    stored.getexif()[0x0112] = orientation
    upright = ImageOps.exif_transpose(stored)
    path = saved(stored, format_, exif=stored.getexif().tobytes())
    assert difference(decode(path).image, upright) < 4
    assert decode(path, 30).size_wh == upright.size


@pytest.mark.parametrize("format_", ["JPEG", "TIFF", "JPEG2000"])
def test_cmyk_without_a_profile(saved, format_):
    assert difference(decode(saved(plain().convert("CMYK"), format_)).image, plain()) < 2


@pytest.mark.parametrize(
    ("profile", "format_"), [*(("p3", f) for f in ["JPEG", "PNG", "TIFF", "WEBP", "HEIF"]), ("cmyk", "JPEG")]
)
def test_icc_profiles_are_applied(saved, profile, format_):
    converted = pyvips.Image.new_from_array(np.asarray(plain()), interpretation="srgb").icc_transform(profile)
    stored = Image.frombytes("CMYK" if profile == "cmyk" else "RGB", (120, 80), bytes(converted.write_to_memory()))
    path = saved(
        stored, format_, icc_profile=converted.get("icc-profile-data"), quality=100 if format_ != "TIFF" else None
    )
    assert difference(decode(path).image, plain()) < 0.6 * difference(stored.convert("RGB"), plain())


def test_the_profile_of_a_jpeg_2000_is_applied(saved):
    converted = pyvips.Image.new_from_array(np.asarray(plain()), interpretation="srgb").icc_transform("p3")
    path = saved(Image.fromarray(converted.numpy()), "JPEG2000")
    data, profile = path.read_bytes(), converted.get("icc-profile-data")
    header, colour = data.index(b"jp2h") - 4, data.index(b"colr") - 4
    box = struct.pack(">I4s3B", 11 + len(profile), b"colr", 2, 0, 0) + profile
    length = struct.pack(">I", int.from_bytes(data[header : header + 4]) + len(box) - 15)
    path.write_bytes(data[:header] + length + data[header + 4 : colour] + box + data[colour + 15 :])
    assert difference(decode(path).image, plain()) < 1


@pytest.mark.parametrize(
    "profile", [b"not a profile", ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()]
)
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_profile_that_does_not_fit_is_ignored(saved, mode, profile):
    image = plain().convert(mode)
    assert difference(decode(saved(image, "JPEG", icc_profile=profile)).image, image) < 3


@pytest.mark.parametrize("format_", ["PNG", "TIFF", "JPEG2000"])
@pytest.mark.parametrize("side", [120, 30])
def test_sixteen_bit_grey_keeps_its_tones(saved, format_, side):
    deep = Image.fromarray(np.asarray(plain().convert("L")).astype(np.uint16) * 257)
    assert difference(decode(saved(deep, format_), side).image, plain(side, side * 2 // 3).convert("L")) < 3


def test_sixteen_bit_colour_and_lab(tmp_path):
    image = pyvips.Image.new_from_array(np.asarray(plain()), interpretation="srgb")
    for space in ("rgb16", "labq", "labs"):
        image.colourspace(space).tiffsave(str(tmp_path / "a.tif"))
        assert difference(decode(tmp_path / "a.tif").image, plain()) < 4  # 8-bit Lab is written for D65, read as D50


@pytest.mark.parametrize(("mode", "format_"), [("P", "PNG"), ("P", "TIFF"), ("P", "BMP"), ("1", "TIFF"), ("1", "PNG")])
def test_palettes_and_bitmaps(saved, mode, format_):
    image = plain().convert(mode)
    assert difference(decode(saved(image, format_)).image, image) == 0


@pytest.mark.parametrize(
    ("mode", "format_"), [*(("RGBA", f) for f in ["PNG", "TIFF", "WEBP", "JPEG2000", "GIF", "HEIF"]), ("LA", "PNG")]
)
def test_transparency_lies_on_white(saved, mode, format_):
    image = plain().convert("RGBA")
    image.paste((0, 0, 0, 0), (0, 0, 60, 80))
    expected = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert(mode).convert("RGBA"))
    assert difference(decode(saved(image.convert(mode), format_)).image, expected) < 4


@pytest.mark.parametrize("subifd", [False, True])
def test_a_pyramid_reports_its_full_size(tmp_path, subifd):
    path = tmp_path / "pyramid.tif"
    pyvips.Image.new_from_array(np.asarray(plain(1200, 800))).tiffsave(
        str(path), tile=True, pyramid=True, subifd=subifd
    )
    decoded = decode(path, 120)
    assert decoded.size_wh == (1200, 800)
    assert difference(decoded.image, plain()) < 2


@given(st.integers(2, 300), st.integers(2, 300), st.integers(2, 200), st.sampled_from(["JPEG", "PNG", "JPEG2000"]))
def test_any_size_fits_and_keeps_its_shape(tmp_path_factory, width, height, side, format_):
    path = tmp_path_factory.getbasetemp() / "sized"
    plain(width, height).save(path, format_)
    decoded = decode(path, side)
    scale = min(side / max(width, height), 1)
    assert decoded.size_wh == (width, height)
    assert max(decoded.image.size) == min(side, max(width, height))
    assert decoded.image.size == pytest.approx((width * scale, height * scale), abs=1.5)


@pytest.mark.parametrize("options", [{"num_resolutions": 1}, {"tile_size": (64, 64)}, {"no_jp2": True}])
def test_jpeg_2000_layouts(saved, options):
    assert difference(decode(saved(plain(601, 401), "JPEG2000", **options), 60).image, plain(60, 40)) < 6


@pytest.mark.parametrize("format_", FORMATS)
@pytest.mark.parametrize("side", [1024, 40])
def test_a_truncated_file_is_named(saved, format_, side):
    path = saved(Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8)), format_)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match="truncated or damaged") as caught:
        decode(path, side)
    assert caught.value.source == str(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"<!DOCTYPE html>", "web page"), (b"%PDF-1.4", "PDF"), (b"<svg/>", "XML"), (b"hi", "not a pic")],
)
def test_what_is_not_a_picture(write, content, cause):
    with pytest.raises(InputError, match=cause):
        decode(write("a.jpg", content))


def test_a_header_that_claims_too_many_pixels(write):
    file = io.BytesIO()
    plain().save(file, "PNG")
    data = file.getvalue()
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + data[24:29]
    with pytest.raises(InputError, match="60000 x 60000 pixels is over the limit"):
        decode(write("a.png", data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]))


def test_only_a_format_that_is_held_whole_has_the_lower_limit(saved, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_HELD_BYTES", 1000)
    assert decode(saved(plain(), "JPEG")).size_wh == (120, 80)
    with pytest.raises(InputError, match="decoded whole"):
        decode(saved(plain(), "JPEG", progressive=True))


def test_picture_id(write, tmp_path):
    assert picture_id(write("a.jpg", b"abc")) == hashlib.sha256(b"abc").hexdigest()
    for read in (picture_id, decode):
        with pytest.raises(InputError, match="No such file"):
            read(tmp_path / "gone.jpg")


def test_light_modules_import_nothing_heavy():
    code = "import sys, emile.loaders.dates, emile.loaders.records, emile.loaders.pictures, emile.loaders.sources;"
    code += "print(*{'pandas', 'torch', 'httpx', 'requests', 'urllib3', 'http.client'} & set(sys.modules), end='')"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == ""
