"""Writes the pandas-*.parquet files into the working folder. Needs pandas and pyarrow."""

import pandas as pd

table = pd.DataFrame({"particle": [10, 2, 2, 10, 10], "t": [2, 1, 0, 1, 0], "x": [4.5, -1.25, 0.5, None, 3]})

named = table.assign(particle=pd.Categorical(table.particle.map({2: "a", 10: "b"})))
named.to_parquet("pandas-categories-snappy.parquet", compression="snappy", row_group_size=2)

unlinked = pd.concat([table, pd.DataFrame({"particle": [float("nan")], "t": [0], "x": [7]})])
unlinked.astype("float32").to_parquet("pandas-floats-gzip.parquet", compression="gzip")

indexed = table.astype({"t": "uint32"}).set_index(["particle", "t"])
indexed.to_parquet("pandas-index-zstd.parquet", compression="zstd", data_page_version="2.0")

wide = pd.DataFrame({"x1": [None, -1.25, 0.5], "x2": [4.5, None, 3]}, index=pd.RangeIndex(2, -1, -1, name="frame"))
wide.to_parquet("pandas-wide-range.parquet", compression=None)

refused = pd.DataFrame({"x": [1.0], "date": pd.to_datetime([0]), "duration": pd.to_timedelta([1]), "list": [[1, 2]]})
refused.to_parquet("pandas-refused.parquet")
