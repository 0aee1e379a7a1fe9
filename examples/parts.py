"""What the drawings share. People face right, and their origin is the middle of the face."""

from typing import NamedTuple

from panel import INK, Panel, ring

GOLD, BRIGHT, OLD_GOLD = "#d9a63e", "#f3cf6b", "#9c6b1e"
SKIN, SKIN_LINE, WHITE, WOOD, HAIR = "#e9bd8c", "#8a4f2a", "#f7f0de", "#6d4222", "#6b3a1a"


class Cloth(NamedTuple):
    colour: str
    dark: str
    light: str


BLUE = Cloth("#23468c", "#12244f", "#5078bd")
RED = Cloth("#b3302a", "#6e1616", "#dc6a4e")
GREEN = Cloth("#47744a", "#23422b", "#80a672")
OCHRE = Cloth("#cf8426", "#86480f", "#f0bb5e")
LINEN = Cloth(WHITE, "#b0a184", "#ffffff")


def drape(p: Panel, outline: str, folds: str, cloth: Cloth, hem: str = "") -> None:
    p.shape(outline, cloth.colour, shade=0.5)
    with p.at(-2.2, -1):
        p.strokes(folds, cloth.light, 2.4)
    p.strokes(folds, cloth.dark, 2.8)
    if hem:
        p.strokes(hem, BRIGHT, 2.6, ends=1)


def frame(p: Panel) -> None:
    """A pointed arch in a red border."""
    for mirror in (False, True):
        with p.at(200, 0, mirror=mirror):
            p.shape("0,0! 200,0! 200,500! 0,500! 0,484! 184,484! 184,130! 168,72 100,30 0,14!", "#74231b", None, 0)
            p.strokes("0,484! 184,484! 184,130! 168,72 100,30 0,14! | 0,5! 195,5! 195,495! 0,495!", BRIGHT, 2, ends=1)
            for leaf in ring(172, 28, 7, 4):
                p.disc(leaf.real, leaf.imag, 5.5, GOLD)
            p.disc(172, 28, 3.5, BLUE.colour)


def star(p: Panel, x: float, y: float, radius: float) -> None:
    tips = zip(ring(x, y, radius, 16)[::2], ring(x, y, radius * 0.38, 16)[1::2], strict=True)
    p.shape([point for pair in tips for point in pair], BRIGHT, None, 0)


def halo(p: Panel, crossed: bool = False) -> None:
    p.disc(0, -5, 50, BRIGHT, "#8a3a18")
    p.disc(0, -5, 42, "#f8de8c", OLD_GOLD)
    for punch in ring(0, -5, 46, 36):
        p.disc(punch.real, punch.imag, 1.2, OLD_GOLD)
    for degrees in (-90, 0, 90) if crossed else ():
        with p.at(0, -5, degrees=degrees):
            p.shape("-4,0! -9,-48! 0,-49 9,-48! 4,0!", RED.colour, None, 0)


def face(p: Panel, asleep: bool = False, young: bool = False) -> None:
    p.shape("-13,10! 10,14! 10,30 15,39! 1,46 -17,37! -13,27", "#d9a672", SKIN_LINE)
    chin = "20,3 17,16 5,24 -8,22 -17,12" if young else "19,2 14,17 5,26 -5,23 -14,13"
    p.shape(f"-17,-14 -8,-25 8,-25 18,-14 {chin} -18,0", SKIN, SKIN_LINE, 0.4)
    p.disc(-7, 9, 4.6, "#e8b082")
    for x, scale, mirror in ((-5.5, 1, False), (11.8, 0.85, True)):
        with p.at(x, -2, scale, mirror=mirror):
            p.strokes("-7,-4 -1,-7 6,-5", HAIR, 1.5)
            if asleep:
                p.strokes("-5.5,0 0,2 5,0.4", INK, 1.4)
                continue
            p.shape("-5.5,0.4! 0,-2.2 5,0.6! 0,2.3", WHITE, None, 0)
            p.disc(-0.8 if mirror else 0.8, -0.1, 2.2, INK)
            p.strokes("-6.5,0.6 0,-2.2 5.4,0.8", INK, 1.3, 0.4)
            p.strokes("-4,2.6 0,3.6 4,2.6", "#c48d5c", 0.8)
    p.strokes("6.5,2 8,8 5.5,10 2,9" if young else "6.5,-6 6.4,1 8.4,9 5.5,11 1.5,9.8", SKIN_LINE, 1.1, 0.4)
    p.shape("-0.5,16! 3.5,14.5 5,15! 6.5,14.5 9.5,15.8! 5,18.6", "#b8503c", None, 0)
    p.strokes("-1,15.8 5,16.4 10,15.6", "#74231b", 0.8)


def veiled_head(p: Panel) -> None:
    p.shape("0,-40 20,-33 29,-12 29,14 34,40 2,58 -37,42 -32,12 -28,-22", BLUE.colour, BLUE.dark, 0.3)
    p.shape("2,-28 19,-21 24,0 22,24 17,40 2,54! -17,40 -24,18 -23,-6 -15,-23", WHITE, BRIGHT, 0.6)
    face(p)
    p.shape("-22,2! -19,-20 0,-30 18,-23 23,0! 15,-13 2,-17 -12,-13", WHITE, LINEN.dark, 0.2)
    p.shape("-25,4! -25,-20 0,-35 22,-25 26,2! 18,-16 2,-22 -14,-16", BLUE.colour, None, 0)
    p.strokes("2,55! -18,41 -25,18 -24,0 -14,-16 2,-22 18,-16 25,2 23,24 18,41 2,55!", BRIGHT, 2.2, ends=1)
    p.strokes("-28,-6 -21,-25 -6,-35 | -29,16 -28,32 -19,46", BLUE.light, 1.8)
    star(p, 3, -31, 5.5)


def bare_head(p: Panel, hair: str, long: bool = False, young: bool = False, asleep: bool = False) -> None:
    ends = "25,16 25,36 12,36 -14,36 -29,40 -27,16" if long else "22,8 10,14 -14,16 -23,8"
    p.shape(f"0,-34 18,-28 25,-10 {ends} -26,-10 -19,-28", hair)
    face(p, asleep, young)
    p.shape("-20,6! -23,-14 -12,-29 8,-31 21,-20 21,0! 16,-13 4,-20! -10,-14", hair, None, 0)
    p.strokes("3,-24 -12,-19 -21,-4 | 0,-29 -14,-25 -23,-12 | 7,-24 16,-19 22,-6 | 6,-30 15,-26 21,-18", GOLD, 0.9)
    if long:
        p.strokes("-22,0 -21,16 -25,34 | -18,18 -17,27 -20,35 | 22,6 19,20 21,33", GOLD, 0.9)


def hand(p: Panel, x: float, y: float, degrees: float, scale: float = 1, blessing: bool = False) -> None:
    """From the wrist, with the fingers to the right and the thumb above."""
    with p.at(x, y, scale, degrees):
        for across, reach in ((5, 17 if blessing else 23), (1.8, 18 if blessing else 27), (-1.5, 29), (-4.6, 27)):
            p.limb(f"10,{across * 0.9} {reach},{across}", (3.8, 3), SKIN)
        p.limb("4,-2 10,-8 17,-10", (6, 3), SKIN)
        p.shape("-3,-4.4! 6,-5.6 15,-5.6! 15,5.8! 6,6 -3,4.4!", SKIN, None, 0)
        p.strokes("-3,4.6 6,6.4 14,6.6", INK, 1, ends=1)


def standing(p: Panel, tunic: Cloth, mantle: Cloth) -> None:
    """A body in a tunic and an open mantle, with its feet at 330."""
    for foot in ("-14,316 -4,327", "16,316 34,326"):
        p.limb(foot, (13, 8), "#c8935e")
    drape(
        p, "-26,36! 24,36! 36,90 35,200 42,316! 20,321 0,318 -20,322 -40,316! -34,160",
        "2,140 4,230 0,316 | 14,140 20,220 18,318 | 24,170 28,250 32,314 | 4,56 6,80 4,110 | -14,260 -16,290 -20,318",
        tunic, "42,312 20,317 0,314 -20,318 -38,313",
    )  # fmt: skip
    p.shape("16,34! 36,46 46,90 50,170 52,272! 38,254! 30,170 27,90", mantle.dark)
    drape(
        p, "-16,32! -40,46 -51,90 -50,170 -53,250 -62,312! -36,304 -8,280 18,236 27,180 22,130! -2,100 -10,60",
        "16,150 -4,210 -44,250 | 20,190 -6,252 -50,296 | 4,146 -16,182 -42,198 | -42,130 -41,160 -45,186"
        " | -26,52 -38,76 -42,110",
        mantle, "-60,309 -36,301 -9,277 16,235 25,180 21,134",
    )  # fmt: skip


def sleeve(p: Panel, path: str, cloth: Cloth) -> None:
    p.limb(path, (24, 25, 15), cloth.colour)
    p.strokes(path, cloth.light, 2)
    with p.at(-3, 6):
        p.strokes(path, cloth.dark, 2)


def praying(p: Panel) -> None:
    standing(p, RED, BLUE)
    hand(p, 25, 97, -58)
    sleeve(p, "-30,66 -24,112 16,106", BLUE)
    hand(p, 20, 103, -50)
    veiled_head(p)
    star(p, -33, 62, 7)
