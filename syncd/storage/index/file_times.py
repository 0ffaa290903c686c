"""The columns of a view that say when its row's `file` was first and last committed."""

# `file_time` reads git's history, so it exists only in the process that runs a user's query.
FILE_TIMES = "file_time(file, 0) AS created_at, file_time(file, 1) AS updated_at"
