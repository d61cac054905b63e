from hypothesis import given, settings
from hypothesis import strategies as st

from connector.content.metadata import Metadata
from connector.strategies.results.policies import merge_metadata

VALUES = st.lists(st.sampled_from("wxyz"), min_size=1, unique=True)
FOUND = st.lists(st.dictionaries(st.sampled_from("abc"), VALUES), min_size=1, max_size=4)
seeded = settings(derandomize=True, deadline=None, max_examples=50)


def merged(policy, found):
    return merge_metadata(policy, [Metadata(one) for one in found], Metadata(found[-1])).as_dict()


@seeded
@given(FOUND)
def test_first_wins_and_last_wins_keep_one_whole_list(found):
    assert merged("last_wins", found) == {key: values for one in found for key, values in one.items()}
    assert merged("first_wins", found) == merged("last_wins", found[::-1])


@seeded
@given(FOUND)
def test_keep_all_holds_each_value_once_in_the_order_found(found):
    result = merged("keep_all", found)
    assert set(result) == {key for one in found for key in one}
    for key, values in result.items():
        every = [value for one in found for value in one.get(key, [])]
        assert values == sorted(set(every), key=every.index)


@seeded
@given(FOUND)
def test_discard_keeps_only_the_chosen_attempt(found):
    assert merged("discard", found) == found[-1]


@seeded
@given(FOUND, st.sampled_from(["first_wins", "last_wins", "keep_all"]))
def test_nesting_makes_no_difference(found, policy):
    assert merged(policy, [found[0], merged(policy, [{}, *found[1:]])]) == merged(policy, found)
