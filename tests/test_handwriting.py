import json
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from digit_recognizer import InputError, read
from digit_recognizer.data.digits import NOT_A_DIGIT
from digit_recognizer.handwriting import strokes
from digit_recognizer.handwriting.make_model import lessons
from digit_recognizer.handwriting.read import MODEL
from digit_recognizer.handwriting.samples import in_a_row, photograph, write

NUMBER = "4071"
MASK = write(NUMBER, seed=3)
PHOTO = photograph(MASK)


def text(picture):
    return read(picture)[0].text


def drawn(shape, seed=0):
    return strokes.draw(shape, np.random.default_rng(seed), pen=6)


@pytest.mark.parametrize(
    "scene",
    [
        {"shadow": 0.6},
        {"ink": (240, 240, 230), "paper": (30, 60, 45)},
        {"ink": (200, 30, 30), "paper": (250, 235, 110)},
        {"ink": (200, 40, 40), "paper": (40, 130, 60), "shadow": 0},
        {"ink": (165, 165, 165), "paper": (240, 240, 240)},
        {"ruled": 40},
        {"ruled": 130},
        {"squared": 28},
        {"squared": 28, "ink": (110, 110, 120)},
        {"margin": 0},
    ],
    ids=str,
)
def test_inks_papers_and_lighting(scene):
    assert text(photograph(MASK, **scene)) == NUMBER


@pytest.mark.parametrize(("height", "pen"), [(24, 2), (400, 1), (90, 15)])
def test_sizes_and_pens(height, pen):
    mask = np.pad(write("2356", height=height, pen=pen, gap=height // 4), 30)
    assert text(mask) == text(~mask) == "2356"


@pytest.mark.parametrize("digit", range(10))
def test_every_way_of_writing_a_digit_cropped_tightly_or_not(digit):
    for shape in strokes.DIGITS[digit]:
        mask = drawn(shape)
        assert (text(photograph(mask)), text(~np.pad(mask, 1))) == (str(digit), str(digit)), shape


def test_real_digits_that_the_model_may_have_seen(sample):
    right = [
        text(255 - image) == str(label)
        for image, label in zip(sample.images[:200], sample.labels, strict=False)
    ]
    assert np.mean(right) >= 0.98


def test_a_small_digit_in_the_corner_of_a_large_photo(tmp_path):
    page = Image.new("RGB", (4000, 3000), (235, 228, 210))
    page.paste(photograph(write("5", height=60, pen=5), shadow=0, margin=10), (3800, 2850))
    page.save(tmp_path / "page.jpg", quality=90)
    (digit,) = read(tmp_path / "page.jpg")[0].digits
    assert digit.value == 5
    assert digit.box[:2] == pytest.approx((3810, 2860), abs=6)


def test_a_sheet_on_a_dark_desk():
    desk = photograph(np.zeros((500, 800), bool), paper=(70, 50, 35), margin=0)
    sheet = photograph(MASK, margin=110).convert("RGBA").rotate(6, Image.BICUBIC, expand=True)
    desk.paste(sheet, (120, 60), sheet)
    assert text(desk) == NUMBER


@pytest.mark.parametrize("frame", [(0, 0, 999, 999), (-9, 3, 5, 999), (20, 20, -20, -20)])
def test_the_edges_of_a_box(frame):
    photo = photograph(drawn(strokes.DIGITS[3][0]))
    left, top, right, bottom = frame
    corners = (
        left,
        top,
        right % (photo.width + 1000 * (right > 0)),
        bottom % (photo.height + 1000 * (bottom > 0)),
    )
    ImageDraw.Draw(photo).rectangle(corners, outline="black", width=3)
    assert text(photo) == "3"


def test_an_underline_and_a_row_of_boxes():
    underlined = PHOTO.copy()
    ImageDraw.Draw(underlined).line((40, 143, 380, 140), fill=(30, 40, 120), width=5)
    form = Image.new("L", (540, 220), 255)
    for place, mask in enumerate(map(write, "2583")):
        form.paste(0, (65 + 110 * place, 60), Image.fromarray(mask))
        ImageDraw.Draw(form).rectangle((50 + 110 * place, 45, 162 + 110 * place, 175), None, 0, 3)
    assert (text(underlined), text(form)) == (NUMBER, "2583")


def test_lines_come_in_reading_order_with_their_boxes():
    (reading,) = read(photograph(write("2027\n86\n354")).rotate(3, fillcolor=(235, 228, 210)))
    assert reading.text == "2027\n86\n354"
    for one, other in zip(reading.digits, reading.digits[1:], strict=False):
        assert one.box[0] < other.box[0] if one.line == other.line else one.box[1] < other.box[1]


@pytest.mark.parametrize(
    ("shape", "digit"), [("30 24|~24 54 76 58 19|50 90", "5"), ("20 15 65|80 79", "4")]
)
def test_separate_strokes_stay_one_digit(shape, digit):
    mask = drawn(shape)
    assert cv2.connectedComponents(mask.astype(np.uint8))[0] == 3
    assert text(photograph(mask)) == digit


def test_touching_digits_are_split():
    row = in_a_row(
        [drawn(strokes.DIGITS[n][0]) for n in (8, 0, 0, 6)], -9, np.random.default_rng(0)
    )
    assert cv2.connectedComponents(row.astype(np.uint8))[0] < 4
    assert text(photograph(row)) == "8006"


@pytest.mark.parametrize(
    "scene", [{}, {"ruled": 30}, {"squared": 25}, {"paper": (0, 0, 0)}], ids=str
)
def test_blank_paper(scene):
    (reading,) = read(photograph(np.zeros((200, 300), bool), **scene))
    assert (reading.text, reading.confidence) == ("", 0)
    assert "\tno digit found\t" in str(reading)


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 2), (3, 3), (40, 40), (300, 300)])
def test_noise_is_never_a_sure_digit(shape):
    assert not read(np.random.default_rng(0).integers(0, 256, shape, np.uint8))[0].sure


def test_letters_and_scribbles_are_unsure():
    marks = [
        *map(drawn, strokes.NOT_DIGITS),
        *(strokes.scribble(np.random.default_rng(n)) for n in range(20)),
    ]
    readings = read(*map(photograph, marks))
    assert sum(reading.sure for reading in readings) <= 2
    assert str(readings[0]).endswith("\tunsure")


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp", "bmp", "tif", "heic"])
def test_file_formats(tmp_path, suffix):
    PHOTO.save(tmp_path / f"照片 1.{suffix}")
    assert text(tmp_path / f"照片 1.{suffix}") == NUMBER


def in_alpha(ink):
    image = Image.new("RGBA", np.pad(MASK, 20).shape[::-1], ink)
    image.putalpha(Image.fromarray(np.pad(MASK, 20)))
    return image


@pytest.mark.parametrize(
    ("image", "suffix"),
    [
        (PHOTO.convert("P"), "png"),
        (PHOTO.convert("CMYK"), "jpg"),
        (Image.fromarray(np.asarray(PHOTO.convert("L"), np.uint16) * 257), "png"),
        (in_alpha("black"), "png"),
        (in_alpha("white"), "png"),
        (in_alpha("white").convert("LA"), "png"),
    ],
    ids=lambda value: getattr(value, "mode", value),
)
def test_kinds_of_pixel(tmp_path, image, suffix):
    image.save(tmp_path / f"picture.{suffix}")
    assert text(tmp_path / f"picture.{suffix}") == text(image) == NUMBER


@pytest.mark.parametrize("suffix", ["jpg", "tif", "heic"])
def test_exif_rotation(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    PHOTO.rotate(90, expand=True).save(tmp_path / f"turned.{suffix}", exif=exif.tobytes())
    assert text(tmp_path / f"turned.{suffix}") == NUMBER


def test_arrays():
    assert text(np.asarray(PHOTO)) == text(np.asarray(PHOTO.convert("L")) / 255) == NUMBER
    with pytest.raises(InputError, match="not a picture"):
        read(np.zeros((5, 28, 28)))


def test_a_bad_file_in_a_batch_does_not_stop_the_rest(tmp_path, digits_command):
    PHOTO.save(tmp_path / "c.png")
    (tmp_path / "a.png").write_text("not a picture")
    (tmp_path / "b.png").write_bytes((tmp_path / "c.png").read_bytes()[:2000])
    status, out, error = digits_command("read", tmp_path / "gone.png", tmp_path, "--json")
    assert status == 1
    assert [name in error for name in ("gone.png", "a.png", "b.png", "c.png")] == [True] * 3 + [
        False
    ]
    line = json.loads(out)
    assert (line["path"], line["text"]) == (str(tmp_path / "c.png"), NUMBER)
    assert line["confidence"] > 0.9


@pytest.mark.parametrize("side", [9_000, 11_000, 60_000])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, side):
    Image.new("L", (1, 1)).save(tmp_path / "huge.png")
    content = (tmp_path / "huge.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    (tmp_path / "huge.png").write_bytes(
        content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
    )
    with pytest.raises(InputError, match="80 million pixels"):
        read(tmp_path / "huge.png")


def test_explain_saves_a_new_picture_each_time(tmp_path, digits_command):
    PHOTO.save(file := tmp_path / "$1$.png")
    status, out, _ = digits_command("read", file, file, "--explain", tmp_path / "seen")
    assert (status, out.split("\t")[:2]) == (0, [str(file), NUMBER])
    assert [Image.open(each).width for each in (tmp_path / "seen").iterdir()] == [810, 810]


def test_a_users_run_names_the_digits(run):
    digit = read(PHOTO, model=run.folder)[0].digits[1]
    assert (digit.probabilities == run.predict(digit.image[None])[0]).all()


def test_the_shipped_model_is_small_and_is_no_run(data, tmp_path, digits_command):
    assert len(MODEL.read_bytes()) < 2_000_000
    for place in (MODEL, MODEL.parent):
        _, _, error = digits_command(
            "predict", place, data / "test.csv", "--to", tmp_path / "s.csv"
        )
        assert "is not a run folder" in error


def test_the_shipped_models_lessons_can_be_made_again(sample):
    digits = lessons(sample[:200], np.random.default_rng(0))
    assert set(digits.labels) == {NOT_A_DIGIT, *range(10)}
    assert digits.images.max(axis=(1, 2)).min() > 0
