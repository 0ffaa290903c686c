from syncd.core.render.trajectories import format_cost


def test_a_tiny_cost_of_a_conversation_does_not_look_like_nothing():
    assert format_cost(0.00002, is_estimate=True) == "about $0.000020"
