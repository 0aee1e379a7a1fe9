import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emile.extractors.postures import Body, joint_postures, postures
from emile.ontology.values import Box

SIZE = (1000, 1000)
# Left and right of: ears, shoulders, elbows, wrists, fingers, hips, knees, ankles.
NUMBERS = {"ears": 7, "shoulders": 11, "elbows": 13, "wrists": 15, "fingers": 19, "hips": 23, "knees": 25, "ankles": 27}
UPRIGHT = {
    "ears": ((515, 200), (485, 200)),
    "shoulders": ((550, 270), (450, 270)),
    "elbows": ((565, 370), (435, 370)),
    "wrists": ((570, 460), (430, 460)),
    "hips": ((535, 470), (465, 470)),
    "knees": ((535, 630), (465, 630)),
    "ankles": ((535, 790), (465, 790)),
}


def body(person=0, nose=(500, 205), move=lambda points: points, box=None, **changed):
    points = np.full((33, 2), nose, float)
    parts = UPRIGHT | changed
    for name, pair in ({"fingers": parts["wrists"]} | parts).items():
        points[NUMBERS[name] : NUMBERS[name] + 2] = pair
    points = move(points)
    box = box or Box.clipped(*(points.min(0) / SIZE - 0.02), *(points.max(0) / SIZE + 0.02))
    return Body(person, box, points, np.ones(33), SIZE)


CASES = {
    "standing": ({}, {"standing"}),
    "praying": ({"wrists": ((505, 330), (495, 330))}, {"standing", "praying"}),
    "pointing": (
        {"elbows": ((650, 270), (435, 370)), "wrists": ((750, 260), (430, 460))},
        {"standing", "one_hand_extended"},
    ),
    "spread": (
        {"elbows": ((650, 260), (350, 260)), "wrists": ((750, 250), (250, 250))},
        {"standing", "both_arms_extended"},
    ),
    "kneeling": ({"ankles": ((690, 640), (620, 640))}, {"kneeling"}),
    "seated": ({"knees": ((690, 490), (620, 490)), "ankles": ((690, 650), (620, 650))}, {"seated"}),
}


@pytest.mark.parametrize("case", CASES)
@given(scale=st.floats(0.3, 1), mirrored=st.booleans())
def test_a_pose_does_not_depend_on_size_or_side(case, scale, mirrored):
    changed, expected = CASES[case]
    found = postures(body(move=lambda p: (p - 500) * (-scale if mirrored else scale, scale) + 500, **changed))
    assert {pose for pose, _ in found} == expected


def test_a_level_body_is_lying():
    assert "lying" in dict(postures(body(move=lambda points: points[:, ::-1])))


def test_no_stance_is_stated_for_legs_that_the_frame_cuts_off():
    assert not dict(postures(body(box=Box(0.4, 0.15, 0.6, 0.5))))


def test_two_who_face_each_other_and_touch_have_joined_hands():
    left = body(0, (530, 205), lambda p: p - (150, 0), wrists=((645, 400), (430, 460)))
    right = body(1, (470, 205), lambda p: np.add(p, (150, 0)), wrists=((570, 460), (355, 400)))
    away = body(1, (530, 205), lambda p: np.add(p, (150, 0)), wrists=((570, 460), (355, 400)))
    assert [found[0] for found in joint_postures([left, right])] == ["joined_hands"]
    assert not list(joint_postures([left, away]))


def test_a_hand_over_a_head_belongs_to_the_one_who_raises_it():
    baptist = body(0, move=lambda p: p - (200, 0), wrists=((700, 220), (430, 460)))
    bowed = body(1, move=lambda p: np.add(p, (0, 120)))
    assert [(pose, who.person) for pose, _, _, who in joint_postures([baptist, bowed])] == [("hands_over_head", 0)]


def test_a_child_on_a_lap_is_not_taken_for_the_mother():
    assert not body(move=lambda p: (p - 500) / 4 + 500, box=Box(0.1, 0.1, 0.9, 0.9)).fills_its_box()
