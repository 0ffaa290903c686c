"""The schema of the records index: the tables that all records share, and each feature's own."""

from syncd.storage.index.chains import tables as chain_tables
from syncd.storage.index.chains import views as chain_views
from syncd.storage.index.database import Schema, Table
from syncd.storage.index.evals import tables as eval_tables
from syncd.storage.index.walks import tables as walk_tables

SCHEMA = Schema(
    tables={
        "_meta": Table("id:INTEGER tips"),
        "_files": Table("file blob"),
        "_skipped": Table("file reason"),
        "records": Table("id type time author body"),
        **walk_tables.TABLES,
        **eval_tables.TABLES,
        **chain_tables.RECORDED,
    },
    views={**walk_tables.VIEWS, **eval_tables.VIEWS, **chain_views.RECORDED_VIEWS},
    statements=walk_tables.STATEMENTS,
)
