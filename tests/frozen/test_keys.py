"""All that this release can store is in a frozen repository.

When this fails, add it to the next release's `files/` or history, and generate that again.
"""

from syncd.storage.records.snapshots import CHAIN_SNAPSHOTS, PATH_SNAPSHOTS
from tests.frozen import keys
from tests.frozen.thawing import FROZEN, FROZEN_0_3, records_in

REPOSITORIES = (FROZEN, FROZEN_0_3)


def test_every_key_of_the_schemas_is_frozen():
    used = set().union(*map(keys.list_used_keys, REPOSITORIES))
    assert sorted(keys.list_schema_keys() - used) == []


def test_a_key_that_is_not_frozen_is_found():
    unused = keys.list_schema_keys() - keys.list_used_keys(FROZEN)
    assert {"config/properties/libraries", "common/$defs/work/properties/strays"} <= unused


def test_every_type_of_record_is_frozen():
    records = [record for frozen in REPOSITORIES for record in records_in(frozen / "records")]
    assert keys.list_record_types() <= {record["type"] for record in records}


def test_every_type_of_snapshot_is_frozen():
    types = {found["type"] for frozen in REPOSITORIES for found in keys.read_snapshots(frozen)}
    assert types == {"suite", *PATH_SNAPSHOTS, *CHAIN_SNAPSHOTS}
