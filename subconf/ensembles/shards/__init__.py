"""One network that is too large for one process, drawn in shards straight to Parquet files."""

from subconf.ensembles.shards.writing import Written, write_shards

__all__ = ["Written", "write_shards"]
