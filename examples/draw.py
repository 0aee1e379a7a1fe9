"""Draws the pictures in `drawings/`: `.venv/bin/python examples/draw.py`."""

from pathlib import Path

import parts
from panel import INK, Panel, ring
from parts import BLUE, BRIGHT, GOLD, GREEN, HAIR, LINEN, OCHRE, OLD_GOLD, RED, SKIN, WHITE, WOOD


def crucifixion() -> Panel:
    p = Panel(GOLD)
    p.block(0, 372, 400, 440, "#b9814c")
    for x in range(4, 400, 24):
        p.block(x, 362, x + 14, 373, "#b9814c")
        p.limb(f"{x + 7},388 {x + 7},397", (4, 4), WOOD)
    p.shape("0,430! 90,436 150,424 200,408 250,424 310,436 400,430! 400,500! 0,500!", "#6c6a3c")
    p.block(190, 44, 210, 424, WOOD)
    p.block(52, 104, 348, 123, WOOD)
    p.strokes("196,350 195,384 197,420 | 204,356 205,390 203,418 | 96,110 130,109 168,111 | 232,111 270,109 304,110")
    p.block(174, 42, 226, 63, WHITE)
    letters = "182,47 182,58 | 188,58! 188,47! 197,58! 197,47! | 203,58! 203,47! 210,49 203,53! 211,58! | 218,47 218,58"
    p.strokes(letters, RED.dark, 1.8, ends=1)
    p.shape("178,352! 222,358! 222,368! 178,362!", WOOD)
    with p.at(200, 0):
        _crucified(p)
    with p.at(200, 446):
        p.shape("-13,-4 -8,-14 8,-14 13,-4 8,6! 7,14! -7,14! -8,6!", WHITE)
        p.strokes("-6,-3 -5,-1 | 6,-3 5,-1", INK, 6, ends=1)
        p.strokes("0,2 0,6 | -4,9 -4,14 | 0,9 0,14 | 4,9 4,14", INK, 1.6, ends=0.6)
    with p.at(88, 232, 0.71):
        parts.halo(p)
        parts.praying(p)
    with p.at(312, 232, 0.71, mirror=True):
        parts.halo(p)
        parts.standing(p, GREEN, RED)
        with p.at(2, 2, degrees=10):
            parts.bare_head(p, HAIR)
        parts.sleeve(p, "-30,66 -14,104 6,56", RED)
        parts.hand(p, 7, 49, -100)
    parts.frame(p)
    return p


def _crucified(p: Panel) -> None:
    with p.at(-9, 118, 0.68):
        parts.halo(p, crossed=True)
    for mirror in (False, True):
        with p.at(0, 0, mirror=mirror):
            p.limb("22,149 66,136 114,116", (19, 13, 8), SKIN)
            parts.hand(p, 115, 115, -12, 0.8)
            p.disc(121, 114, 2, INK)
            p.strokes("121,116 121,124 120,134", RED.colour, 2)
    for leg, foot in (("12,240 4,288 5,340", "5,338 9,357"), ("-10,240 -16,288 -3,339", "-3,338 -6,356")):
        p.limb(foot, (9, 12, 9), SKIN)
        p.limb(leg, (25, 21, 16, 16, 9), SKIN)
    p.disc(-4, 349, 2, RED.dark)
    p.shape("-10,136! 10,136! 29,143 27,172 21,204 24,234! -22,234! -18,204 -27,172 -29,143", SKIN)
    ribs = "-21,168 -10,173 0,168 | 0,168 10,173 21,168 | -15,198 -8,185 1,180 9,185 16,198 | 1,190 1,202 2,214"
    p.strokes(ribs, parts.SKIN_LINE, 1.2)
    p.strokes("-21,180 -13,183 | -17,182 -16,192 -17,202", RED.colour, 2.2)
    cloth = "-23,222! 2,226 25,220! 29,246 25,270! 2,262! -28,274! -28,246"
    parts.drape(p, cloth, "-22,230 2,238 24,226 | -24,244 0,250 24,234 | -24,262 0,256 24,244", LINEN)
    p.limb("24,224 32,240 33,268", (9, 11, 3), WHITE)
    with p.at(-9, 122, 0.66, -24, mirror=True):
        parts.bare_head(p, HAIR, long=True, asleep=True)
        p.shape("-17,6! -10,23 5,33 15,21 18,8! 11,19 5,21 -5,18", HAIR, None, 0)
        p.strokes("-3,17 4,13 12,16", HAIR, 2.4)
        p.strokes("-26,-14 -12,-24 0,-20 12,-25 25,-15 | -26,-19 -12,-19 0,-26 12,-19 25,-20", GREEN.dark, 3, ends=1)


def virgin_and_child() -> Panel:
    p = Panel(GOLD)
    with p.at(172, 150, 2):
        parts.halo(p)
    p.shape("130,230! 220,230! 260,500! 110,500!", RED.colour)
    parts.drape(
        p, "130,200! 76,246 48,320 34,420 36,500! 366,500! 352,380 318,280 220,214! 176,262! 190,330 160,360! 156,280",
        "104,262 78,330 72,410 | 130,290 108,340 106,390 | 70,296 52,370 48,450 | 80,460 150,476 230,466"
        " | 334,350 344,420 342,480 | 140,320 132,350 136,384",
        BLUE,
    )  # fmt: skip
    with p.at(172, 156, 1.95, 13):
        parts.veiled_head(p)
    parts.star(p, 96, 290, 15)
    with p.at(274, 232, 1.12):
        parts.halo(p, crossed=True)
    for leg, foot in (("212,410 206,452", "207,453 188,461"), ("240,416 238,460", "239,461 220,470")):
        p.limb(leg, (22, 14), SKIN)
        p.limb(foot, (14, 9), SKIN)
    parts.drape(
        p, "256,270! 294,270! 316,296 320,350 306,400 262,414 250,432! 196,424! 194,380 236,354 238,300",
        "300,300 296,340 270,366 | 308,352 284,388 240,392 | 248,362 216,384 212,420 | 260,398 238,406 234,424",
        OCHRE, "250,429 222,427 197,421",
    )  # fmt: skip
    with p.at(273, 236, 1.2, -10, mirror=True):
        parts.bare_head(p, "#8f5522", young=True)
    with p.at(236, 314, mirror=True):
        parts.hand(p, 0, 0, -52, 1.05, blessing=True)
    parts.sleeve(p, "296,298 274,332 243,320", LINEN)
    with p.at(330, 400, mirror=True):
        parts.hand(p, 0, 0, -4, 1.9)
    p.limb("350,470 348,426 334,402", (36, 32, 22), BLUE.colour)
    p.strokes("344,392 332,397 323,408", BRIGHT, 5, ends=1)
    parts.hand(p, 158, 392, -24, 2.1)
    p.shape("150,384! 106,380 100,330! 60,330! 52,400 84,438 158,410!", BLUE.colour, None, 0)
    p.strokes("150,384 106,380 100,326 | 56,360 54,404 86,438 158,410", BLUE.dark, 3, ends=0.4)
    p.strokes("148,384 155,395 157,408", BRIGHT, 5, ends=1)
    p.strokes("68,370 72,404 100,422 142,408 | 84,340 88,386 110,400 138,394", BLUE.light, 2.6)
    parts.frame(p)
    return p


def annunciation() -> Panel:
    p = Panel(GOLD)
    p.block(246, 112, 400, 420, "#d9a48a")
    p.block(238, 102, 400, 116, "#efd3b4")
    p.shape("268,420! 268,190! 284,150 320,134 356,150 372,190! 372,420!", "#4a2a26")
    p.block(0, 410, 400, 500, "#e3cba0")
    for row, y in enumerate(range(410, 500, 19)):
        for x in range(-260 + 40 * (row % 2), 260, 80):
            near, far = 1.1 + row / 10, 1 + row / 10
            corners = ((x * far, y), ((x + 40) * far, y), ((x + 40) * near, y + 19), (x * near, y + 19))
            p.shape([complex(200 + across, down) for across, down in corners], "#a8573a", None, 0)
    p.strokes("190,84 284,180 | 184,90 268,190 | 198,80 298,168", "#fbeab0", 3)
    with p.at(186, 84, 1.05, 30):
        _dove(p)
    with p.at(122, 232, 0.8):
        _angel(p)
    with p.at(214, 452):
        _lilies(p)
    with p.at(318, 204, 0.8, mirror=True):
        parts.halo(p)
        parts.praying(p)
    parts.frame(p)
    return p


def _angel(p: Panel) -> None:
    for x, y, degrees in ((-14, 56, 16), (-34, 72, -4)):
        with p.at(x, y, degrees=degrees):
            for colour, reach in ((BLUE.colour, 1), (RED.colour, 0.72), (WHITE, 0.44)):
                for i in range(8, -1, -1):
                    root = complex(-2 - 5.5 * i, -11 * i)
                    tip = root + reach * complex(-46 - 3 * i + i * i / 3, 120 - 27 * i)
                    p.limb(f"{root.real},{root.imag} {tip.real},{tip.imag}", (12, 20, 17, 4), colour)
            p.limb("0,8 -14,-40 -48,-94", (18, 16, 5), BRIGHT)
    parts.halo(p)
    parts.drape(
        p, "-22,36! 22,36! 34,80 32,150 66,180 68,230 72,288! 10,294 -60,292 -112,284! -84,250 -46,216 -40,140 -42,66",
        "16,160 46,196 50,284 | 2,160 18,226 14,288 | -14,160 -16,230 -50,284 | -28,166 -38,236 -88,278"
        " | 8,56 12,96 8,134",
        LINEN, "70,284 10,290 -60,288 -106,281",
    )  # fmt: skip
    p.strokes("-38,140 -4,147 31,141 | -18,40 0,52 20,40", GOLD, 7, ends=1)
    with p.at(0, 0, degrees=4):
        parts.bare_head(p, "#a8622a", long=True)
    parts.hand(p, 52, 80, -58, 1.15, blessing=True)
    parts.sleeve(p, "-20,66 8,106 46,88", RED)


def _dove(p: Panel) -> None:
    p.disc(0, 0, 40, BLUE.light, BRIGHT)
    for ray in ring(0, 0, 38, 24):
        p.strokes(f"0,0 {ray.real},{ray.imag}", BRIGHT, 1.4)
    wing = "8,-2! 8,-18 -6,-32 -24,-38! -17,-28! -22,-26! -14,-19! -18,-15! -10,-10! -10,-2!"
    p.shape(wing, WHITE, shade=0.15)
    with p.at(0, 0, degrees=180, mirror=True):
        p.shape(wing, WHITE, shade=0.15)
    p.shape("26,-2! 33,1! 26,3!", RED.light)
    p.shape("27,0 21,-6 12,-5 0,-7 -16,-3! -33,-9! -35,0 -33,9! -16,3! 0,8 13,6 22,5", WHITE, shade=0.15)
    p.disc(22, -1.5, 1.1, INK)


def _lilies(p: Panel) -> None:
    p.strokes("0,-40 0,-100 2,-140 | 0,-60 -6,-96 -16,-116 | 0,-60 6,-86 16,-104", GREEN.dark, 2.2, ends=1)
    leaves = "0,-50 -10,-62 -20,-66 | 0,-56 10,-68 20,-70 | -1,-72 -12,-82 -20,-84 | 0,-110 7,-120 13,-122"
    p.strokes(leaves, GREEN.colour, 5)
    for x, y, degrees in ((2, -138, 0), (-15, -114, -42), (15, -102, 44)):
        with p.at(x, y, degrees=degrees):
            p.strokes("0,-12 -6,-28 | 0,-12 6,-28", RED.light, 1.6, ends=1)
            p.shape("0,0! -5,-13 -15,-18! -11,-22 -4,-19! 0,-29! 4,-19! 11,-22 15,-18! 5,-13", "#fffdf4", shade=0.1)
    p.shape("-10,-46! 10,-46! 6,-36 17,-20 13,-4 6,4! 12,10! -12,10! -6,4! -13,-4 -17,-20 -6,-36", BLUE.light)
    p.strokes("-16,-19 0,-15 16,-19", BRIGHT, 3, ends=1)


def saint_with_keys() -> Panel:
    p = Panel(GOLD)
    with p.at(200, 146, 1.95):
        parts.halo(p)
    parts.drape(
        p, "166,204! 104,232 70,290 52,400 50,500! 340,500! 320,290 230,204!",
        "180,250 176,330 184,410 | 206,256 208,320 200,380 | 112,256 92,320 84,390 | 140,250 128,290 126,330",
        BLUE, "158,212 174,234 200,243 232,226",
    )  # fmt: skip
    parts.drape(
        p, "230,200! 296,228 332,290 350,400 352,500! 50,500! 54,440! 130,424 196,372 228,290",
        "256,232 250,300 224,372 | 286,250 282,290 270,320 | 318,300 334,390 332,480 | 200,396 150,444 70,464"
        " | 226,430 180,466 120,480",
        OCHRE,
    )  # fmt: skip
    with p.at(196, 148, 1.9):
        _old_head(p)
    with p.at(268, 370, degrees=7):
        p.block(-36, -52, 48, 60, WHITE)
        p.block(-42, -58, 42, 54, RED.colour)
        p.strokes("-35,-51! 35,-51! 35,47! -35,47! -35,-51! | 0,-36 0,26 | -19,-14 19,-14", BRIGHT, 4, ends=1)
        p.strokes("38,-30 48,-26 | 38,26 48,30", OLD_GOLD, 7, ends=1)
        with p.at(24, 64, mirror=True):
            parts.hand(p, 0, 0, -30, 1.9)
        p.shape("34,52! 60,58 72,40! 82,90 54,104 20,76!", OCHRE.colour, None, 0)
        p.strokes("34,52 60,58 72,36 | 20,76 54,104 84,92 | 42,70 58,82 74,76", OCHRE.dark, 2.6, ends=0.4)
        p.strokes("34,52 26,63 20,76", BRIGHT, 5, ends=1)
    for degrees, metal in ((-15, "#d5d9dc"), (13, BRIGHT)):
        with p.at(138, 362, degrees=degrees, mirror=degrees > 0):
            bit = "0,-112! -30,-112! -30,-103! -19,-103! -19,-96! -30,-96! -30,-88! -19,-88! -19,-81! 0,-81!"
            p.shape(bit, metal, shade=0.2)
            p.limb("0,-116 0,40", (9, 9), metal)
            p.limb("-7,26 7,26", (5, 5), metal)
            p.disc(0, 58, 20, metal, INK, 0.3)
            p.disc(0, 58, 11, BLUE.dark, INK)
    parts.hand(p, 104, 370, -10, 1.8)
    p.shape("98,357! 88,350 92,316! 68,316! 56,380 70,404 104,385!", BLUE.colour, None, 0)
    p.strokes("98,357 88,348 94,310 | 56,376 70,404 104,385 | 76,330 72,372 92,374", BLUE.dark, 2.8, ends=0.4)
    p.strokes("98,358 104,369 104,384", BRIGHT, 5, ends=1)
    parts.frame(p)
    return p


def _old_head(p: Panel) -> None:
    grey, curl = "#dcd8cc", "#7d786e"
    p.disc(0, -9, 24, grey, INK, 0.3)
    parts.face(p)
    p.shape("-19,0! -19,16 -8,31 6,35 17,27 20,12 19,2! 14,12 6,12 -2,12 -12,10", grey, curl)
    p.strokes("0,17 5,16.6 10,17", "#a04434", 2.2)
    p.strokes("-13,-7 -6,-9.4 1,-7 | 7,-7 12,-8.6 18,-6.4", curl, 2)
    p.strokes("-7,-15 3,-16.5 12,-14.6 | -5,-12.4 3,-13.4 10,-12", "#c48d5c", 0.8)
    locks = [point for point in ring(0, -7, 22, 20) if point.imag < 0]
    beard = [point for point in ring(2, 13, 16, 14) if point.imag > 14]
    for point in (*locks, *beard):
        with p.at(point.real, point.imag):
            p.disc(0, 0, 4.6, grey, curl, 0.2)
            p.strokes("-2,1 -1,-2 2,-1 1,1.6", curl, 0.7)


def still_life() -> Panel:
    p = Panel("#3d4836")
    p.block(0, 340, 400, 452, "#94602f")
    p.block(0, 452, 400, 500, WOOD)
    cloth = "110,346! 350,346! 376,452! 372,488! 230,482 84,490! 82,452!"
    parts.drape(p, cloth, "84,452 230,453 374,452 | 160,420 154,452 158,484 | 300,430 304,456 300,482", LINEN)
    p.strokes("110,170 56,176 54,240 92,286", INK, 15, ends=1)
    p.strokes("110,170 56,176 54,240 92,286", "#a9552c", 13, ends=1)
    jug = "98,140! 160,141! 190,134! 168,180 198,250 196,320 170,378! 134,384 98,378! 72,320 74,250 104,186"
    p.shape(jug, "#b8622f", shade=0.7)
    p.strokes("74,262 134,276 199,262 | 72,280 134,294 200,280", WHITE, 4, ends=0.8)
    p.strokes("112,200 94,232 88,254", "#e5a066", 7)
    p.shape("272,170! 294,170! 295,222 318,262 318,366! 283,372 248,366! 248,262 271,222", "#1f3d2b", shade=0.7)
    p.block(274, 154, 292, 170, "#c39a62")
    p.strokes("277,180 276,226 259,264 258,310", "#8fb596", 4)
    for x, y, colour in ((206, 344, RED.colour), (298, 346, "#9aa63c"), (250, 346, "#e58a24"), (230, 310, "#c9482c")):
        p.disc(x, y, 27, colour, INK, 0.6)
        p.strokes(f"{x - 17},{y - 4} {x - 14},{y - 13} {x - 6},{y - 18}", "#f8de9c", 3.5)
        p.strokes(f"{x + 2},{y - 19} {x + 3},{y - 27} {x + 8},{y - 33}", INK, 2.2, ends=0.7)
    p.shape("166,354! 252,364 338,354! 318,394 282,412! 286,422! 218,422! 222,412! 186,394", "#dfe4e6", shade=0.6)
    p.strokes("174,366 252,377 330,366 | 198,394 252,401 306,394", BLUE.colour, 4, ends=0.7)
    for x, degrees in ((128, -12), (52, 20)):
        with p.at(x, 414, degrees=degrees):
            p.shape("-34,0! -26,-7 -10,-20 12,-19 27,-6 34,0! 26,7 10,20 -12,19 -27,6", "#f0cc3c", shade=0.5)
            p.strokes("-18,-6 -8,-13 6,-13", "#fdf0a8", 3.5)
    return p


if __name__ == "__main__":
    for number, draw in enumerate((crucifixion, virgin_and_child, annunciation, saint_with_keys, still_life), 1):
        draw().save(Path(__file__).with_name("drawings") / f"drawing-{number}.png")
