import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from emile.extractors.encoding.int8 import AVAILABLE, Int8Linear

pytestmark = pytest.mark.skipif(not AVAILABLE, reason="eight bits are used only on an x86 processor with AVX2")


def error(found, wanted):
    return float(((found - wanted).norm(dim=-1) / wanted.norm(dim=-1)).max())


@given(st.integers(0, 1000), st.integers(1, 9), st.integers(8, 40))
def test_each_row_is_near_the_float_product_and_owes_nothing_to_the_others(seed, rows, pairs):
    torch.manual_seed(seed)
    weight, sizes = torch.randn(64, 2 * pairs), torch.randn(2 * pairs).exp()
    inputs = torch.randn(rows, 2 * pairs) * sizes * 10 ** (4 * torch.randn(rows, 1))
    linear = Int8Linear(weight, torch.zeros(64), sizes, 128)
    assert error(linear(inputs), inputs @ weight.T) < 0.05
    assert torch.equal(linear(inputs)[:1], linear(inputs[:1]))


def test_the_largest_inputs_and_weights_do_not_overflow_sixteen_bits():
    weight = torch.tensor([[1.0] * 64, [-1.0] * 64])
    found = Int8Linear(weight, torch.zeros(2), torch.ones(64), 24)(torch.ones(1, 64))
    assert found[0].tolist() == pytest.approx([64, -64], rel=0.01)


def test_known_sizes_keep_a_huge_channel_from_drowning_the_rest():
    torch.manual_seed(0)
    sizes = torch.tensor([500.0] + [1.0] * 63)
    weight, inputs = torch.randn(32, 64) / sizes, torch.randn(8, 64) * sizes
    assert error(Int8Linear(weight, torch.zeros(32), sizes, 128)(inputs), inputs @ weight.T) < 0.03


def test_zeros_give_the_bias_and_leave_the_arguments_alone():
    weight, bias, inputs = torch.tensor([[0.0, 0.0], [1.0, 0.0]]), torch.tensor([1.0, 2.0]), torch.zeros(3, 5, 2)
    assert torch.equal(Int8Linear(weight, bias, torch.zeros(2), 128)(inputs), bias.expand(3, 5, 2))
    assert weight.tolist() == [[0, 0], [1, 0]] and not inputs.any()
